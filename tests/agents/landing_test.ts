// A day's round of checking and landing, with real agents.
import assert from "node:assert/strict";
import { withRealAgents } from "../support/real_agents.ts";
import { startConfined, withValuables } from "./auto_fixture.ts";

Deno.test("three agents' tasks are checked, undone, synced, squashed and discarded", async () => {
  await using cm = await withRealAgents();
  const start = async (agent, prompt, ...flags) =>
    (await cm.json("start", agent, prompt, "--mode", "native", "--sandbox", "worktree", "--approve-all", ...flags)).id;
  // The check's output is what the agent is handed, so it can hold the script of the repair.
  const check = `sh ${cm.write(`${cm.root}/check.sh`, "grep -q good a || { echo '@@run echo good >a'; false; }")}`;
  const ids = [
    await start("claude", "Write a\n@@run echo bad >a", "--check", check),
    await start("codex", "Write a too\n@@run echo other >a"),
    await start("opencode", "Write c\n@@run echo 3 >c"),
  ];
  const [first, second, third] = ids;
  await cm.ok("wait", ...ids);
  assert.partialDeepStrictEqual(await cm.json("status", first), { turns: 2, check: { status: "passed" } });
  assert.deepEqual((await cm.json("compare", ...ids)).map(({ files }) => files), [1, 1, 1]);

  await cm.ok("say", third, "@@run rm README.md", "--wait");
  await cm.ok("undo", third);
  assert.deepEqual((await cm.json("diff", third)).files.map(({ path }) => path), ["c"]);

  await cm.ok("merge", first, "--squash", "--done");
  await cm.fails(1, /conflict/, "merge", second, "--squash");
  assert.deepEqual((await cm.json("sync", second)).conflicts, ["a"]);
  await cm.ok("wait", second);
  await cm.fails(1, /conflict/, "merge", second, "--squash");
  await cm.ok("say", second, "@@run echo good and other >a", "--wait");
  await cm.ok("merge", second, "--squash", "--done");
  await cm.ok("discard", third);

  assert.deepEqual((await cm.git("log", "--format=%s")).split("\n").slice(0, 2), ["Write a too", "Write a"]);
  assert.equal(cm.read("a"), "good and other\n");
  assert.equal(await cm.git("branch", "--format=%(refname:short)"), "main");
  assert.deepEqual([await cm.git("status", "--porcelain"), await cm.json("list")], ["", []]);
});

Deno.test("the check of a confined session is confined too, before and during a merge", async () => {
  await using cm = await withValuables();
  const escaped = `${cm.project}/escaped`;
  cm.configure({ check: "sh check.sh" });
  const { id, run } = await startConfined(cm);
  await run(`echo 'touch ${escaped}; test -f check.sh' >check.sh`);
  assert.equal((await cm.json("check", id)).status, "passed");
  cm.write("moved", "");
  await cm.git("add", "moved");
  await cm.git("commit", "-qm", "Move on");
  await cm.ok("merge", id, "--squash");
  await cm.ok("kill", id);
  assert.equal((await cm.json("check", id)).status, "passed");
  assert.deepEqual([cm.exists("check.sh"), cm.exists(escaped)], [true, false]);
});
