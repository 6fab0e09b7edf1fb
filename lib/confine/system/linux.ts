// Confinement on Linux, with bubblewrap. One long-lived bubblewrap holds the session's view of the files, its process
// ids and its network. Each command enters those namespaces, and a second bubblewrap then takes away its privileges.
import { LineSplitter } from "../../core/text/lines.ts";
import type { Child } from "../../executor/mod.ts";
import { failure } from "../../i18n/failure.ts";
import { pathExists } from "../../os/files.ts";
import { which } from "../../os/which.ts";
import { readLines } from "../../worktree/git/disk.ts";
import type { Access, Box, BoxOptions } from "../box.ts";
import { serveForwardedPort, serveProxy } from "../network/proxy.ts";
import { DevServers, listeningPorts } from "../network/servers.ts";
import { acceptEach, readExactly } from "../network/sockets.ts";
import { mountArgs, readOnly, systemMounts, writable } from "./linux_mounts.ts";
import { INIT, RELAY } from "./linux_scripts.ts";

const PACKAGES = { bwrap: "bubblewrap", nsenter: "util-linux", perl: "perl" };
const NAMESPACES = ["--unshare-user", "--unshare-net", "--unshare-pid", "--unshare-ipc", "--cap-drop", "ALL"];

function programPath(name: keyof typeof PACKAGES, env: Record<string, string>): string {
  const folders = (env.PATH ?? "").split(":").filter((folder) => folder.startsWith("/"));
  const path = which(name, { PATH: [...folders, "/usr/bin", "/bin"].join(":") }, "/");
  if (!path) throw failure("failed", "confinementNeeds", name, PACKAGES[name]);
  return Deno.realPathSync(path);
}

export function explainFailure(output: string): Error {
  const detail = output.trim().split("\n").at(-1) || "no output";
  const isRestricted = readLines("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")[0] === "1";
  if (isRestricted || /RTM_NEWADDR|setting up uid map/.test(detail)) {
    return failure("failed", "confinementAppArmor", detail);
  }
  const isRefused = /namespace|proc|Operation not permitted|Permission denied/.test(detail);
  if (!isRefused) return failure("failed", "confinementFailed", detail);
  const inContainer = pathExists("/.dockerenv") || pathExists("/run/.containerenv");
  return failure("failed", inContainer ? "confinementContainer" : "confinementNamespaces", detail);
}

/** Reads a helper's output up to the first line that matches, and throws if the helper ends before that. */
async function outputUntil(child: Child, last: RegExp): Promise<string> {
  const splitter = new LineSplitter();
  const lines: string[] = [];
  for await (const chunk of child.stdout.values({ preventCancel: true })) {
    lines.push(...splitter.push(chunk));
    if (lines.some((line) => last.test(line))) return lines.join("\n");
  }
  throw explainFailure(await new Response(child.stderr).text());
}

export async function openBox({ layout, folders, env, executor, connect, ...options }: BoxOptions): Promise<Box> {
  const [bwrap, nsenter, perl] = [programPath("bwrap", env), programPath("nsenter", env), programPath("perl", env)];
  const start = (command: string[]): Child => executor.spawn(command, { cwd: "/", env: {}, stdin: "piped" });
  // With any uid but 0, bubblewrap would put the process in a second user namespace, from which nsenter cannot enter the
  // others.
  const init = start([
    ...["/bin/sh", "-c", 'exec "$@" 3>&1', "sh", bwrap, ...NAMESPACES, "--uid", "0", "--gid", "0", "--as-pid-1"],
    ...["--info-fd", "3", ...mountArgs(layout, folders), perl, "-e", INIT, `${options.graceMs}`],
  ]);
  const pid = /"child-pid": *(\d+)/.exec(await outputUntil(init, /^ready$/))![1]!;
  const enter = [nsenter, "--target", pid, "--preserve-credentials", "--user", "--net"];

  const { proxy, inbound } = folders.sockets;
  const listener = Deno.listen({ transport: "unix", path: proxy });
  acceptEach(listener, async (client) => {
    const port = new DataView((await readExactly(client, 2)).buffer).getUint16(0);
    await (port ? serveForwardedPort(client, port, connect) : serveProxy(client, connect));
  });
  const relay = start([...enter, perl, "-e", RELAY, proxy, inbound, ...options.forwardedPorts.map(String)]);
  const proxyPort = Number(await outputUntil(relay, /^\d+$/));
  const servers = new DevServers(inbound);

  return {
    env: {},
    proxyPort,
    failed: Promise.race([init.exited, relay.exited]).then(() => undefined),
    wrap: (command, { cwd, readOnly: guarded, pinned = [], detached }) => [
      ...[...enter, "--mount", "--pid", "--ipc", bwrap, "--unshare-user", "--cap-drop", "ALL"],
      ...["--uid", `${Deno.uid()}`, "--gid", `${Deno.gid()}`, "--dev-bind", "/", "/"],
      ...[...pinned.map((path) => writable(path)), ...guarded.map(readOnly)].flat(),
      ...[...detached ? ["--new-session"] : [], "--chdir", cwd, "--", ...command],
    ],
    servers: () =>
      servers.expose(
        listeningPorts(pid).filter((port) => port !== proxyPort && !options.forwardedPorts.includes(port)),
      ),
    close() {
      servers.close();
      listener.close();
      // A helper that has died has closed its end already.
      for (const { stdin } of [init, relay]) stdin.close().catch(() => "closed");
    },
  };
}

export function wrapAlone(command: string[], access: Access, env: Record<string, string>): string[] {
  const mounts = [
    ...systemMounts(),
    ...access.readable.map(readOnly),
    ...access.writable.map((path) => writable(path)),
  ];
  return [
    ...[programPath("bwrap", env), ...NAMESPACES, "--new-session", "--die-with-parent"],
    ...["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", ...mounts.flat(), "--chdir", "/", "--", ...command],
  ];
}
