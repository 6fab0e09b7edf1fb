// Steering a turn from a chat, marking what the chat has read, and the card for a plan.
import assert from "node:assert/strict";
import { approvalCard } from "../../lib/bots/pushes/cards.ts";
import { chatEn } from "../../lib/bots/words/en.ts";
import { en } from "../../lib/i18n/en/mod.ts";
import { STAND_INS, withBot } from "../support/bot_sandbox.ts";

Deno.test("/now does not wait for the turn, and reading a session's work marks it as read", async () => {
  await using server = await STAND_INS.telegram.start();
  await using cm = await withBot("telegram", server);
  await cm.initRepository();
  const id = await cm.startFromChat();
  server.say(JSON.stringify([{ until: "cancel" }]));
  server.say("/now stop and listen");
  await server.next(/^→/);
  await server.next(/^→/);
  await cm.ok("wait", id, "--for", "idle");
  assert.equal((await cm.prompts(id)).at(-1), "stop and listen");

  for (const command of ["/reply", "/diff", "/screen", "/summary"]) {
    await cm.ok("say", id, "more");
    await cm.ok("wait", id, "--for", "idle");
    assert.equal((await cm.json("status", id)).unread, true, command);
    server.say(command);
    server.say("/more");
    await server.next(/no more/);
    assert.ok(!(await cm.json("status", id)).unread, command);
  }
});

Deno.test("a plan's card shows the plan, and not its JSON", () => {
  const plan = "# Plan\n\n1. Read";
  const request = {
    ...{ id: "cm_1:per_1", kind: "tool", tool: "ExitPlanMode", risk: "normal", reason: "", paths: [], diff: null },
    ...{ command: JSON.stringify({ plan }), plan, why: { key: "readsOutside", args: ["x"] } },
  };
  const bot = { t: en, words: chatEn, mask: String, redact: String, platform: null };
  const { blocks } = approvalCard(bot, request, { id: "cm_1", name: null, agent: "claude" });
  assert.deepEqual(blocks.filter(({ kind }) => kind === "code"), [{ kind: "code", text: plan }]);
});
