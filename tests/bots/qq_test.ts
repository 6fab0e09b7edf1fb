import * as fc from "fast-check";
import assert from "node:assert/strict";
import { mock } from "node:test";
import { toInbound, toTap } from "../../lib/platforms/qq/events.ts";
import qq from "../../lib/platforms/qq/mod.ts";
import { trustedUrl } from "../../lib/platforms/transport/download.ts";
import { defuseLinksAndTags } from "../../lib/platforms/transport/plain_text.ts";
import { approvalCard, runBot } from "../support/loopback_platform.ts";
import { Qq } from "../support/qq_stand_in.ts";

function withBot(name, body, { prepare = () => {}, first = "connected", ...settings } = {}) {
  Deno.test(`QQ: ${name}`, async () => {
    await using server = await Qq.start();
    prepare(server);
    await using bot = runBot(qq, server, settings);
    await bot.reaches(settings.mode === "webhook" ? "listening" : first);
    await body(server, bot);
    const said = JSON.stringify([bot.log, bot.health()]);
    assert.deepEqual([...server.issued, "hush"].filter((secret) => said.includes(secret)), []);
  });
}
const logins = (server) => server.frames.filter(({ op }) => op !== 1).map(({ op }) => op === 2 ? "identify" : "resume");

async function later(ms, action) {
  const now = Date.now;
  const clock = mock.method(Date, "now", () => now() + ms);
  try {
    return await action();
  } finally {
    clock.mock.restore();
  }
}

withBot("messages are named by a readable chat, and heartbeats carry the last number", async (server, bot) => {
  server.socket.send("not JSON");
  server.say("hello", { createAt: 1_700_000_000_000 });
  server.say("<@!BOT> hi", { group: "G1", user: "M1" });
  await server.until(() => server.frames.some(({ op, d }) => op === 1 && d === 3));
  assert.deepEqual(bot.messages.map(({ chat, user, text }) => [chat, user, text]), [
    ["user:staff1", "staff1", "hello"],
    ["group:G1", "M1", "hi"],
  ]);
  assert.equal(bot.messages[0].sentAt, 1_700_000_000_000);
  assert.deepEqual(server.calls.map(({ path }) => path), ["/app/getAppAccessToken", "/gateway/bot"]);
}, { prepare: (server) => server.heartbeatMs = 100 });

withBot(
  "after a sleep the bot does not claim to be connected, and its token is renewed on use",
  async (server, bot) => {
    await later(86_400_000, async () => {
      assert.equal(bot.health().state, "connecting");
      await bot.send("user:staff1", "x");
    });
    assert.equal(server.tokens.size, 2);
  },
);

const endings = [
  ["op 7", (server) => server.socket.send('{"op":7}'), ["resume"]],
  ["close 4009", (server) => server.socket.close(4009), ["resume"]],
  ["close 4006", (server) => server.socket.close(4006), ["identify"]],
  ["a forgotten session", (server) => (server.forgetSession(), server.socket.terminate()), ["resume", "identify"]],
  ["a revoked token", (server) => (server.tokens.clear(), server.socket.terminate()), ["resume", "identify"]],
];
for (const [name, end, expected] of endings) {
  withBot(`${name} leads to ${expected.join(", then ")}`, async (server, bot) => {
    end(server);
    await server.online(2);
    server.say("after");
    await bot.message(0);
    assert.deepEqual([logins(server).slice(1), bot.health()], [expected, { state: "connected", problem: null }]);
  });
}

withBot("a ban ends the tries, and says so", async (server, bot) => {
  server.socket.close(4915);
  await bot.reaches("failed");
  assert.deepEqual([bot.health().problem.code, server.sockets.length], ["4915", 1]);
  assert.match(bot.health().problem.fix, /banned/);
});

withBot("wrong credentials, which come as HTTP 200, are a failure", (_server, bot) => {
  assert.equal(bot.health().problem.code, "100016");
  assert.match(bot.health().problem.fix, /AppSecret/);
}, { appSecret: "wrong-hush", first: "failed" });

withBot("a bot that may not hear taps connects without them, and shows no buttons", async (server, bot) => {
  await bot.sendCard("user:staff1", approvalCard("ls"));
  assert.deepEqual(server.delivered.map(({ buttons }) => buttons), [[]]);
}, { prepare: (server) => server.allows.intents = 1 << 25 });

withBot("a message is a reply, else unprompted, else held", async (server, bot) => {
  server.say("a");
  await bot.message(0);
  for (let count = 0; count < 5; count++) await bot.send("user:staff1", "x");
  const ways = server.delivered.map(({ way, msg_seq }) => way === "reply" ? msg_seq : way);
  assert.deepEqual(ways, [1, 2, 3, 4, "api"]);
  server.allows.proactive = false;
  await assert.rejects(bot.send("user:staff1", "x"), { kind: "later" });
  assert.match(bot.health().problem.fix, /allow proactive messages/);
  server.say("b", { group: "G1" });
  await bot.message(1);
  await later(301_000, () => assert.rejects(bot.send("group:G1", "x"), { kind: "later" }));
  await bot.send("group:G1", "x");
  assert.equal(bot.health().problem, null);
});

withBot("an outage holds a message, and an unknown refusal does not", async (server, bot) => {
  server.intercept = () => ({ status: 502 });
  await assert.rejects(bot.send("user:staff1", "x"), { kind: "later" });
  server.intercept = () => ({ status: 500, json: { code: 7, message: "odd" } });
  await assert.rejects(bot.send("user:staff1", "x"), (error) => !error.kind && error.message === "odd (7)");
});

withBot("numbers that an earlier run used are skipped, and a revoked token is replaced", async (server, bot) => {
  server.openings.get(server.say("a").d.id).used.add(1).add(2);
  await bot.message(0);
  server.tokens.clear();
  await bot.send("user:staff1", "x");
  assert.equal(server.delivered[0].msg_seq, 3);
});

withBot("a tap is confirmed and answered once, however often it is delivered", async (server, bot) => {
  await bot.sendCard("group:G1", approvalCard("ls"));
  server.allows.proactive = false;
  const tap = server.push(server.tap(server.delivered[1].buttons[1], { group: "G1", user: "M1" }));
  assert.equal((await server.next(/Noted/)).chat, "group:G1");
  const request = "cm_0123456789ab:per_1";
  assert.deepEqual(bot.taps, [{ chat: "group:G1", user: "M1", name: null, request, choice: "deny", card: null }]);
  const confirmed = server.calls.filter(({ method }) => method === "PUT").map(({ path, body }) => [path, body]);
  assert.deepEqual(confirmed, [[`/interactions/${tap.d.id}`, { code: 0 }]]);
});

withBot("refused buttons leave the commands to copy, and are not tried again at once", async (server, bot) => {
  server.allows.buttons = false;
  await bot.sendCard("user:staff1", approvalCard("ls"));
  await bot.sendCard("user:staff1", approvalCard("ls"));
  assert.deepEqual(server.delivered.map(({ text }) => /: \/allow cm_\w+:per_1$/m.test(text)), [true, true]);
  assert.equal(server.calls.filter(({ body }) => body?.keyboard).length, 1);
  assert.equal(bot.health().problem.code, "40034012");
});

withBot("a refused link is rewritten so that nothing of the command is lost", async (server, bot) => {
  server.allows.links = false;
  await bot.sendCard("user:staff1", approvalCard("curl https://example.com/a.sh"));
  assert.match(server.delivered[0].text, /curl https\[:\]\/\/example\[\.\]com\/a\[\.\]sh\n[^]*stands for a dot/);
  server.maxBytes = 3;
  await assert.rejects(bot.send("user:staff1", "long"), { kind: "too-long" });
});

withBot("images and voice arrive, from QQ's hosts alone and without the token", async (server, bot) => {
  await using other = await Qq.start();
  const bytes = new Uint8Array(100).fill(7);
  server.say(server.picture(bytes, "look"));
  server.say(server.recording("run the tests", bytes));
  server.say(other.picture(bytes, ""));
  server.say({ attachments: [{ content_type: "video/mp4", url: "x" }] });
  server.say('<faceType=1,faceId="5",ext="e30=">');
  await bot.message(4);
  const [picture, { voice }, foreign, video, face] = bot.messages;
  assert.deepEqual([picture.text, await picture.images[0](100)], ["look", bytes]);
  assert.deepEqual([await voice.transcribe(), await voice.audio.download(100)], ["run the tests", bytes]);
  assert.equal(server.calls.at(-1).headers.authorization, undefined);
  await assert.rejects(foreign.images[0](100), /untrusted host/);
  assert.deepEqual([other.calls, video.files.length, face.unsupported], [[], 1, "sticker"]);
});

Deno.test("QQ: the real file hosts count only while the API is the real one", () => {
  const read = (address, base = "https://api.bot.qq.com") => trustedUrl(address, { base, domains: ["qq.com"] })?.href;
  assert.equal(read("http://a.qq.com/x"), "https://a.qq.com/x");
  assert.equal(read("https://a.qq.com/x", "https://proxy.example"), undefined);
  assert.deepEqual(["https://aqq.com/", "https://qq.com.example/", "data:,x", ""].filter((url) => read(url)), []);
});

withBot(
  "the published challenge gets the published answer, and none that could sign an event",
  async (_server, bot) => {
    const ask = (event_ts, plain_token) => bot.post({ body: JSON.stringify({ op: 13, d: { event_ts, plain_token } }) });
    assert.deepEqual(await (await ask("1725442341", "Arq0D5A61EgUu4OxUvOp")).json(), {
      plain_token: "Arq0D5A61EgUu4OxUvOp",
      signature: "87befc99c42c651b3aac0278e71ada338433ae26fcb24307bdc5ad38c1adc2d0" +
        "1bcfcadc0842edac85e85205028a1132afe09280305f13aa6909ffc2d652c706",
    });
    assert.equal((await ask("1725442341", '{"op":0}')).status, 401);
    assert.equal((await ask('1725442341{"op":0}', "x")).status, 401);
  },
  { mode: "webhook", appSecret: "DG5g3B4j9X2KOErG" },
);

withBot("the published event passes at its own time, and neither later nor changed", async (_server, bot) => {
  const body = '{\n  "op": 0,\n  "d": {},\n  "t": "GATEWAY_EVENT_NAME"\n}';
  const headers = {
    "X-Signature-Timestamp": "1725442341",
    "X-Signature-Ed25519": "865ad13a61752ca65e26bde6676459cd36cf1be609375b37bd62af366e1dc25a" +
      "8dc789ba7f14e017ada3d554c671a911bfdf075ba54835b23391d509579ed002",
  };
  await later(1725442341_000 - Date.now(), async () => {
    assert.deepEqual(await (await bot.post({ headers, body })).json(), { op: 12, d: 0 });
    assert.equal((await bot.post({ headers, body: `${body} ` })).status, 401);
  });
  assert.equal((await bot.post({ headers, body })).status, 401);
  assert.match(bot.health().problem.fix, /clock/);
}, { mode: "webhook", appSecret: "naOC0ocQE3shWLAfffVLB1rhYPG7" });

Deno.test("QQ: any text reads the same once it is escaped, and contains no tag or address", async () => {
  const pieces = ["<", "@", "#", "qqbot-at-user", "everyone", "DTMD", "mqqapi", ":", "/", "://", ".", "a", " ", "\n"];
  await fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 30 }), (parts) => {
      const text = defuseLinksAndTags(parts.join(""));
      assert.equal(text.replaceAll("\u200b", ""), parts.join(""));
      assert.doesNotMatch(text, /<[@#]|<\/?qqbot|@everyone|:\/\/|(dtmd|mqqapi):(?!\u200b)/i);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

Deno.test("QQ: an event with any field corrupted is parsed or ignored, and never throws", async () => {
  const data = { resolved: { button_data: "allow r" } };
  const base = { id: "1", content: "", timestamp: "", author: { user_openid: "u" }, user_openid: "u", data };
  const field = fc.constantFrom(...Object.keys(base), "attachments", "group_openid");
  await fc.assert(
    fc.property(field, fc.jsonValue(), (key, value) => {
      const d = { ...base, [key]: value };
      const message = toInbound({ t: "C2C_MESSAGE_CREATE", d }, () => null);
      assert.ok(!message || (message.user && Number.isFinite(message.sentAt)));
      assert.notEqual(toTap({ t: "INTERACTION_CREATE", d })?.tap.user, "");
    }),
    { seed: 1, numRuns: 500 },
  );
});
