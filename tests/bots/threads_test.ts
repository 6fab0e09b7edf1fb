// A thread for each session, and the card that shows a turn's progress, on the platforms that have them.
import assert from "node:assert/strict";
import { hasButtons, STAND_INS, TURN_DONE, withBot } from "../support/bot_sandbox.ts";

const group = { group: "G1" };
const toolCall = (toolCallId, title) => ({
  update: { sessionUpdate: "tool_call", toolCallId, title, kind: "read", status: "completed" },
});

for (const name of ["feishu", "telegram", "slack"]) {
  Deno.test(`${name}: each session has a thread of its own`, async (t) => {
    await using server = await STAND_INS[name].start();
    await using cm = await withBot(name, server);
    await server.online();
    const start = async () => {
      const id = await cm.startFromChat(group);
      // In a Feishu topic group, the command itself has opened a topic, which the session takes over.
      const { thread } = name === "feishu" ? server.delivered.at(-1) : await server.next(/Messages in this thread/);
      return { id, thread, from: { ...group, thread, unaddressed: true } };
    };
    const [one, two] = [await start(), await start()];
    assert.equal(new Set([one.thread, two.thread, null]).size, 3);

    await t.step("a message there goes to that session, without a mention and after a restart", async () => {
      await cm.restart();
      await server.say("not for the bot", { ...group, unaddressed: true });
      await server.say("from a bystander", { ...one.from, user: "other" });
      await server.say("for the first", one.from);
      assert.equal((await server.next(TURN_DONE)).thread, one.thread);
      await server.say("for the selected one", group);
      assert.equal((await server.next(TURN_DONE)).thread, two.thread);
      assert.deepEqual([await cm.prompts(one.id), await cm.prompts(two.id)], [["for the first"], [
        "for the selected one",
      ]]);
      assert.ok(!server.delivered.some(({ text }) => /allowlist/.test(text)));
    });

    await t.step("selecting another session does not take the thread away", async () => {
      await server.say(`/use ${two.id}`, one.from);
      assert.equal((await server.next(new RegExp(`still go to ${one.id}`))).thread, one.thread);
    });

    await t.step(
      "one card shows a turn's progress across a restart, and the approval comes in the same thread",
      async () => {
        const script = [toolCall("a", "Read one.ts"), { until: "cancel" }];
        await server.say(JSON.stringify(script), one.from);
        const card = await server.next(/working for[^]*✓ Read one\.ts/);
        await cm.restart();
        await cm.ok("abort", one.id);
        await server.until(() => /no longer working[^]*Read one\.ts/.test(card.text));
        assert.deepEqual([card.thread, server.delivered.filter(({ text }) => /working/.test(text)).length], [
          one.thread,
          1,
        ]);
        await server.say(cm.writes("a.txt"), one.from);
        const approval = await server.next(hasButtons);
        await server.tap(approval.buttons[0]);
        await server.next((message) => TURN_DONE.test(message.text) && message.text.includes("a.txt"));
        assert.equal(approval.thread, one.thread);
      },
    );

    await t.step("when a thread is deleted, nothing is lost, and the session gets another", async () => {
      server.deleteThread(two.thread);
      const isDone = ({ text }) => TURN_DONE.test(text) && text.includes(two.id);
      await cm.ok("say", two.id, "hello");
      assert.equal((await server.next(isDone)).thread, null);
      await cm.ok("say", two.id, "again");
      assert.equal(new Set([(await server.next(isDone)).thread, one.thread, two.thread, null]).size, 4);
    });
  });
}
