import assert from "node:assert/strict";
import { streamed } from "../run/fixture.ts";
import { withRealAgents } from "../support/real_agents.ts";

const LONG_TASK = "@@run sleep 600";

// Every reply of the scripted model costs 120 tokens.
for (const agent of ["claude", "qwen"]) {
  Deno.test(`${agent} is stopped within its turn by --max-tokens`, async () => {
    await using cm = await withRealAgents();
    const { code, result } = await streamed(
      cm,
      "exec",
      agent,
      LONG_TASK,
      "--approve-all",
      "--max-tokens",
      50,
      "--timeout",
      40,
    );
    assert.deepEqual([code, result.usage.input], [8, 100]);
    await cm.ok("resume", result.sessionId, "--max-tokens", "1m");
    assert.equal(await cm.ok("say", result.sessionId, "@@recall sleep 600", "--wait"), "remembered\n");
  });
}

for (const agent of ["codex", "opencode", "gemini"]) {
  Deno.test(`${agent} is stopped by --max-tokens`, async () => {
    await using cm = await withRealAgents();
    const { code, result } = await streamed(cm, "exec", agent, "@@run touch x", "--approve-all", "--max-tokens", 50);
    assert.deepEqual([code, result.usage.cost], [8, null]);
  });
}

Deno.test("claude is stopped by --max-cost, and goes on with a new total", async () => {
  await using cm = await withRealAgents();
  const first = await streamed(cm, "exec", "claude", "@@run touch x", "--approve-all", "--max-cost", "0.00001");
  assert.deepEqual([first.code, first.result.usage.input], [8, 100]);
  const { sessionId: id, usage: { cost } } = first.result;
  await cm.ok("resume", id, "--max-cost", (cost * 3.5).toFixed(8));
  assert.match(await cm.ok("say", id, "@@run touch y", "--wait"), /^DONE/);
  assert.equal((await cm.run("say", id, "@@run touch z", "--wait")).code, 8);
  assert.equal((await cm.json("status", id)).usage.input, 400);
});

Deno.test("claude in hybrid mode is stopped by --max-tokens", async () => {
  await using cm = await withRealAgents();
  const { id } = await cm.json("start", "claude", "--mode", "hybrid", "--approve-all", "--max-tokens", 50);
  assert.equal((await cm.run("say", id, "@@run sleep 5", "--wait")).code, 8);
  await cm.ok("wait", id, "--for", "exit");
});

Deno.test("claude is stopped by what its child codex spends", async () => {
  await using cm = await withRealAgents();
  const task = '@@mcp SessionStart {"agent":"codex","prompt":"\\u0040\\u0040run touch x"}';
  const { code, result } = await streamed(cm, "exec", "claude", task, "--approve-all", "--max-tokens", 400);
  const { childUsage } = await cm.json("status", result.sessionId);
  assert.deepEqual([code, result.usage.input, childUsage.input], [8, 200, 200]);
  assert.match(await cm.ok("status", result.sessionId), /children's usage +200 in/);
});
