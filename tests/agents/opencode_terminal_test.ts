import assert from "node:assert/strict";
import { withRealAgents } from "../support/real_agents.ts";

Deno.test("a session follows opencode's terminal, and outlives it", async (t) => {
  await using cm = await withRealAgents();
  const { id } = await cm.json("start", "opencode");
  const say = (text) => cm.ok("say", id, text, "--wait");
  const shows = (text) => cm.ok("wait", id, "--text", text, "--timeout", 60);
  const conversation = async () => (await cm.json("status", id)).agentSessionId;
  const first = await conversation();
  await say("@@say the first words");

  await t.step("Ctrl-C ends nothing, and interrupts a turn", async () => {
    assert.match(await cm.ok("keys", id, "CtrlC"), /the first words/);
    const turn = cm.run("say", id, "@@slow 100", "--wait");
    await shows("tick");
    await cm.ok("keys", id, "CtrlC");
    assert.equal((await turn).code, 130);
  });

  await t.step("a slash command is not added to what is typed already", async () => {
    await cm.ok("keys", id, "/settings");
    const { code, stdout } = await cm.run("keys", id, "/model");
    assert.notEqual(code, 0, stdout);
    await cm.ok("keys", id, "CtrlC");
  });

  await t.step("say uses the model and agent picked in the terminal, until set changes them", async () => {
    await cm.ok("keys", id, "Tab");
    await cm.ok("keys", id, "/model");
    await shows("Select model");
    await cm.ok("keys", id, "other", "Enter");
    await shows("Plan · other mock");
    await say("@@say picked");
    await shows("▣ +Plan · other");
    await cm.ok("set-mode", id, "build");
    await say("@@say set");
    await shows("▣ +Build · other");
  });

  await t.step("after /new, say goes to a new conversation, and shows there", async () => {
    await cm.ok("keys", id, "/new");
    assert.equal(await say("@@recall the first words"), "forgotten\n");
    await shows("forgotten");
    assert.notEqual(await conversation(), first);
  });

  await t.step("a terminal that quits comes back on that conversation", async () => {
    await cm.ok("keys", id, "/exit");
    assert.equal(await say("@@recall forgotten"), "remembered\n");
    await shows("forgotten[^]*remembered");
  });

  await t.step("a conversation that is picked from the list is the one that resumes", async () => {
    await cm.ok("keys", id, "/sessions");
    await shows("Sessions");
    await cm.ok("keys", id, "Down", "Enter");
    await shows("@@say set");
    await cm.ok("kill", id);
    assert.partialDeepStrictEqual(await cm.json("resume", id), { restored: true });
    assert.equal(await conversation(), first);
  });

  await t.step("a fork's copies of the messages are not recorded again", async () => {
    const count = async () => (await cm.events(id, "message")).length;
    const before = await count();
    await cm.ok("keys", id, "/fork");
    await shows("Full session");
    await using switches = cm.follow("logs", id, "-f", "--type", "session.identified");
    await cm.ok("keys", id, "Enter");
    while (await conversation() === first) await switches.next();
    assert.equal(await count(), before);
  });

  await t.step("a resume after /new does not bring back the earlier conversation", async () => {
    await cm.ok("keys", id, "/new");
    await shows("Ask anything");
    await cm.ok("kill", id);
    await cm.ok("resume", id);
    assert.equal(await say("@@recall the first words"), "forgotten\n");
  });
});

Deno.test("in pty mode the session ends with opencode's terminal", async () => {
  await using cm = await withRealAgents();
  const { id } = await cm.json("start", "opencode", "--mode", "pty");
  await cm.ok("keys", id, "/exit");
  assert.equal((await cm.json("wait", id, "--for", "exit")).state, "exited");
});
