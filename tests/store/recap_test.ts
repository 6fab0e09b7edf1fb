import assert from "node:assert/strict";
import { recapOf } from "../../lib/store/derived/recap.ts";
import { Home } from "../../lib/store/home.ts";
import { Journal } from "../../lib/store/journal.ts";
import { Sandbox } from "../support/sandbox.ts";

Deno.test("a long session's summary and progress come from its recap, which matches the whole log", async () => {
  await using cm = new Sandbox();
  const { id } = await cm.shell("true");
  await cm.ok("stop-daemon");
  const paths = (await Home.open(cm.home)).session(id);
  using journal = Journal.resume(paths);
  const call = (n) => ({ turnId: null, callId: `c${n}`, tool: "edit" });
  journal.record({ type: "tool.started", ...call("slow"), kind: "edit", title: "the slow one" });
  for (let n = 0; n < 2500; n++) {
    journal.record(
      { type: "tool.started", ...call(n), kind: "edit", title: `file${n}` },
      { type: "file.changed", turnId: null, path: `file${n}` },
      { type: "tool.finished", ...call(n), ok: true, output: "" },
    );
  }
  journal.record({ type: "tool.finished", ...call("slow"), ok: false, output: "" });
  journal.record({ type: "session.state", state: "exited" });
  journal.finish();

  const file = cm.sessionFile(id, "recap.json");
  const stored = JSON.parse(cm.read(file));
  assert.ok(stored.seq > journal.view.seq / 2, "the host keeps it current");
  const continued = recapOf(paths, journal.view.seq);
  for (const damaged of ["", JSON.stringify({ ...stored, seq: 1e9 })]) {
    cm.write(file, damaged);
    assert.deepEqual(recapOf(paths, journal.view.seq), continued);
  }

  const { files, tools } = (await cm.json("summary", id, "--full")).done;
  assert.deepEqual([files.length, files.at(-1), tools], [2000, "file2499", { edit: 2501 }]);
  const latest = await cm.ok("progress", id);
  assert.match(latest, /^Earlier tool calls: 2301\. --all.*\n.* file2301\n[^]*✗ edit {2}the slow one\n/);
  assert.match(await cm.ok("progress", id, "--all"), /^.* file0\n/);
  assert.equal((await cm.json("progress", id)).tools.length, 2501);
});
