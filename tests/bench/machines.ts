// Other machines: each is a user of a real sshd on loopback, which needs root.
import assert from "node:assert/strict";
import { BINARY, Sandbox } from "../support/sandbox.ts";
import { canRunSshd, startSshd } from "../machines/sshd.ts";
import { attachedBy, PROGRAM } from "./echo.ts";
import { compared, medians, mustRun, quantile, samplesOf, timed } from "./measure.ts";

const MACHINES = Number(Deno.env.get("CODEMONKEY_BENCH_MACHINES") ?? 20);
const SESSIONS = 10;
const ROUNDS = 40;
const KEYS = 500;
/** The round trip of a network within a region. */
const NETWORK_MS = 10;

/** Relays a port with half the round trip's delay each way. Returns the new port. */
function withDelay(cm: Sandbox, port: number) {
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const relay = (from, to) => {
    from.setNoDelay(true);
    const writer = to.writable.getWriter();
    const write = (bytes) => void setTimeout(() => writer.write(bytes).catch(() => "closed"), NETWORK_MS / 2);
    from.readable.pipeTo(new WritableStream({ write })).catch(() => "closed")
      .then(() => writer.close()).catch(() => "closed");
  };
  (async () => {
    for await (const near of listener) {
      const far = await Deno.connect({ hostname: "127.0.0.1", port });
      relay(near, far);
      relay(far, near);
    }
  })();
  cm.defer(() => listener.close());
  return listener.addr.port;
}

async function* echoOver(network: string, cm: Sandbox, { user, options }) {
  await cm.ok("machine", "add", user, `${user}@127.0.0.1`, "--", ...options);
  const { id } = await cm.json("start", "shell", "--on", user, "--dir", ".", "--", PROGRAM);
  const ours = await attachedBy(cm, [BINARY, "attach", id]);
  const tmux = `tmux -f /dev/null -S tmux.sock new '${PROGRAM}' \\; set -g status off`;
  const theirs = await attachedBy(cm, ["/usr/bin/env", "ssh", "-t", ...options, `${user}@127.0.0.1`, tmux]);
  const [a, b] = (await samplesOf(KEYS, ours, theirs)).map((samples) => quantile(samples, 0.5));
  yield compared(`key echo through \`attach\` over ssh, ${network}, median`, a, "`ssh -t` with tmux", b, 1.5);
}

export async function* machines() {
  if (!canRunSshd) return yield { work: "other machines", ours: "not measured: it needs root" };
  await using cm = new Sandbox();
  await using alone = new Sandbox();
  // This is disposed of first, which ends the terminals that are attached over ssh.
  await using servers = new Sandbox();
  Deno.chmodSync(servers.root, 0o755);
  const homes = Array.from({ length: MACHINES + 2 }, (_, index) => `${servers.root}/user${index}`);
  for (const home of homes) {
    Deno.mkdirSync(`${home}/.local/bin`, { recursive: true });
    Deno.symlinkSync(`${servers.root}/codemonkey`, `${home}/.local/bin/codemonkey`);
  }
  // The users share one unpacked copy, or its pages would be in memory once for each.
  Deno.copyFileSync(BINARY, `${servers.root}/codemonkey`);
  const cache = `${servers.root}/cache`;
  await mustRun(servers, ["sh", "-c", `XDG_CACHE_HOME=${cache} ${BINARY} --version && chmod -R a+rwX ${cache}`]);
  const sshd = await startSshd(servers, homes, { settings: [`SetEnv XDG_CACHE_HOME=${cache}`] });

  yield* echoOver("on loopback", cm, { user: `user${MACHINES}`, options: sshd.options() });
  const delayed = [
    "-p",
    `${withDelay(cm, sshd.port)}`,
    "-o",
    `HostKeyAlias=[127.0.0.1]:${sshd.port}`,
    ...sshd.options(),
  ];
  yield* echoOver(`with a round trip of ${NETWORK_MS} ms`, cm, { user: `user${MACHINES + 1}`, options: delayed });
  for (const index of [MACHINES, MACHINES + 1]) await cm.ok("machine", "remove", `user${index}`);

  for (let index = 0; index < MACHINES; index++) {
    await cm.ok("machine", "add", `m${index}`, `user${index}@127.0.0.1`, "--", ...sshd.options());
    for (let count = 0; count < SESSIONS; count++) {
      await cm.ok("start", "shell", "--on", `m${index}`, "--dir", ".", "--", "exec cat");
    }
  }
  for (let count = 0; count < SESSIONS; count++) await alone.shell("exec cat");
  assert.equal((await cm.json("list")).filter(({ unreachable }) => !unreachable).length, MACHINES * SESSIONS);
  const [ours, local] = await medians(ROUNDS, ...[cm, alone].map((it) => () => timed(() => it.ok("list"))));
  yield compared(
    `\`list\` with ${MACHINES} machines of ${SESSIONS} sessions`,
    ours,
    `${SESSIONS} local sessions`,
    local,
    1.5,
  );
}
