import assert from "node:assert/strict";
import { connectedChat, standInChat } from "../support/feishu_chat.ts";
import { eventually } from "../support/processes.ts";
import { APP } from "../support/feishu_server.ts";

Deno.test("a message that Feishu refuses is not silently dropped", async (t) => {
  await using chat = await connectedChat();
  const { cm, feishu } = chat;
  const id = await chat.start();

  await t.step("a message that is too long is split", async () => {
    const answer = '"\\'.repeat(5000) + "END";
    await cm.ok("say", id, `say ${JSON.stringify(answer)}`, "--wait");
    await chat.ask("/reply", /END$/);
    const parts = feishu.sent.map(({ text }) => text).filter((text) => /^["\\]/.test(text));
    assert.ok(parts.length > 1);
    assert.equal(parts.join(""), answer);
  });

  await t.step("a card that is too rich comes as text, and so does its outcome", async () => {
    feishu.intercept = ({ body }) => body.msg_type === "interactive" ? 230099 : undefined;
    const { type, text } = await chat.card("run touch plain");
    assert.equal(type, "post");
    assert.match(text, /│ touch plain\n\nAllow: \/allow /);
    await cm.ok("allow", /\/allow (\S+)/.exec(text)[1]);
    await feishu.next(/Handled by tester \(cli\): allowed/);
  });

  await t.step("a card that the content filter stops is replaced by a note", async () => {
    feishu.intercept = ({ body }) => body.content?.includes("filtered") ? 230022 : undefined;
    const note = await chat.ask("run touch filtered", /is waiting, but its card could not be sent \(.*230022/);
    await chat.ask(`/deny ${/cm_\S+/.exec(note)}`, /denied\.$/);
  });

  await t.step("an approval and a result that cannot be sent yet are held, even across a restart", async () => {
    await cm.ok("wait", id, "--for", "idle");
    await chat.settle();
    feishu.intercept = ({ body }) => body.receive_id ? 99991400 : undefined;
    const before = feishu.sent.length;
    await cm.ok("say", id, "run touch gone");
    // A card that is on its way when its request is answered is still sent, and then marked as handled.
    await eventually(async () => /limiting the rate/.test((await chat.report()).problem?.fix), "the card was refused");
    await cm.ok("deny", (await cm.requests(id))[0].id);
    await cm.ok("say", id, "run touch held");
    await cm.requests(id);
    assert.match((await chat.report()).problem.fix, /limiting the rate/);
    await cm.ok("restart-daemon");
    feishu.intercept = () => undefined;
    await feishu.next(/touch held/);
    assert.deepEqual(feishu.sent.slice(before).map(({ text }) => /turn is done|touch \w+/.exec(text)[0]), [
      "turn is done",
      "touch held",
    ]);
  });

  await t.step("a raw answer that is held is never on the disk, and a restart says that it is gone", async () => {
    const token = `ghp_${"aB3".repeat(12)}`;
    await cm.ok("abort", id);
    await cm.ok("say", id, `say ${JSON.stringify(token)}`, "--wait");
    await chat.settle();
    const refused = Promise.withResolvers();
    feishu.intercept = ({ body }) => body.content?.includes(token) ? (refused.resolve(), 99991400) : undefined;
    await chat.send(`/reply ${id} raw`);
    await refused.promise;
    assert.doesNotMatch(cm.read(`${cm.home}/bots/feishu.json`), /ghp_/);
    await cm.ok("restart-daemon");
    await feishu.next(/those are not stored/);
    feishu.intercept = () => undefined;
  });

  await t.step("a revoked token is replaced", async () => {
    feishu.token = "t-second";
    await chat.ask("/list", /^▶/);
    assert.equal((await chat.report()).problem, null);
  });
});

Deno.test("the long connection", async (t) => {
  await using chat = standInChat();
  const { cm, feishu } = chat;
  feishu.pingSeconds = 1;

  await t.step("bots names what is missing or wrong, and how to fix it", async () => {
    assert.match(await cm.ok("bots"), /feishu +off[^]*No bot is on/);
    await chat.configure({ appSecret: "", allowedUsers: [] });
    Deno.chmodSync(`${cm.home}/config.json`, 0o644);
    const { code, stdout } = await cm.run("bots");
    assert.equal(code, 1);
    assert.match(stdout, /Missing from the config: bots\.feishu\.appSecret[^]*everyone is refused[^]*chmod 600/);
    await chat.configure({}, { bots: { enabled: false } });
    assert.match((await cm.run("bots")).stdout, /Set "bots\.enabled" to true/);
    assert.equal((await chat.configure({ appId: "cli_short" })).problem.code, "app-id");
    assert.deepEqual(feishu.calls, []);
    const { state, problem } = await chat.configure({ appSecret: "a-wrong-secret" });
    assert.deepEqual([state, problem.code], ["failed", "514"]);
    assert.match((await cm.run("bots")).stdout, /514: .*\n.*→ Copy App ID and App Secret/);
  });

  await t.step("an empty allowlist refuses everyone, and /whoami gives the lines to paste", async () => {
    assert.equal((await chat.configure({ allowedUsers: [] })).state, "connected");
    await chat.ask("/list", /not on this bot's allowlist/);
    const [, ...lines] = (await chat.ask("/whoami", /bots\.feishu/)).split("\n");
    const pasted = JSON.parse(`{${lines.join("")}}`);
    assert.deepEqual(pasted, { allowedUsers: ["ou_owner"], subscribers: ["oc_direct"] });
    await chat.configure(pasted);
    await chat.ask("/list", /No sessions/);
    assert.equal(feishu.connections, 1, "the allowlist changes without a new connection");
    assert.match(await cm.ok("bots"), /✓ +feishu +connected/);
  });

  await t.step("a stranger cannot spend the month's API calls", async () => {
    const before = feishu.sent.length;
    for (let n = 0; n < 30; n++) await chat.send("hello", { user: "ou_stranger" });
    await chat.settle();
    assert.equal(feishu.sent.length - before, 5 + 1);
  });

  await t.step("an idle bot makes no API call, nor does bots", async () => {
    const { calls: { length }, pings } = feishu;
    await chat.report();
    await feishu.until(() => feishu.pings > pings + 2);
    assert.equal(feishu.calls.length, length);
  });

  await t.step("a silently dead connection is restored while Feishu is busy, and bots shows its state", async () => {
    const { calls: { length }, connections } = feishu;
    feishu.mute = true;
    feishu.intercept = () => 1;
    await feishu.until(() => feishu.calls.length > length);
    assert.equal((await chat.report()).state, "connecting");
    assert.equal((await cm.run("bots")).code, 1);
    feishu.mute = false;
    feishu.intercept = () => undefined;
    await feishu.until(() => feishu.connections > connections);
    await chat.ask("/list", /No sessions/);
    assert.equal((await chat.report()).state, "connected");
  });

  await t.step("an event that comes as the connection opens is received", async () => {
    for (let n = 0; n < 8; n++) {
      const { connections } = feishu;
      const changed = chat.configure({ secret: `changed ${n}` });
      await feishu.until(() => feishu.connections > connections);
      await Promise.all([chat.settle(), changed]);
    }
  });

  await t.step("the log has every hop, and neither it nor the screen has a secret", async () => {
    assert.match(chat.log, /feishu: in oc_direct ou_owner: om_in\d+: \/list\n.* feishu: out oc_direct: text\n/);
    const secrets = { secret: "s-verify", token: "s-path", encryptKey: "s-encrypt" };
    const dingtalk = { outgoingUrl: "https://example.invalid/send?access_token=s-robot" };
    await chat.configure(secrets, { bots: { dingtalk, transcriber: { apiKey: "s-voice" } } });
    const shown = [await cm.ok("config"), await cm.ok("config", "--json"), (await cm.run("bots")).stdout];
    cm.configure({ bots: { dingtalk: { outgoingUrl: "no address?access_token=s-robot" } } });
    shown.push((await cm.run("config")).stderr, chat.log);
    assert.match(shown.at(-2), /outgoingUrl" must be/);
    const any = new RegExp(`${APP.appSecret}|a-wrong-secret|t-first|the-ticket|s-(verify|path|encrypt|robot|voice)`);
    for (const text of shown) assert.doesNotMatch(text, any);
  });

  await t.step("an agent can neither read nor change the config unasked", async () => {
    await chat.configure();
    const verdictOn = async (command) =>
      (await cm.json("policy", "check", "--", command, { cwd: cm.userHome })).verdict;
    assert.equal(await verdictOn("cat .codemonkey/config.json"), "danger");
    assert.equal(await verdictOn("echo {} > .codemonkey/config.json"), "danger");
    assert.equal(await verdictOn("rm .codemonkey/bots/feishu.json"), "danger");
  });
});
