// Confinement on macOS, with `sandbox-exec`. This has not yet been run. macOS cannot mount a folder in another's place,
// so commands get their home folder and their repository through variables, and they share the machine's loopback.
import { dirname } from "node:path";
import { isWithin } from "../../core/paths.ts";
import { shellQuote } from "../../core/text/escape.ts";
import { failure } from "../../i18n/failure.ts";
import { makePrivateDir, pathExists } from "../../os/files.ts";
import { which } from "../../os/which.ts";
import type { Access, Box, BoxOptions } from "../box.ts";
import type { Folders } from "../folders.ts";
import { serveProxy } from "../network/proxy.ts";
import { acceptEach } from "../network/sockets.ts";
import { type Layout, SYSTEM_FOLDERS } from "../view/layout.ts";

const SANDBOX_EXEC = "/usr/bin/sandbox-exec";
const SERVICES = ["system.opendirectoryd.libinfo", "system.notification_center", "system.logger", "trustd.agent"];
const BASE_RULES = [
  "(version 1) (deny default) (allow process-exec process-fork file-read-metadata ipc-posix-sem pseudo-tty)",
  "(allow signal process-info* (target same-sandbox))",
  // The second rule hides the environments of other processes.
  '(allow sysctl-read) (deny sysctl-read (sysctl-name-prefix "kern.procargs"))',
  `(allow mach-lookup ${SERVICES.map((name) => `(global-name "com.apple.${name}")`).join(" ")})`,
  '(allow file-read* (literal "/"))',
  '(allow file-read* file-write-data file-ioctl (regex #"^/dev/(null|zero|u?random|dtracehelper|fd/[0-9]+)$"))',
];

interface PathRule {
  path: string;
  rule: string;
}

function pathRules(effect: string, paths: string[], filter = "subpath"): PathRule[] {
  return paths.map((path) => pathExists(path) ? Deno.realPathSync(path) : path)
    .map((path) => ({ path, rule: `(${effect} (${filter} ${JSON.stringify(path)}))` }));
}

/** The last rule that matches wins, so a rule for a folder comes before those for what is in it. */
function profileFor(
  { readable, writable }: Access,
  { hidden = [], readOnly = [], pinned = [] }: Partial<Record<"hidden" | "readOnly" | "pinned", string[]>> = {},
): string {
  const rules = [
    ...pathRules("deny file-read-data file-write*", hidden),
    ...pathRules("allow file-read-data file-read-xattr", [...SYSTEM_FOLDERS, ...readable, ...writable]),
    ...pathRules("allow file-write*", writable),
    ...pathRules("deny file-write*", readOnly),
    ...pathRules("deny file-write-unlink", pinned, "literal"),
  ];
  return [...BASE_RULES, ...rules.toSorted((a, b) => a.path.length - b.path.length).map(({ rule }) => rule)].join("\n");
}

function networkRules(socketFolders: string[]): string {
  return [
    '(allow network-bind network-inbound (local ip "localhost:*")) (allow network-outbound (remote ip "localhost:*"))',
    ...pathRules("allow network-bind network-inbound network-outbound", socketFolders).map(({ rule }) => rule),
  ].join("\n");
}

/** Links the toolchains into the private home folder, and adds a `git` that uses the private repository in the tree. */
function prepareHome({ tree, userHome, readable }: Layout, folders: Folders, env: Record<string, string>): string {
  for (const path of readable.filter((path) => isWithin(path, userHome) && path !== userHome)) {
    const link = folders.home + path.slice(userHome.length);
    makePrivateDir(dirname(link));
    if (!pathExists(link)) Deno.symlinkSync(path, link);
  }
  const bin = `${folders.home}/.git-bin`;
  makePrivateDir(bin);
  const script = [
    '#!/bin/sh\nroot=$(if [ "$1" = -C ]; then cd "$2"; fi; pwd -P)',
    'until [ -z "$root" ] || [ -e "$root/.git" ]; do root=${root%/*}; done',
    `[ "$root" != ${shellQuote(tree)} ] || export GIT_DIR=${shellQuote(folders.git)} GIT_WORK_TREE="$root"`,
    `exec ${shellQuote(which("git", env, "/") ?? "/usr/bin/git")} "$@"\n`,
  ];
  Deno.writeTextFileSync(`${bin}/git`, script.join("\n"), { mode: 0o700 });
  return bin;
}

export function openBox({ layout, folders, env, connect }: BoxOptions): Promise<Box> {
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  acceptEach(listener, (client) => serveProxy(client, connect));
  const access = { readable: layout.readable, writable: [...layout.writable, folders.tmp, folders.home, folders.git] };
  return Promise.resolve({
    env: { HOME: folders.home, PATH: `${prepareHome(layout, folders, env)}:${env.PATH}` },
    proxyPort: listener.addr.port,
    failed: new Promise(() => {}),
    wrap: (command, { cwd, readOnly, pinned }) => [
      SANDBOX_EXEC,
      "-p",
      `${profileFor(access, { hidden: layout.hidden, readOnly, pinned })}\n${networkRules([layout.tree, folders.tmp])}`,
      ...["/bin/sh", "-c", 'cd "$0" && exec "$@"', cwd, ...command],
    ],
    servers: () => [],
    close: () => listener.close(),
  });
}

export function explainFailure(output: string): Error {
  return failure("failed", "confinementFailed", output.trim().split("\n").at(-1) || "no output");
}

export function wrapAlone(command: string[], access: Access): string[] {
  return [SANDBOX_EXEC, "-p", profileFor(access), ...command];
}
