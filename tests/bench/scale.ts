// Whether commands slow down as records pile up. Each is compared with the same command in a nearly empty home.
import assert from "node:assert/strict";
import { newSessionId } from "../../lib/core/ids.ts";
import { Home } from "../../lib/store/home.ts";
import { Journal } from "../../lib/store/journal.ts";
import { BINARY, Sandbox } from "../support/sandbox.ts";
import { compared, medians, mustRun, peakMegabytes, timed } from "./measure.ts";

const time = (cm, ...args) => () => timed(() => mustRun(cm, [BINARY, ...args]));

async function endedSession(cm) {
  const { id } = await cm.shell("echo done");
  await cm.ok("kill", id);
  return id;
}

export async function* sessions() {
  await using few = new Sandbox();
  await using many = new Sandbox();
  await few.shell("cat");
  const model = await endedSession(many);
  const files = ["events.jsonl", "meta.json"].map((name) => [name, many.read(many.sessionFile(model, name))]);
  for (let n = 1; n < 10_000; n++) {
    const id = newSessionId();
    for (const [name, text] of files) many.write(many.sessionFile(id, name), text.replaceAll(model, id));
  }
  for (let n = 0; n < 100; n++) await many.shell("cat");
  assert.deepEqual([(await many.json("list")).length, (await many.json("history")).length], [100, 10_000]);
  const [large, small] = await medians(41, time(many, "list"), time(few, "list"));
  yield compared("`list` with 100 live and 10,000 ended sessions", large, "with one", small, 2);
}

/** The product's own journal writes them, as a host would. */
async function withEvents(cm, count: number) {
  const id = await endedSession(cm);
  await cm.ok("stop-daemon");
  Deno.env.set("CODEMONKEY_HOME", cm.home);
  using journal = Journal.resume((await Home.open()).session(id));
  Deno.env.delete("CODEMONKEY_HOME");
  while (journal.view.seq < count) {
    const turnId = `turn_${journal.view.seq}`;
    const calls = Array.from({ length: 32 }, (_, n) => [
      { type: "tool.started", turnId, callId: `c${n}`, tool: "edit", kind: "edit", title: `src/file_${n}.ts` },
      { type: "file.changed", turnId, path: `src/file_${(journal.view.seq + n) % 3000}.ts` },
      { type: "tool.finished", turnId, callId: `c${n}`, tool: "edit", ok: true, output: "The file was changed." },
      { type: "message.assistant.done", turnId, messageId: `m${n}`, text: "That is one more file done." },
    ]);
    journal.record({ type: "turn.started", turnId }, ...calls.flat(), {
      type: "turn.finished",
      turnId,
      status: "completed",
    });
  }
  journal.record({ type: "session.state", state: "exited" });
  journal.finish();
  return id;
}

/** The peak memory of the command plus that of a new daemon. */
async function peakMemory(cm, args) {
  await cm.ok("restart-daemon");
  await mustRun(cm, ["/usr/bin/time", "-f", "%M", "-o", cm.path("peak"), BINARY, ...args]);
  return Number(cm.read("peak")) * 1024 / 1e6 + peakMegabytes(cm.daemonPid);
}

export async function* events() {
  await using few = new Sandbox();
  await using many = new Sandbox();
  const [short, long] = [await withEvents(few, 1000), await withEvents(many, 1_000_000)];
  for (const [command, ...flags] of [["summary"], ["summary", "--full"], ["progress"], ["logs", "--tail", "50"]]) {
    const [ours, theirs] = [[command, long, ...flags], [command, short, ...flags]];
    const work = `\`${[command, ...flags].join(" ")}\` on 1,000,000 events`;
    const [large, small] = await medians(21, time(many, ...ours), time(few, ...theirs));
    yield compared(work, large, "on 1,000", small, 2);
    if (flags[0] === "--full" || command === "progress") continue;
    const [more, less] = await medians(3, () => peakMemory(many, ours), () => peakMemory(few, theirs));
    yield compared("its peak memory, with the daemon's", more, "on 1,000", less, 2, "MB");
  }
}
