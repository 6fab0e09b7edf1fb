import { setTimeout as sleep } from "node:timers/promises";
import { Pty } from "../../lib/os/pty.ts";
import { BINARY, Sandbox } from "../support/sandbox.ts";
import { compared, medians, mustRun, timed } from "./measure.ts";

const KEYS = 600;
/** Faster than anyone types, and slow enough that every process has gone back to sleep. */
const GAP_MS = 10;
const PROGRAM = "stty raw -echo; echo ready; exec cat";

/** Runs a client in a terminal. The returned function times one key, from its write until it shows. */
async function attachedBy(cm, command) {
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
    // Letters that no escape sequence of either client holds, each over the one before.
    const text = "xyz"[count++ % 3];
    waiting = { text, ...Promise.withResolvers() };
    return await timed(() => pty.write(`\r${text}`).then(() => waiting.promise));
  };
}

export async function* echo() {
  await using cm = new Sandbox();
  const tmux = ["/usr/bin/env", "tmux", "-f", "/dev/null", "-S", cm.path("tmux.sock")];
  await mustRun(cm, [...tmux, "new", "-d", "-x", "120", "-y", "40", PROGRAM, ";", "set", "status", "off"]);
  try {
    const { id } = await cm.shell(PROGRAM);
    const [ours, theirs] = await medians(
      KEYS,
      await attachedBy(cm, [BINARY, "attach", id]),
      await attachedBy(cm, [...tmux, "attach"]),
    );
    yield compared("key echo through `attach`, median", ours, "`tmux attach`", theirs, 2);
  } finally {
    await mustRun(cm, [...tmux, "kill-server"]);
  }
}
