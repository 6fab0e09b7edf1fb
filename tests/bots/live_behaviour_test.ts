// What Feishu, DingTalk and QQ do that their basic examples do not show, and how the outbox treats an unknown refusal.
import { install } from "@sinonjs/fake-timers";
import assert from "node:assert/strict";
import { Outbox } from "../../lib/bots/outgoing/outbox.ts";
import { chatEn } from "../../lib/bots/words/en.ts";
import dingtalk from "../../lib/platforms/dingtalk/mod.ts";
import { SendError } from "../../lib/platforms/platform.ts";
import qq from "../../lib/platforms/qq/mod.ts";
import { hasButtons, STAND_INS, TURN_DONE, withBot } from "../support/bot_sandbox.ts";
import { runBot } from "../support/loopback_platform.ts";

const LOOSE = { sanitizeOps: false, sanitizeResources: false };

Deno.test("feishu", async (t) => {
  await using server = await STAND_INS.feishu.start();
  const feishu = server.server;
  feishu.handshakeRefusal = 1000040350;
  await using cm = await withBot("feishu", server, { subscribers: ["oc_group_watchers"] });
  let id;
  const turn = async (content) => {
    await server.say(content);
    await server.next(({ text, chat }) => TURN_DONE.test(text) && chat === "oc_staff1");
    return (await cm.prompts(id)).at(-1);
  };

  await t.step("too many connections is read from the handshake", async () => {
    const { state, problem } = await cm.report();
    assert.deepEqual([state, problem.code, /too many connections/.test(problem.fix)], ["failed", "1000040350", true]);
    feishu.handshakeRefusal = null;
    // The connection that only asks for the reason may be let in now. Unlike the real one, it sends no ping.
    await server.until(() => feishu.pings);
    id = await cm.startFromChat();
  });

  await t.step("links that Feishu made are unwrapped, and real ones are kept", async () => {
    const real = "[docs](https://example.com/a) x[i](y)";
    assert.equal(
      await turn(`clone [git@host](mailto:git@host):a/b [a.py](http://a.py/) ${real}`),
      `clone git@host:a/b a.py ${real}`,
    );
    const nodes = [{ tag: "a", text: "main.py", href: "http://main.py" }, {
      tag: "a",
      text: " it",
      href: "http://b.c",
    }];
    assert.equal(await turn({ type: "post", body: { content: [nodes] } }), "main.py it (http://b.c)");
  });

  await t.step("a subscribed group that has never written gets a thread", async () => {
    const { thread } = await server.next(({ text, chat }) => TURN_DONE.test(text) && chat === "oc_group_watchers");
    assert.equal(feishu.sent.find((message) => message.id === thread).text, `fake ${id}`);
  });

  await t.step("a quote that cannot be read, and a file with a command, are not dropped in silence", async () => {
    assert.equal(await turn({ body: "fix this", parent: "om_gone" }), "fix this");
    await server.next(/quoted message could not be read/);
    await server.say(server.document("a.txt", new Uint8Array(1), "/list"));
    await server.next(/takes no quote, image or file/);
    await server.say({ type: "file", body: { file_key: "gone", file_name: "a.txt" } });
    await server.next(/Nothing was sent, as an image or a file could not be fetched.*234003/);
  });

  await t.step("an e-mail address is defused for a tenant that refuses it", async () => {
    feishu.intercept = ({ body }) => /\w@\w+\.\w/.test(body.content ?? "") ? 230028 : undefined;
    await turn("Author: dev@example.com");
    await server.say("/reply");
    await server.next(/dev\[at\]example\.com\n\n\(Feishu refused an e-mail address/);
    await server.say(cm.writes("a.txt", "dev@example.com"));
    assert.match((await server.next(hasButtons)).text, /\[at\] stands for @[^]*dev\[at\]example/);
  });

  await t.step("each code for a bad token fetches a new one, and each for the rate holds the message", async () => {
    for (const code of [99991664, 99991671]) {
      Object.assign(feishu, { badTokenCode: code, token: `t-${code}` });
      await server.say("/more");
      await server.next(/no more/);
    }
    for (const code of [11233, 11247]) {
      const from = feishu.calls.length;
      feishu.intercept = () => code;
      await server.say("/more");
      await server.until(() => feishu.calls.length > from);
      await cm.reportOf(/limiting the rate/);
    }
  });
});

Deno.test("dingtalk: a message past the quota is explained, and a shell is not given a quote to run", async () => {
  await using server = await STAND_INS.dingtalk.start();
  await using cm = await withBot("dingtalk", server);
  await server.say(server.overQuota);
  await server.next(/without its content \(20001\).*quota/);
  assert.match((await cm.report()).problem.fix, /incoming messages/);
  const { id } = await cm.shell("cat");
  await server.say(server.quoting("touch quoted", `/say ${id} hello`));
  await server.next(/a shell would run it/);
  await cm.ok("wait", id, "--text", "hello");
  assert.doesNotMatch(await cm.ok("screen", id), /quoted/);
  assert.equal((await cm.report()).problem, null);
});

Deno.test("dingtalk: every code for the rate holds a message, and a quoted card or file is read", LOOSE, async () => {
  await using server = await STAND_INS.dingtalk.start();
  await using bot = runBot(dingtalk, server);
  await bot.reaches("connected");
  for (const code of ["send.byToken.tooFast", "too.many.group", "too.many.people", 660026, 90030]) {
    server.intercept = ({ path }) => path.includes("batchSend") ? { status: 400, json: { code } } : undefined;
    await assert.rejects(bot.send("user:u", "x"), { kind: "later" }, String(code));
  }
  const quote = async (repliedMsg) => {
    await server.say({ msgtype: "text", text: { content: "this", repliedMsg } });
    return bot.messages.at(-1).quote();
  };
  const cardContent = [{ children: [{ elementType: "TEXT", value: "It failed" }] }];
  assert.equal((await quote({ msgType: "interactiveCard", content: { cardContent } })).text, "It failed");
  const bytes = new Uint8Array([1]);
  const { files: [file] } = await quote({
    msgType: "file",
    content: { fileName: "a.pdf", downloadCode: server.downloadCode(bytes) },
  });
  assert.deepEqual([file.name, await file.download(10)], ["a.pdf", bytes]);
});

Deno.test("qq: mentions among all of a group's messages, the rate's codes, and two codes at once", LOOSE, async () => {
  await using server = await STAND_INS.qq.start();
  await using bot = runBot(qq, server);
  await bot.reaches("connected");
  server.sayToAll("chatter", undefined);
  server.sayToAll("<@AB> hello", [{ id: "AB", is_you: false }]);
  server.sayToAll("/list <@BOT>", [{ id: "BOT", is_you: true }]);
  await bot.message(0);
  assert.deepEqual(bot.messages.map(({ chat, text }) => [chat, text]), [["group:G1", "/list"]]);
  for (
    const json of [{ err_code: 100017 }, { err_code: 40023001 }, { err_code: 40054006 }, { code: 22009, err_code: 7 }]
  ) {
    server.intercept = ({ path }) => path.endsWith("/messages") ? { status: 400, json } : undefined;
    await assert.rejects(bot.send("user:u", "x"), { kind: "later" });
  }
  assert.deepEqual([bot.health().problem.code, bot.health().problem.message], ["22009", "[7]"]);
});

/** An outbox on a clock that the test moves, whose platform fails a text for as long as `refusal` gives an error. */
function outboxWith(refusal) {
  const clock = install({ toFake: ["setTimeout", "clearTimeout", "performance"] });
  const [sent, attempts] = [[], []];
  const send = (_, text) => {
    attempts.push(text);
    const error = refusal(text);
    return error ? Promise.reject(error) : Promise.resolve(sent.push(text));
  };
  const store = { state: { outbox: [] }, save() {} };
  const outbox = new Outbox({
    store,
    words: chatEn,
    log() {},
    mask: String,
    platform: { limits: { text: 999 }, send },
  });
  return { outbox, clock, sent, attempts, [Symbol.dispose]: () => clock.uninstall() };
}

Deno.test("an unknown refusal is given up after minutes, however many messages queue behind it", LOOSE, async () => {
  using rig = outboxWith((text) => text === "odd" && new Error("strange (7)"));
  for (const text of ["odd", ..."abcdefghij"]) {
    rig.outbox.postText("chat", text);
    await rig.clock.tickAsync(10);
  }
  await rig.clock.tickAsync(100_000);
  assert.deepEqual(rig.sent, []);
  await rig.clock.tickAsync(140_000);
  assert.deepEqual(rig.sent, ["A message could not be sent (strange (7)).", ..."abcdefghij"]);
});

Deno.test("nothing is sent to a chat or its threads during the wait that the platform asked for", LOOSE, async () => {
  using rig = outboxWith(() => rig.attempts.length === 1 && new SendError("later", "slow down", 30_000));
  for (const chat of ["chat", "chat#1"]) {
    rig.outbox.postText(chat, chat);
    await rig.clock.tickAsync(14_000);
  }
  assert.deepEqual(rig.attempts, ["chat"]);
  await rig.clock.tickAsync(2000);
  assert.deepEqual(rig.sent, ["chat", "chat#1"]);
});
