// Slow: it starts each agent several times.
import assert from "node:assert/strict";
import { eventually } from "../support/processes.ts";
import { withRealAgents } from "../support/real_agents.ts";

const PROMPT = "@@say the walrus is called Otto";
/** How a user begins a conversation in each agent itself. */
const BEGIN = {
  claude: ["claude", "-p", PROMPT],
  codex: ["codex", "exec", PROMPT],
  opencode: ["opencode", "run", PROMPT],
  qwen: ["qwen", PROMPT],
};

for (const [agent, command] of Object.entries(BEGIN)) {
  Deno.test(`${agent}: resume continues a conversation that began outside, and shows its turns`, async () => {
    await using cm = await withRealAgents();
    const begun = await cm.exec(command, { env: { PWD: cm.project } });
    assert.equal(begun.code, 0, begun.stderr);
    const [{ id: conversation, state }] = await cm.json("history", "--agent", agent);
    assert.equal(state, "external");

    const session = await cm.json("resume", conversation, ...agent === "claude" ? [] : ["--agent", agent]);
    assert.deepEqual([session.agent, session.agentSessionId, session.restored], [agent, conversation, true]);
    const said = await cm.events(session.id, "message");
    assert.deepEqual(said.map(({ type }) => type), ["message.user", "message.assistant.done"]);
    for (const { text } of said) assert.match(text, /the walrus is called Otto/);
    // opencode draws its input box first, and the conversation a moment later.
    await eventually(async () => /the walrus is called Otto/.test(await cm.ok("screen", session.id)), "it was shown");
    assert.equal(await cm.ok("say", session.id, "@@recall walrus", "--wait"), "remembered\n");
    assert.equal((await cm.json("resume", conversation)).id, session.id);

    await cm.fails(
      3,
      /cannot load the conversation/,
      "resume",
      "00000000-0000-4000-8000-000000000000",
      "--agent",
      agent,
    );
    assert.equal((await cm.json("list")).length + (await cm.json("history")).length, 1);
  });
}

Deno.test("gemini lists no conversations, but resumes one when it is named", async () => {
  await using cm = await withRealAgents();
  const begun = await cm.exec(["gemini", "--skip-trust", "-o", "json", "-p", PROMPT]);
  const { id } = await cm.json("resume", JSON.parse(begun.stdout).session_id, "--agent", "gemini");
  assert.match(await cm.ok("screen", id), /> @@say the walrus[^]*● the walrus is called Otto/);
  assert.equal(await cm.ok("say", id, "@@recall walrus", "--wait"), "remembered\n");
});
