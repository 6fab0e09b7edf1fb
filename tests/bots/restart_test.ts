import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { STAND_INS, withBot } from "../support/bot_sandbox.ts";
import { connectedChat } from "../support/feishu_chat.ts";
import { eventually } from "../support/processes.ts";
import { realServices } from "../support/simulation/mod.ts";
import { installProgram } from "../support/stand_in.ts";

/** A daemon that did not wait for the platform's answer would be gone by then. */
const SLOW_ANSWER_MS = 300;

Deno.test("a bot outlives its daemon", async (t) => {
  using _ = realServices();
  await using chat = await connectedChat();
  const { cm, feishu } = chat;
  const id = await chat.start();
  const restart = async (meanwhile = () => {}) => {
    const { connections } = feishu;
    Deno.kill(cm.daemonPid, "SIGKILL");
    await meanwhile();
    await cm.ok("list");
    await feishu.until(() => feishu.connections > connections);
  };
  const count = (pattern) => feishu.sent.filter(({ text }) => pattern.test(text)).length;

  await t.step("the selection stays, and a message that is delivered again does not run twice", async () => {
    const message = feishu.message("say once");
    await feishu.deliver(message);
    await feishu.deliver(message);
    await feishu.next(/turn is done/);
    await chat.settle();
    await restart();
    await feishu.deliver(message);
    await chat.ask("say after", /turn is done/);
    assert.deepEqual(await chat.prompts(id), ["say once", "say after"]);
    assert.equal(count(/turn is done/), 2);
    assert.equal(Deno.statSync(`${cm.home}/bots/feishu.json`).mode & 0o777, 0o600);
  });

  await t.step("messages that are hours late run only after /ok, and a late /ok confirms nothing", async () => {
    const late = { ageMs: 6 * 3600_000 };
    await chat.ask("say second", /arrived 5h late, so it has not run:\n│ say second/, { ageMs: 5 * 3600_000 });
    await chat.ask("say first", /run all 2 held messages/, late);
    await chat.ask("/ok", /confirms nothing/, late);
    await chat.ask("/list", /^▶/, late);
    assert.equal((await chat.prompts(id)).length, 2);
    await chat.ask("/y", /turn is done/);
    await feishu.next(/turn is done/);
    await chat.ask("/ok", /nothing to confirm/);
    assert.deepEqual((await chat.prompts(id)).slice(2), ["say first", "say second"]);

    await chat.ask("/use nothing", /Send \/ok to run it/, late);
    await chat.ask("say behind it", /run all 2/, { ageMs: 3600_000 });
    await chat.ask("/ok", /command before it failed, so this message has not run:\n│ say behind it/);
    assert.equal((await chat.prompts(id)).length, 4);
  });

  await t.step("what was answered and asked while no bot ran is shown once", async () => {
    const first = await chat.card("run touch first\nrun touch second");
    await chat.settle();
    const { request } = first.buttons.allow;
    const config = cm.read(`${cm.home}/config.json`);
    await restart(async () => {
      cm.configure({});
      await cm.ok("allow", request);
      await cm.requests(id);
      Deno.kill(cm.daemonPid, "SIGKILL");
      cm.configure(config);
    });
    const second = await feishu.next(/touch second/);
    await feishu.until(() => first.text.startsWith("Handled by tester (cli): allowed"));
    await chat.settle();
    await restart();
    await chat.tap(second, "allow");
    assert.match((await feishu.next(/turn is done/)).text, /Tools: 2 command/);
    assert.deepEqual([count(/touch first/), count(/touch second/), count(/Tools: 2/)], [1, 1, 1]);
  });

  await t.step("a card that Feishu took just before the daemon died is not sent twice", async () => {
    const returned = Promise.withResolvers();
    feishu.intercept = ({ body }) => body.msg_type === "interactive" ? returned.promise : undefined;
    const card = await chat.card("run touch third");
    await restart(() => returned.resolve());
    await chat.settle();
    await cm.ok("deny", card.buttons.deny.request);
    await feishu.until(() => card.text.startsWith("Handled by"));
    assert.equal(count(/│ touch third/), 1);
  });

  await t.step("a message that was being handled is not silently lost", async () => {
    installProgram(cm, "qwen", "exec cat >/dev/null");
    await chat.send(`/new qwen ${cm.project} --mode native`);
    await chat.send("waiting behind it");
    await restart();
    await feishu.next(/daemon stopped while it handled your message "waiting behind it"/);
  });

  await t.step("a host that died while no daemon ran is reported", async () => {
    const { hostPid } = await cm.json("status", id);
    await restart(() => Deno.kill(hostPid, "SIGKILL"));
    await feishu.next(new RegExp(`${id} has failed:\n│ Its host died`));
  });
});

Deno.test("a message that is being sent when the daemon is restarted counts as delivered", async () => {
  await using server = await STAND_INS.slack.start();
  await using cm = await withBot("slack", server);
  server.intercept = async (call) => {
    if (!call.path.endsWith("chat.postMessage")) return undefined;
    const answer = await server.answer(call);
    server.changed();
    await eventually(() => cm.read(`${cm.home}/daemon.log`).includes("Stopping"), "the daemon was stopping");
    await sleep(SLOW_ANSWER_MS);
    return answer;
  };
  await server.say("/more");
  await server.next(/no more/);
  await cm.restart();
  await server.say("/whoami");
  await server.next(new RegExp(server.userId("staff1")));
  assert.deepEqual(server.delivered.slice(1, -1), []);
});
