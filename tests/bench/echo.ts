import { setTimeout as sleep } from "node:timers/promises";
import { Pty } from "../../lib/os/terminal/pty.ts";
import { BINARY, Sandbox } from "../support/sandbox.ts";
import { compared, quantile, samplesOf, timed, tmuxIn } from "./measure.ts";

const KEYS = 1000;
/** Faster than anyone types, and slow enough that every process has gone back to sleep. */
const GAP_MS = 10;
const FLOOD = "exec yes \"$(printf '\\033[32mcompiling\\033[0m src/module/file.ts ... ok')\"";
export const PROGRAM = "stty raw -echo; echo ready; exec cat";

/** Runs a client in a terminal. The returned function times one key, from its write until it shows. */
export async function attachedBy(cm, command) {
  let waiting = { text: "ready", ...Promise.withResolvers() };
  const decoder = new TextDecoder();
  const onData = (bytes) => Promise.resolve(decoder.decode(bytes).includes(waiting.text) && waiting.resolve());
  const pty = new Pty(command, {
    cwd: cm.project,
    cols: 120,
    rows: 40,
    env: { ...cm.env, TERM: "xterm-256color" },
    onData,
  });
  cm.defer(() => pty.close());
  await waiting.promise;
  let count = 0;
  return async () => {
    await sleep(GAP_MS);
    // Letters that appear in neither client's escape sequences. Each overwrites the one before.
    const text = "xyz"[count++ % 3];
    waiting = { text, ...Promise.withResolvers() };
    return await timed(() => pty.write(`\r${text}`).then(() => waiting.promise));
  };
}

function* rows(when: string, [ours, theirs]: number[][], limits = [2, 2]) {
  for (const [name, share, limit] of [["median", 0.5, limits[0]], ["p99", 0.99, limits[1]]]) {
    const work = `key echo through \`attach\`${when}, ${name}`;
    yield compared(work, quantile(ours, share), "`tmux attach`", quantile(theirs, share), limit);
  }
}

export async function* echo() {
  await using cm = new Sandbox({ config: { recording: { maxBytes: 64 * 1024 * 1024 } } });
  await using tmux = await tmuxIn(cm);
  await tmux.start("echo", PROGRAM);
  const ours = await attachedBy(cm, [BINARY, "attach", (await cm.shell(PROGRAM)).id]);
  const theirs = await attachedBy(cm, [...tmux.command, "attach", "-t", "echo"]);
  yield* rows("", await samplesOf(KEYS, ours, theirs));

  const spinners = Array.from(
    { length: navigator.hardwareConcurrency },
    () => cm.spawn(["sh", "-c", "while :; do :; done"]),
  );
  const busy = await samplesOf(KEYS, ours, theirs);
  await Promise.all(spinners.map((spinner) => (spinner.kill(), spinner.output())));
  yield* rows(" with every core busy", busy, [1.5]);

  // Only one side is flooded at a time, so they alternate in blocks.
  const flooded = [[], []];
  for (let block = 0; block < 4; block++) {
    const { id } = await cm.shell(FLOOD);
    flooded[0].push(...(await samplesOf(KEYS / 4, ours))[0]);
    await cm.ok("kill", id);
    await tmux.start("flood", FLOOD, ";", "pipe-pane", "-t", "flood", "cat >/dev/null");
    flooded[1].push(...(await samplesOf(KEYS / 4, theirs))[0]);
    await tmux.run("kill-session", "-t", "flood");
  }
  yield* rows(" while another session floods", flooded);
}
