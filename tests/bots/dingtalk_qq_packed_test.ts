// DingTalk and QQ from end to end: the packed file, a stand-in for the platform, and an agent that really writes files.
import assert from "node:assert/strict";
import { join } from "node:path";
import { hasButtons, TURN_DONE, withBot } from "../support/bot_sandbox.ts";
import { DingTalk, ROBOT_SECRET } from "../support/dingtalk_stand_in.ts";
import { freePort } from "../support/free_port.ts";
import { eventually } from "../support/processes.ts";
import { Qq } from "../support/qq_stand_in.ts";
import { ROOT } from "../support/sandbox.ts";

const TOKEN = "path-hush";
const PNG = Deno.readFileSync(join(ROOT, "docs/console.png"));

async function setUp(name, server, settings = {}) {
  const port = freePort();
  return Object.assign(await withBot(name, server, settings, { port }), {
    webhook: `http://127.0.0.1:${port}/${name}`,
  });
}

for (const [name, StandIn] of [["dingtalk", DingTalk], ["qq", Qq]]) {
  Deno.test(`${name}: a session is driven from a chat`, async (t) => {
    await using server = await StandIn.start();
    await using cm = await setUp(name, server);
    await server.online();
    const [me, stranger] = [{ group: "G1" }, { group: "G1", user: "other" }];
    let id, first;
    const said = async () => (await cm.events(id, "message.user")).length;

    await t.step("/whoami gives a stranger the lines to paste", async () => {
      await server.say("/whoami", stranger);
      await server.next(/"allowedUsers": \["other"\],\n"subscribers": \["group:G1"\]/);
    });

    await t.step("/new, a message, a tap, the file, and the end of the turn", async () => {
      await server.say(`/new fake ${cm.project} --ask`, me);
      [id] = /cm_\w{12}/.exec((await server.next(/cm_\w{12}/)).text);
      first = server.message(cm.writes("a.txt"), me);
      await server.push(first);
      assert.match((await server.next(/\/allow cm_/)).text, /│ .*a\.txt[^]*│ \+done/);
      const { buttons: [allow, , deny] } = await server.next(hasButtons);

      for (let count = 0; count < 7; count++) await server.tap(allow, stranger);
      await server.next(/not on this bot's allowlist/);
      assert.deepEqual([(await cm.json("perms")).length, cm.exists("a.txt")], [1, false]);

      await server.tap(allow, me);
      await server.tap(deny, me);
      await server.next(/already handled/);
      assert.match((await server.next(TURN_DONE)).text, /a\.txt/);
      assert.equal(cm.read("a.txt"), "done");
      assert.ok(server.delivered.filter(({ text }) => /allowlist/.test(text)).length <= 5);
      assert.deepEqual((await cm.events(id, "permission.resolved")).map(({ decision }) => decision), [
        "allow",
      ]);
    });

    await t.step("an image reaches the agent, and a transcript does after /ok", async () => {
      await server.say(server.picture(PNG, "look"), me);
      await server.next(TURN_DONE);
      await server.say("/reply", me);
      await server.next(/look image\/png/);
      await server.say(server.lasting(61), me);
      await server.next(/over 60 s/);
      await server.say(server.recording("spoken words"), me);
      await server.next(/I heard:\n│ spoken words/);
      assert.equal(await said(), 2);
      await server.say("/ok", me);
      await server.next(TURN_DONE);
      assert.equal(await said(), 3);
    });

    await t.step("after a restart, a message that comes again or hours late does not run", async () => {
      await cm.restart();
      await server.push(first);
      await server.say("from this morning", { ...me, createAt: Date.now() - 3 * 3600_000 });
      await server.next(/late, so it has not run/);
      assert.equal(await said(), 3);
    });

    await t.step("an approval and a result arrive after the reply window and a restart", async () => {
      server.endReplyWindows();
      await cm.restart();
      await cm.ok("say", id, cm.writes("b.txt"));
      const { way, chat } = await server.next(hasButtons);
      assert.deepEqual([chat, way], ["group:G1", "api"]);
      await cm.ok("allow", (await cm.json("perms"))[0].id);
      await server.next(/Handled by/);
      assert.equal((await server.next(TURN_DONE)).way, "api");
    });

    await t.step("what the platform finds too long arrives whole, in parts", async () => {
      const lines = Array.from({ length: 150 }, (_, index) => `line ${index};`).join("\n");
      await cm.ok("say", id, lines, "--wait");
      await server.next(TURN_DONE);
      server.maxBytes = 600;
      const from = server.delivered.length;
      await server.say("/reply", me);
      await server.next(/line 149;/);
      const parts = server.delivered.slice(from).map(({ text }) => text);
      assert.ok(parts.length > 2 && parts.join("").includes(lines));
      server.maxBytes = Infinity;
    });

    await t.step("a tap after the session has ended decides nothing", async () => {
      await server.say(cm.writes("c.txt"), me);
      const { buttons: [allow] } = await server.next(hasButtons);
      await cm.ok("kill", id);
      await server.next(/expired/);
      const from = server.delivered.length;
      await server.tap(allow, me);
      assert.match((await server.until(() => server.delivered[from])).text, /cancelled|ended/i);
      assert.ok(!cm.exists("c.txt"));
    });

    await t.step("no secret, token or ticket was written to disk", () => cm.assertNoLeak());
  });

  Deno.test(`${name}: an idle bot calls nothing, and a dead connection is reported and restored`, async () => {
    await using server = await StandIn.start();
    server.heartbeatMs = 200;
    await using cm = await setUp(name, server);
    await server.online();
    const [dead, calls] = [server.socket, server.calls.length];
    assert.equal((await cm.report()).state, "connected");
    dead.silent = server.down = true;
    await server.until(() => dead.readyState === dead.CLOSED);
    assert.ok(server.calls.slice(calls).every(({ path }) => path.includes("gateway")));
    const { code, stdout } = await cm.run("bots");
    assert.deepEqual([code, /not connected, trying/.test(stdout)], [1, true], stdout);

    const missed = name === "qq" && server.say("/list");
    server.down = false;
    await server.online(2);
    if (!missed) await server.say("/list");
    await server.next(/No sessions/);
    assert.match(await cm.ok("bots"), new RegExp(`✓ +${name} +connected`));
    cm.assertNoLeak();
  });

  Deno.test(`${name}: each of a webhook's three checks can refuse a request by itself`, async () => {
    await using server = await StandIn.start();
    await using cm = await setUp(name, server, { mode: "webhook", token: TOKEN });
    const post = async (text, { token = TOKEN, from, unsigned, ...signing } = {}) => {
      const { headers, body } = await server.signed(server.message(text, from), signing);
      const response = await fetch(`${cm.webhook}?token=${token}`, {
        method: "POST",
        body,
        ...!unsigned && { headers },
      });
      await response.body?.cancel();
      return response.status;
    };
    const start = `/new fake ${cm.project}`;
    const faults = [{ token: "" }, { token: "x" }, { unsigned: true }, { secret: "x" }, { at: Date.now() - 600_000 }];
    for (const fault of faults) assert.equal(await post(start, fault), 401, JSON.stringify(fault));
    assert.deepEqual(server.calls, []);
    assert.equal(await post(start, { from: { user: "other" } }), 200);
    await server.next(/not on this bot's allowlist/);
    assert.deepEqual(await cm.json("list"), []);

    assert.equal(await post(start), 200);
    await server.next(/cm_\w{12}/);
    assert.deepEqual([(await cm.json("list")).length, (await cm.report()).problem], [1, null]);
    cm.assertNoLeak();
  });
}

Deno.test("qq: a disallowed push waits for the chat's next message, and can be approved by typing", async () => {
  await using server = await Qq.start();
  Object.assign(server.allows, { proactive: false, buttons: false });
  await using cm = await setUp("qq", server, { subscribers: ["user:staff1"] });
  await server.online();
  const { id } = await cm.json("start", "fake", "--ask");
  await cm.ok("say", id, cm.writes("a.txt"));
  const held = /waiting to be sent: 1\n.*40034105.*\n.*allow proactive messages/;
  await eventually(async () => held.test((await cm.run("bots")).stdout), "the bot had reported the refusal");
  server.say("/status");
  server.say(/\/allow cm_\S+/.exec((await server.next(/\/allow cm_/)).text)[0]);
  await server.next(TURN_DONE);
  assert.equal(cm.read("a.txt"), "done");
});

Deno.test("dingtalk: a custom robot alone gets the pushes", async () => {
  await using server = await DingTalk.start();
  const robot = { appId: "", appSecret: "", outgoingUrl: server.outgoingUrl, secret: ROBOT_SECRET };
  await using cm = await setUp("dingtalk", server, { ...robot, subscribers: ["robot"] });
  const { id } = await cm.json("start", "fake");
  await cm.ok("say", id, "hello");
  assert.equal((await server.next(TURN_DONE)).way, "robot");
  assert.equal(server.calls.length, 1);
  cm.assertNoLeak();
});
