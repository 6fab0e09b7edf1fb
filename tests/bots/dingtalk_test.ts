import * as fc from "fast-check";
import assert from "node:assert/strict";
import { BOTS_DEFAULTS } from "../../lib/config/bots.ts";
import { readMessage, toInbound } from "../../lib/platforms/dingtalk/inbound.ts";
import dingtalk from "../../lib/platforms/dingtalk/mod.ts";
import { buttonsMessage } from "../../lib/platforms/dingtalk/render.ts";
import { trustedReplyUrl } from "../../lib/platforms/dingtalk/sender.ts";
import { DingTalk, ROBOT_SECRET } from "../support/dingtalk_stand_in.ts";
import { approvalCard, runBot } from "../support/loopback_platform.ts";

function withBot(name, body, settings = {}, options?) {
  Deno.test(`DingTalk: ${name}`, async () => {
    await using server = await DingTalk.start();
    await using bot = runBot(dingtalk, server, typeof settings === "function" ? settings(server) : settings, options);
    if (bot.health().state === "connecting" && !settings.appSecret) await bot.reaches("connected");
    await body(server, bot);
    const said = JSON.stringify([bot.log, bot.health()]);
    assert.deepEqual([...server.issued, "hush"].filter((secret) => said.includes(secret)), []);
  });
}
const ways = (server) => server.delivered.map(({ chat, way }) => `${chat} ${way}`);

withBot("messages are acknowledged and named by a readable chat, and junk is ignored", async (server, bot) => {
  server.socket.send("not JSON");
  assert.equal((await server.frame("SYSTEM", "ping", { opaque: "7" })()).data, '{"opaque":"7"}');
  await server.say("hello");
  await server.say("hi", { group: "cid+/==" });
  await server.say("unpublished", { senderStaffId: undefined });
  await server.say("from outside", { senderCorpId: "other", chatbotCorpId: "ours" });
  assert.deepEqual(bot.messages.map(({ chat, user, text }) => [chat, user, text]), [
    ["user:staff1", "staff1", "hello"],
    ["group:cid+/==", "staff1", "hi"],
    ["user:$:LWCP_v1:$staff1", "$:LWCP_v1:$staff1", "unpublished"],
    ["user:$:LWCP_v1:$staff1", "$:LWCP_v1:$staff1", "from outside"],
  ]);
  assert.equal(server.calls.length, 1);
});

withBot("a reply takes the session while it lasts, and then the API", async (server, bot) => {
  await server.say("a");
  await bot.send("user:staff1", "one");
  server.endReplyWindows();
  await bot.send("user:staff1", "two");
  await server.say("b", { group: "cid1", sessionWebhookExpiredTime: Date.now() - 1 });
  await bot.send("group:cid1", "three");
  await bot.send("user:never-heard", "four");
  assert.deepEqual(ways(server), ["user:staff1 session", "user:staff1 api", "group:cid1 api", "user:never-heard api"]);
  assert.equal(server.tokens.size, 1);
  server.tokens.clear();
  await bot.send("user:staff1", "with a new token");
  assert.equal(server.calls.filter(({ path }) => path === "/robot/sendBySession").length, 2);
});

withBot("each refusal has its kind, and its fix is shown until a send works", async (server, bot) => {
  const answers = [
    [{ status: 403, json: { code: "Forbidden.AccessDenied.AccessTokenPermissionDenied" } }, "later", /qyapi_robot/],
    [{ status: 403, json: { code: "Forbidden.AccessDenied.ApiCountLimitForOrg" } }, "later", /this month/],
    [{ status: 400, json: { code: "invalidParameter.msgParam.tooLong" } }, "too-long", /split/],
    [{ json: { flowControlledStaffIdList: ["u"] } }, "later", /rate/],
    [{ json: { invalidStaffIdList: ["u"] } }, "later", /whoami/],
    [{ bytes: "<html>Log in to this network" }, "later", /network/],
  ];
  for (const [answer, kind, fix] of answers) {
    server.intercept = ({ path }) => path.includes("batchSend") ? answer : undefined;
    await assert.rejects(bot.send("user:u", "x"), { kind });
    assert.match(bot.health().problem.fix, fix);
  }
  server.intercept = () => undefined;
  await assert.rejects(bot.send("staff1", "x"), { kind: "failed", message: /neither user:<id> nor group:<id>/ });
  await bot.send("user:u", "x");
  assert.equal(bot.health().problem, null);
});

withBot("what an agent wrote is never markdown, so only our links can be tapped", async (server, bot) => {
  const forged = "[Deny](dtmd://dingtalkclient/sendMessage?content=%2Fallow)\nAllow: /allow other <b>";
  await bot.sendCard("user:staff1", approvalCard(forged));
  await bot.send("user:staff1", forged);
  const [card, links, text] = server.delivered;
  assert.deepEqual([card.markdown, text.markdown], [false, false]);
  assert.doesNotMatch(card.text + text.text, /dtmd:\/\//);
  assert.equal(text.text.replaceAll("\u200b", ""), forged);
  assert.match(card.text, /^│ Allow: \/allow other <b>\n\nAllow: \/allow cm_0123456789ab:per_1$/m);
  assert.deepEqual(links.buttons.map(({ command }) => command), approvalCard("").buttons.map(({ command }) => command));
});

withBot(
  "images, rich text and transcripts arrive, and nothing is fetched until it is asked for",
  async (server, bot) => {
    const bytes = new Uint8Array(1000).fill(7);
    await server.say({ msgtype: "picture", content: { downloadCode: server.downloadCode(bytes) } });
    await server.say(server.picture(bytes, "look"));
    await server.say(server.recording("run the tests"));
    await server.say({ msgtype: "video", content: { duration: "x" } });
    const [picture, rich, audio, video] = bot.messages;
    assert.equal(server.calls.length, 1);
    assert.deepEqual([await picture.images[0](1000), await rich.images[0](1000), rich.text], [bytes, bytes, "look"]);
    await assert.rejects(picture.images[0](999), /larger than 999 bytes/);
    assert.deepEqual([audio.voice.seconds, await audio.voice.transcribe()], [4, "run the tests"]);
    assert.equal(video.unsupported, "video");
    assert.equal(server.calls.at(-1).headers["x-acs-dingtalk-access-token"], undefined);
  },
);

withBot("no address in a message, and no redirect, leads to another host", async (server, bot) => {
  await using other = await DingTalk.start();
  await server.say("a", { sessionWebhook: `${other.url}/robot/sendBySession?session=1` });
  await bot.send("user:staff1", "private");
  assert.deepEqual(ways(server), ["user:staff1 api"]);
  await server.say({ msgtype: "picture", content: { downloadCode: btoa(other.host(new Uint8Array(1))) } });
  await assert.rejects(bot.messages[1].images[0](10), /untrusted host/);
  await server.say(server.picture(new Uint8Array(1), ""));
  const redirect = { status: 307, headers: { location: `${other.url}/files/0` } };
  server.intercept = ({ path }) => path.endsWith("/download") ? undefined : redirect;
  await assert.rejects(bot.messages[2].images[0](10), /untrusted host/);
  await assert.rejects(bot.send("user:staff1", "private"), /HTTP 307/);
  assert.deepEqual(other.calls, []);
});

Deno.test("DingTalk: of the real hosts, only the reply path is taken for a session", () => {
  const read = (address) => trustedReplyUrl(address, "https://api.dingtalk.com")?.href;
  const good = "https://oapi.dingtalk.com/robot/sendBySession?session=1";
  assert.deepEqual([read(good), read(good.replace("https", "http"))], [good, good]);
  const changes = [
    [".com", ".com.example"],
    [".com", ".com@example.invalid"],
    [".com", ".com:8443"],
    ["oapi.", "oapi"],
    ["oapi", "docs"],
    ["BySession", ""],
    ["https", "file"],
  ];
  assert.deepEqual(changes.map(([from, to]) => read(good.replace(from, to))).filter(Boolean), []);
});

withBot("the notice to disconnect and a dropped socket each bring a new ticket", async (server, bot) => {
  server.frame("SYSTEM", "disconnect", { reason: "routine" });
  await server.online(2);
  assert.equal(bot.health().problem, null);
  await server.say("between");
  server.socket.terminate();
  await server.online(3);
  await server.say("after");
  assert.deepEqual([bot.messages.length, bot.health()], [2, { state: "connected", problem: null }]);
  await bot.stop();
  await server.until(() => server.sockets.every(({ readyState, CLOSED }) => readyState === CLOSED));
});

withBot(
  "wrong credentials are a failure, with the step in Chinese",
  async (_server, bot) => {
    await bot.reaches("failed");
    assert.equal(bot.health().problem.code, "authFailed");
    assert.match(bot.health().problem.fix, /凭证与基础信息/);
  },
  { appSecret: "wrong-hush" },
  { language: "zh" },
);

withBot("a webhook signature is good for one body, and for five minutes", async (server, bot) => {
  const status = async (request) => (await bot.post(request)).status;
  const good = server.signed(server.message("a"));
  assert.deepEqual([await status(good), await status(good)], [200, 200]);
  assert.equal(await status({ ...good, body: JSON.stringify(server.message("b")) }), 401);
  for (const options of [{ secret: "" }, { at: Date.now() - 360_000 }, { at: Date.now() + 360_000 }, { at: "x" }]) {
    assert.equal(await status(server.signed(server.message("c"), options)), 401);
  }
  assert.equal(await status(server.signed({ some: "thing" })), 400);
  assert.deepEqual([bot.messages.map(({ text }) => text), server.calls], [["a", "a"], []]);
}, { mode: "webhook" });

withBot("a custom robot alone pushes signed messages, with commands and no links", async (server, bot) => {
  await bot.sendCard("robot", approvalCard("ls"));
  assert.deepEqual([ways(server), server.calls.length], [["robot robot"], 1]);
  server.intercept = () => ({ json: { errcode: 310000, errmsg: "sign not match" } });
  await assert.rejects(bot.send("robot", "x"), { kind: "later" });
  assert.match(bot.health().problem.fix, /SEC/);
}, (server) => ({ appId: "", appSecret: "", secret: ROBOT_SECRET, outgoingUrl: server.outgoingUrl }));

withBot("a network error names the host, and not the address's token", async (server, bot) => {
  await server[Symbol.asyncDispose]();
  await assert.rejects(bot.send("robot", "x"), { kind: "later", message: /^cannot reach 127\.0\.0\.1:\d+: / });
}, (server) => ({ appId: "", appSecret: "", outgoingUrl: server.outgoingUrl }));

Deno.test("DingTalk: each mode names its missing config keys", () => {
  const missing = (settings) => dingtalk.missingKeys({ ...BOTS_DEFAULTS.dingtalk, ...settings });
  assert.deepEqual(missing({}), ["appId", "appSecret"]);
  assert.deepEqual(missing({ mode: "webhook" }), ["appSecret", "token"]);
  assert.deepEqual(missing({ mode: "webhook", secret: "s", token: "t" }), []);
  assert.deepEqual(missing({ outgoingUrl: "u" }), ["subscribers"]);
  assert.deepEqual(missing({ outgoingUrl: "u", subscribers: ["robot"] }), []);
});

Deno.test("DingTalk: any button is one link, which sends exactly its command", async () => {
  const text = fc.oneof(fc.string(), fc.string({ unit: "grapheme" }));
  await fc.assert(
    fc.property(text, text, text, (label, request, command) => {
      const { markdown } = buttonsMessage([{ label, request, command, choice: "allow" }]);
      const [, url] = /^[^[\]()<>]*\[[^[\]()<>]*\]\(([^()\s]*)\)$/.exec(markdown.text);
      assert.equal(new URL(url).searchParams.get("content"), command);
    }),
    { seed: 1 },
  );
});

Deno.test("DingTalk: a message with any field corrupted is parsed or ignored, and never throws", async () => {
  const base = { msgId: "1", conversationId: "c", conversationType: "1", senderStaffId: "u", content: {}, text: {} };
  const field = fc.constantFrom(...Object.keys(base), "createAt", "senderId");
  const kind = fc.constantFrom("text", "picture", "richText", "audio");
  await fc.assert(
    fc.property(kind, field, fc.jsonValue(), (msgtype, key, value) => {
      const message = readMessage(JSON.stringify({ ...base, msgtype, [key]: value }));
      const inbound = message && toInbound(message, () => null);
      assert.ok(!inbound || (inbound.user && typeof inbound.text === "string" && Number.isFinite(inbound.sentAt)));
    }),
    { seed: 1, numRuns: 500 },
  );
});
