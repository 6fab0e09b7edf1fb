import assert from "node:assert/strict";
import { Sandbox } from "../support/sandbox.ts";
import { compared, medians, timed, tmuxIn } from "./measure.ts";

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
  await using tmux = await tmuxIn(cm);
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
    const then = [";", "pipe-pane", "-t", "flood", record, ";", "wait-for", "done"];
    const time = await timed(() => tmux.start("flood", line, ...then));
    assert.match(await tmux.run("capture-pane", "-p", "-t", "flood"), /THE END/);
    await tmux.run("kill-session", "-t", "flood");
    return time;
  }

  const [time, peer] = await medians(5, ours, theirs);
  yield compared("50 MB of coloured output, recorded and emulated", time, "tmux with `pipe-pane`", peer, 0.5);
}
