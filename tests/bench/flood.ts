import assert from "node:assert/strict";
import { Sandbox } from "../support/sandbox.ts";
import { compared, medians, mustRun, timed } from "./measure.ts";

const BYTES = 50_000_000;

function colouredText() {
  const lines = [];
  for (let n = 0, size = 0; size < BYTES; size += lines[n++].length) {
    lines.push(
      `\x1b[1;3${n % 8}m${n}\x1b[0m \x1b[38;5;${n % 256}mcompiling\x1b[0m src/module_${n % 977}/file_${
        n % 31
      }.ts ... \x1b[32mok\x1b[0m in ${n % 900} ms\n`,
    );
  }
  return `${lines.join("")}THE END\n`;
}

/** Each side is timed from starting its session, on a running server, until the output is recorded and on screen. */
export async function* flood() {
  await using cm = new Sandbox();
  const file = cm.write("flood.txt", colouredText());
  const tmux = (...args) => mustRun(cm, ["tmux", "-f", "/dev/null", "-S", cm.path("tmux.sock"), ...args]);
  await tmux("new", "-d", "-s", "keep");
  await cm.ok("list");

  async function ours() {
    let id;
    const time = await timed(async () => {
      ({ id } = await cm.json("start", "shell", "--", "cat", file));
      await cm.ok("wait", id, "--for", "exit");
    });
    assert.match(await cm.ok("screen", id), /THE END\n$/);
    assert.ok(Deno.statSync(cm.sessionFile(id, "stream.cast")).size > BYTES);
    Deno.removeSync(cm.sessionFile(id, "stream.cast"));
    return time;
  }

  async function theirs() {
    const line = `cat '${file}'; tmux wait-for -S done; exec cat`;
    const record = `cat > '${cm.path("tmux.log")}'`;
    const time = await timed(() =>
      tmux(
        "new",
        "-d",
        "-s",
        "flood",
        "-x",
        "120",
        "-y",
        "40",
        line,
        ";",
        "pipe-pane",
        "-t",
        "flood",
        record,
        ";",
        "wait-for",
        "done",
      )
    );
    assert.match(await tmux("capture-pane", "-p", "-t", "flood"), /THE END/);
    await tmux("kill-session", "-t", "flood");
    return time;
  }

  try {
    const [time, peer] = await medians(5, ours, theirs);
    yield compared("50 MB of coloured output, recorded and emulated", time, "tmux with `pipe-pane`", peer, 1);
  } finally {
    await tmux("kill-server");
  }
}
