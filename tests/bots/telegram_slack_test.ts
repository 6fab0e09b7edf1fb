// What is particular to Telegram and to Slack. Each platform's module runs in this process against its stand-in.
import assert from "node:assert/strict";
import { parse } from "yaml";
import slack from "../../lib/platforms/slack/mod.ts";
import telegram from "../../lib/platforms/telegram/mod.ts";
import { maskSpans, spansOfDefiniteSecrets } from "../../lib/secrets/wrapped_text.ts";
import { approvalCard, runBot } from "../support/loopback_platform.ts";
import { refuse as slackRefusal, Slack } from "../support/slack_stand_in.ts";
import { refuse as telegramRefusal, Telegram } from "../support/telegram_stand_in.ts";

const tester = (label, module, StandIn) => (name, test, { settings = {}, state = "connected", ...preset } = {}) =>
  Deno.test({
    name: `${label}: ${name}`,
    sanitizeOps: false,
    sanitizeResources: false,
    async fn() {
      await using server = Object.assign(await StandIn.start(), preset);
      await using bot = runBot(module, server, settings);
      await bot.reaches(state);
      await test(server, bot);
      assert.ok(!JSON.stringify([bot.log, bot.health()]).includes("hush"));
    },
  });
const onTelegram = tester("telegram", telegram, Telegram);
const onSlack = tester("slack", slack, Slack);
const polls = (server) => server.calls.filter(({ path }) => path.endsWith("getUpdates"));

onTelegram("in a group, only what is meant for the bot arrives", async (server, bot) => {
  const unaddressed = { group: "G2", unaddressed: true };
  for (const text of ["chatter", "/list@other_bot", "mail me@monkey_bot"]) server.say(text, unaddressed);
  server.say({ new_chat_title: "x" }, unaddressed);
  server.say({ text: "/list", from: { id: 7, is_bot: true } }, unaddressed);
  server.say("/list", { group: "G2" });
  server.say(
    { text: "go on", message_thread_id: 5, reply_to_message: { from: { id: 4242 }, text: "Done." } },
    unaddressed,
  );
  server.say("/start");
  await bot.message(2);
  assert.deepEqual(bot.messages.map(({ chat, text }) => `${chat} ${text}`), [
    "-100222 /list",
    "-100222 go on",
    "1001 /help",
  ]);
});

onTelegram("a forwarded command is only a quote, and a hidden link is spelled out", async (server, bot) => {
  server.say({ text: "/allow cm_1:per_1", forward_origin: { type: "hidden_user" } });
  server.say({
    text: "😀 see this",
    entities: [{ type: "text_link", offset: 7, length: 4, url: "https://example.com/a" }],
  });
  server.say({ sticker: {} });
  await bot.message(2);
  const [forwarded, linked, sticker] = bot.messages;
  assert.deepEqual([forwarded.text, (await forwarded.quote()).text], ["", "/allow cm_1:per_1"]);
  assert.deepEqual([linked.text, sticker.unsupported], ["😀 see this (https://example.com/a)", "sticker"]);
});

onTelegram("an update is confirmed once, and one with a lower number still arrives later", async (server, bot) => {
  server.say("one");
  await server.until(() => polls(server).at(-1).body.offset === 501);
  server.endPoll();
  await server.until(() => polls(server).at(-1).body.offset === undefined);
  server.nextUpdateId = 3;
  server.say("two");
  await bot.message(1);
  assert.deepEqual(bot.messages.map(({ text }) => text), ["one", "two"]);
});

onTelegram("a webhook is reported and left in place", async (server, bot) => {
  assert.match(bot.health().problem.fix, /deleteWebhook/);
  assert.ok(server.calls.every(({ path }) => /getMe|getUpdates/.test(path)));
  server.hasWebhook = false;
  await bot.reaches("connected");
}, { hasWebhook: true, state: "failed" });

onTelegram("a second poller is reported", async (server, bot) => {
  await server.until(() => polls(server).length > 1);
  await (await fetch(`${server.url}/bot${server.settings.botToken}/getUpdates`, { method: "POST", body: "{}" })).text();
  await bot.reaches("failed");
  assert.match(bot.health().problem.fix, /Another program/);
});

onTelegram("a malformed token is never sent", (server, bot) => {
  assert.deepEqual([server.calls, bot.health().problem.code], [[], "token-format"]);
}, { settings: { botToken: "4242:a/../hush" }, state: "failed" });

onTelegram("each refusal has its kind, and no error has the token", async (server, bot) => {
  await assert.rejects(bot.send("1001", "x".repeat(4097)), { kind: "too-long" });
  await assert.rejects(bot.sendCard("1001", approvalCard("ls", "r".repeat(70))), { kind: "too-rich" });
  await assert.rejects(bot.send("7", "x"), { kind: "failed" });
  await assert.rejects(bot.send("@name", "x"), { kind: "failed" });
  const handle = await bot.sendCard("1001", approvalCard("ls"));
  await bot.updateCard(handle, approvalCard("ls"));
  server.refuseSends("tooFast");
  await assert.rejects(bot.send("1001", "x"), { kind: "later", retryAfterMs: 1000 });
  server.intercept = ({ path }) =>
    path.endsWith("sendMessage") ? telegramRefusal(403, `Forbidden: ${path}`) : undefined;
  await assert.rejects(bot.send("1001", "x"), { kind: "later", message: /^Forbidden: \/bot\*+\/sendMessage/ });
  server.say(server.picture(new Uint8Array(1), ""));
  const { images: [image] } = await bot.message(0);
  await server[Symbol.asyncDispose]();
  for (const call of [() => bot.send("1001", "x"), () => image(10)]) {
    await assert.rejects(call, ({ message }) => /cannot reach/.test(message) && !message.includes("hush"));
  }
});

onTelegram("topics are opened only where there can be any", async (server, bot) => {
  assert.deepEqual([await bot.openThread("1001", "a"), await bot.openThread("-100222", "a"), bot.health().problem], [
    null,
    null,
    null,
  ]);
  assert.match(await bot.openThread("-100111", "a"), /^-100111#\d+$/);
  server.allows.topics = false;
  assert.equal(await bot.openThread("-100111", "b"), null);
  assert.match(bot.health().problem.fix, /manage topics/);
});

onTelegram("a direct chat has topics in threaded mode", async (_, bot) => {
  assert.match(await bot.openThread("1001", "a"), /^1001#\d+$/);
}, { allows: { topics: true, directTopics: true } });

Deno.test("any bot's Telegram token is recognised as a secret", () => {
  const token = `123456789:AA${"x1".repeat(16)}y`;
  for (const text of [`is ${token}`, `https://host/bot${token}/getMe`]) {
    assert.doesNotMatch(maskSpans(text, spansOfDefiniteSecrets(text)), /123456789|x1/);
  }
});

onSlack("markup is turned back into what was typed, and edits and bots are ignored", async (server, bot) => {
  await server.say({ subtype: "message_changed", text: "!list" });
  await server.say({ bot_id: "B1", text: "!list" });
  await server.say({
    text:
      "a &amp;lt; b &lt;c&gt; <http://main.py|main.py> <mailto:git@host|git@host>:a <https://e.com|docs> <#C1|dev> <!here>",
  });
  for (const text of ["!list", "!!!", "!bin/run it"]) await server.say({ text });
  assert.deepEqual(bot.messages.map(({ text }) => text), [
    "a &lt; b <c> main.py git@host:a docs (https://e.com) #dev @here",
    "/list",
    "!!!",
    "!bin/run it",
  ]);
});

onSlack("the token goes only to Slack, and a login page is not taken for a file", async (server, bot) => {
  await using other = await Slack.start();
  await server.say(other.picture(new Uint8Array(1), ""));
  await assert.rejects(bot.messages[0].images[0](100), /untrusted host/);
  assert.deepEqual(other.calls, []);
  server.allows.files = false;
  await server.say(server.document("a.txt", new Uint8Array(1), ""));
  await assert.rejects(bot.messages[1].files[0].download(100), /files:read/);
});

onSlack("a refusal with HTTP 200 is a refusal, and names its fix", async (server, bot) => {
  await assert.rejects(bot.send("#general", "x"), { kind: "failed", message: /not a channel's id/ });
  await assert.rejects(bot.sendCard("C1", approvalCard("x".repeat(14_000))), { kind: "too-long" });
  server.refuseSends("tooFast");
  await assert.rejects(bot.send("C1", "x"), { kind: "later", retryAfterMs: 1000 });
  server.intercept = () => slackRefusal("missing_scope", { needed: "chat:write" });
  await assert.rejects(bot.send("C1", "x"), { kind: "later", message: /chat:write/ });
  assert.match(bot.health().problem.fix, /reinstall/);
});

onSlack(
  "an approval in a channel's thread is shown in the channel too, and a tap gets a private answer",
  async (server, bot) => {
    for (const chat of ["C1#1.1", "D1#1.1"]) {
      await bot.sendCard(chat, {
        ...approvalCard("ls"),
        title: "t".repeat(200),
      });
    }
    assert.deepEqual(server.delivered.map(({ sent }) => sent.reply_broadcast), [true, undefined]);
    await server.tap(server.delivered[0].buttons[0]);
    const { user, text } = await server.until(() => server.ephemeral[0]);
    assert.deepEqual([user, text, bot.taps[0].chat], ["USTAFF1", "Noted.", "C1#1.1"]);
  },
);

onSlack("a second connection is reported, and a connection is renewed when Slack asks", async (server, bot) => {
  assert.match(bot.health().problem.fix, /only one connection/);
  server.otherConnections = 0;
  server.socket.send(JSON.stringify({ type: "disconnect", reason: "refresh_requested" }));
  await server.until(() => server.logins === 2 && bot.health().state === "connected");
  assert.equal(bot.health().problem, null);
}, { otherConnections: 1 });

onSlack("swapped tokens are explained", (_, bot) => {
  assert.match(bot.health().problem.message, /botToken is not a token that begins with xoxb-/);
}, { settings: { botToken: "xapp-hush", appToken: "xoxb-hush" }, state: "failed" });

Deno.test("slack: the manifest is YAML that asks for what the bot uses", () => {
  const { settings, oauth_config: { scopes } } = parse(slack.setup.en.manifest);
  assert.deepEqual([settings.socket_mode_enabled, settings.interactivity.is_enabled], [true, true]);
  assert.ok(["chat:write", "files:read", "im:history"].every((scope) => scopes.bot.includes(scope)));
});
