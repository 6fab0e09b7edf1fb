import assert from "node:assert/strict";
import { FAKE, withFake } from "../adapters/acp/fixture.ts";
import { installProgram } from "../support/stand_in.ts";
import { HANG, LIMITED, streamed } from "./fixture.ts";

const RETRYING = {
  update: {
    sessionUpdate: "agent_thought_chunk",
    content: { type: "text", text: "[Retry 1/10] 429 Too many requests. Retrying in 6s..." },
  },
};
const WRITES = { call: "terminal/create", params: { command: "sh", args: ["-c", "echo begun >half.txt"] } };
const agent = (steps, answer?) => ({
  command: "fake-acp",
  env: { FAKE_ACP: JSON.stringify({ before: { "session/prompt": steps }, answers: { "session/prompt": answer } }) },
});

function withAgents() {
  return withFake({
    agents: {
      spent: agent([WRITES, { call: "terminal/wait_for_exit" }, { say: "Half done." }], LIMITED),
      throttled: agent([RETRYING, HANG]),
      broken: agent([], { error: { code: -32603, message: "It broke" } }),
      fake: { command: "fake-acp" },
    },
  });
}

const statuses = ({ attempts }) => attempts.map(({ agent, status }) => `${agent} ${status}`);

Deno.test("a limit, or a retry after one, falls back to an agent that is told what has changed", async () => {
  await using cm = withAgents();
  await cm.initRepository();
  const flags = ["--fallback", "throttled,codex,fake", "--approve-all", "--sandbox", "worktree", "--name", "job"];
  const { code, result, stderr } = await streamed(cm, "exec", "spent", "Do it", ...flags);
  assert.deepEqual([code, result.agent], [0, "fake"]);
  assert.deepEqual(statuses(result), ["spent limit", "throttled limit", "codex unavailable", "fake completed"]);
  assert.match(result.text, /^Do it\n[^]*added: half\.txt[^]*Half done\./);
  assert.match(stderr, /Trying throttled next/);
  // The last session's branch has the work of all.
  assert.match(await cm.ok("diff", "job"), /\+begun/);
  await cm.ok("merge", result.sessionId);
  assert.equal(cm.read("half.txt"), "begun\n");
});

Deno.test("only a limit triggers a fallback, and only when fallback was requested", async () => {
  await using cm = withAgents();
  const outcome = async (...args) => {
    const { code, result } = await streamed(cm, "exec", ...args, "--approve-all");
    return [code, ...statuses(result)];
  };
  assert.deepEqual(await outcome("spent", "hi"), [6, "spent limit"]);
  assert.deepEqual(await outcome("throttled", "hi", "--idle-timeout", 1), [6, "throttled limit"]);
  assert.deepEqual(await outcome("spent", "hi", "--fallback", "throttled"), [6, "spent limit", "throttled limit"]);
  assert.deepEqual(await outcome("broken", "hi", "--fallback", "fake"), [1, "broken failed"]);
  assert.deepEqual(await outcome("fake", "429: rate limit reached", "--fallback", "spent"), [0, "fake completed"]);
});

Deno.test("auto tries what is installed, but never the agent that is calling", async () => {
  await using cm = withAgents();
  installProgram(cm, "cursor-agent", `exec ${FAKE}`);
  installProgram(cm, "claude", "touch claude-ran");
  const env = { CLAUDECODE: "1" };
  const { result } = await streamed(cm, "exec", "throttled", "hi", "--fallback", "auto", { env });
  assert.deepEqual(statuses(result), ["throttled limit", "cursor-agent completed"]);
  assert.ok(!cm.exists("claude-ran"));
});

Deno.test("the config's fallback applies unless the flag says otherwise", async () => {
  const agents = { spent: agent([], LIMITED), fake: { command: "fake-acp" } };
  await using cm = withFake({ agents, fallback: ["fake"] });
  assert.deepEqual(statuses((await streamed(cm, "exec", "spent", "hi")).result), ["spent limit", "fake completed"]);
  assert.deepEqual(statuses((await streamed(cm, "exec", "spent", "hi", "--fallback", "none")).result), ["spent limit"]);
  cm.configure({ agents, fallback: ["nobody"] });
  await cm.fails(2, /config's "fallback" names an unknown agent, "nobody"/, "exec", "fake", "hi");
});
