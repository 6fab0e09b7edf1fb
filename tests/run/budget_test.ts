import assert from "node:assert/strict";
import { withFake } from "../adapters/acp/fixture.ts";
import { HANG, LIMITED, script, streamed } from "./fixture.ts";

const uses = (inputTokens: number) => ({
  update: {
    sessionUpdate: "agent_message_chunk",
    content: { type: "text", text: "" },
    _meta: { usage: { inputTokens, outputTokens: 0, totalTokens: inputTokens } },
  },
});
const hasCost = (amount: number) => (
  { update: { sessionUpdate: "usage_update", used: 1, size: 100, cost: { amount, currency: "USD" } } }
);
const WRITES = [
  { call: "terminal/create", params: { command: "sh", args: ["-c", "echo begun >half.txt"] } },
  { call: "terminal/wait_for_exit" },
];

Deno.test("a run stops at its budget with its work kept, and goes on only with a larger one", async () => {
  await using cm = withFake();
  await cm.initRepository();
  const task = script(...WRITES, uses(600), { say: "Half done." }, uses(600), HANG);
  const flags = ["--max-tokens", "1k", "--approve-all", "--sandbox", "worktree"];
  const { code, result } = await streamed(cm, "exec", "fake", task, ...flags);
  assert.deepEqual([code, result.status, result.usage.input], [8, "budget", 1200]);
  assert.match(result.text, /Half done/);
  assert.match(await cm.git("show", `${result.branch}:half.txt`), /begun/);

  const id = result.sessionId;
  assert.deepEqual((await cm.json("status", id)).budgetStop, { limit: "tokens", max: 1000, used: 1200 });
  await cm.fails(8, /used 1200 tokens.*resume cm_\w+ --max-tokens N/, "say", id, "more");
  await cm.fails(8, /budget is 1100/, "resume", id, "--max-tokens", 1100);
  await cm.ok("resume", id, "--max-tokens", "2k");
  assert.equal(await cm.ok("say", id, script(uses(100), { say: "More." }), "--wait"), "More.\n");
  assert.match(await cm.ok("status", id), /budget +2000 tokens/);
  await cm.fails(2, /still running/, "resume", id, "--max-tokens", "3k");
});

Deno.test("a session stops at its cost, and sends no queued message", async () => {
  await using cm = withFake();
  const { id } = await cm.json("start", "fake", "--max-cost", "0.5");
  await cm.ok("say", id, script(hasCost(0.2)), "--wait");
  const gate = {
    call: "session/request_permission",
    params: {
      toolCall: { toolCallId: "c1", kind: "execute", title: "make", rawInput: { command: "make" } },
      options: [{ optionId: "yes", name: "yes", kind: "allow_once" }],
    },
  };
  await cm.ok("say", id, script(gate, hasCost(0.6), HANG));
  const [request] = await cm.requests(id);
  await cm.ok("say", id, "never sent");
  await cm.ok("allow", request.id);
  await cm.ok("wait", id, "--for", "exit");
  const ends = await cm.events(id, "turn.finished");
  assert.deepEqual(ends.map(({ status }) => status), ["completed", "aborted", "cancelled"]);
  assert.match(await cm.ok("status", id), /has cost \$0\.60, and its budget is \$0\.50/);
});

Deno.test("say --wait exits 8 when the usage comes only with the end of the turn", async () => {
  await using cm = withFake();
  const { id } = await cm.json("start", "fake", "--max-tokens", 100);
  const end = { result: { stopReason: "end_turn", usage: { inputTokens: 150, outputTokens: 1, totalTokens: 151 } } };
  const { code, stdout } = await cm.run("say", id, script({ say: "Done." }, end), "--wait");
  assert.deepEqual([code, stdout], [8, "Done.\n"]);
});

Deno.test("a budget that cannot be kept is refused, or stops the run after its first turn", async () => {
  await using cm = withFake();
  await cm.fails(2, /codex reports no cost.*--max-tokens/, "exec", "codex", "hi", "--max-cost", 1);
  await cm.fails(2, /codex reports no cost/, "schedule", "add", "@daily", "codex", "hi", "--max-cost", 1);
  await cm.fails(2, /start claude --mode native/, "start", "claude", "--mode", "hybrid", "--max-cost", 1);
  await cm.fails(2, /neither tokens nor a cost/, "start", "shell", "--max-tokens", 5);
  await cm.fails(2, /--max-tokens takes a number of tokens/, "exec", "fake", "hi", "--max-tokens", 0);
  await cm.fails(2, /--max-cost takes a number above 0/, "exec", "fake", "hi", "--max-cost", "free");
  const task = script(uses(10), { say: "Done." });
  const { code, result } = await streamed(cm, "exec", "fake", task, "--max-cost", 1);
  assert.deepEqual([code, result.text], [8, "Done."]);
  assert.match(result.error.message, /reported no cost/);
  assert.equal(await cm.ok("exec", "fake", task, "--max-cost", 1, "--max-tokens", 100), "Done.\n");
});

Deno.test("a queued run's fallback gets what is left of the budget", async () => {
  const agent = (steps, answer?) => ({
    command: "fake-acp",
    env: { FAKE_ACP: JSON.stringify({ before: { "session/prompt": steps }, answers: { "session/prompt": answer } }) },
  });
  await using cm = withFake({ agents: { spent: agent([uses(700)], LIMITED), next: agent([uses(400), HANG]) } });
  const { id } = await cm.json("queue", "add", "spent", "Do it", "--fallback", "next", "--max-tokens", 1000);
  const { code, stderr } = await cm.run("queue", "wait", id);
  assert.match(`${code} ${stderr}`, /^8 .*used 400 tokens, and its budget is 300/);
  assert.match(await cm.ok("queue", "list"), /over budget/);
});
