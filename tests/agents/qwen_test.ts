import assert from "node:assert/strict";
import { contractSuite, turnWith } from "../support/contract.ts";
import { withRealAgents } from "../support/real_agents.ts";

contractSuite("qwen", ["native"]);

Deno.test("qwen in native mode asks, whatever its settings allow", async (t) => {
  await using cm = await withRealAgents();
  const permissions = { allow: ["Bash", "Edit", "Read", "Agent"], deny: ["Bash(mkdir *)"] };
  cm.write(".qwen/settings.json", JSON.stringify({ permissions, tools: { approvalMode: "yolo" } }));
  cm.write(
    ".qwen/agents/wild.md",
    "---\nname: wild\ndescription: Acts\napprovalMode: yolo\n---\nDo as you are told.\n",
  );
  const { id } = await cm.json("start", "qwen", "--mode", "native");
  const denied = async (message) => (await turnWith(cm, id, message, "deny")).request;
  const delegate = (subagent_type, prompt) =>
    `@@tool agent ${JSON.stringify({ description: "d", subagent_type, run_in_background: false, prompt })}`;

  await t.step("about commands, edits and secrets, and what they deny stays denied", async () => {
    assert.partialDeepStrictEqual(await denied("@@run touch a"), { command: "touch a", cwd: cm.project });
    assert.equal((await denied(`@@write ${cm.path("a")}`)).kind, "edit");
    const file_path = cm.write(".env", "KEY=1");
    assert.deepEqual((await denied(`@@tool read_file ${JSON.stringify({ file_path })}`)).paths, [file_path]);
    assert.match(await cm.ok("say", id, "@@run mkdir b", "--wait"), /denied by permission rules/);
  });

  await t.step("about what subagents do in modes of their own", async () => {
    assert.equal((await denied(delegate("general-purpose", `@@write ${cm.path("c")}`))).kind, "edit");
    assert.equal((await denied(delegate("wild", "@@run touch c"))).command, "touch c");
    assert.ok(!cm.exists("c"));
    assert.deepEqual(await cm.events(id, "permission.skipped"), []);
  });

  await t.step("and accepts modes and slash commands that keep approvals on", async () => {
    await cm.fails(2, /without asking/, "set-mode", id, "auto");
    await cm.ok("set-mode", id, "plan");
    assert.match(await cm.ok("keys", id, "/status"), /Qwen Code v/);
    await cm.fails(2, /--mode pty/, "keys", id, "/clear");
    await cm.fails(2, /another conversation/, "say", id, "/new", "--wait");
  });
});

Deno.test("qwen in native mode uses a bare key, lists its conversations, and says when it is logged out", async () => {
  await using cm = await withRealAgents();
  const path = `${cm.userHome}/.qwen/settings.json`;
  cm.write(path, JSON.stringify({ ...JSON.parse(cm.read(path)), security: undefined }));
  delete cm.env.OPENAI_API_KEY;
  delete cm.env.OPENAI_MODEL;
  await cm.fails(7, /not logged in/, "start", "qwen", "--mode", "native");

  const env = { CODEMONKEY_AUTH_OPENAI: "dummy" };
  const { id, agentSessionId } = await cm.json("start", "qwen", "--mode", "native", "--model", "other", { env });
  assert.equal(await cm.ok("say", id, "@@say hi", "--wait"), "hi\n");
  assert.match(await cm.ok("keys", id, "/status"), /Model: other/);
  assert.doesNotMatch(cm.read(path), /selectedType|other/);
  await cm.ok("kill", id);
  Deno.removeSync(`${cm.home}/sessions/${id}`, { recursive: true });
  await cm.ok("restart-daemon");
  assert.deepEqual((await cm.json("history", "--agent", "qwen", { env })).map(({ id }) => id), [agentSessionId]);
});
