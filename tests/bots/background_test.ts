// What a chat is told about work that was not started there: jobs, child sessions and runs.
import assert from "node:assert/strict";
import { call, withMcpAgent } from "../mcp/fixture.ts";
import { until } from "../monitor/fixture.ts";
import { nextOf } from "../run/fixture.ts";
import { connectedChat, FeishuChat } from "../support/feishu_chat.ts";
import { killHard } from "../support/processes.ts";
import { stallOverview } from "../support/stalled_overview.ts";
import { installProgram } from "../support/stand_in.ts";

Deno.test("a chatty monitor does not flood a chat, and every turn is reported", async (t) => {
  await using chat = await connectedChat();
  const { cm, feishu } = chat;
  const id = await chat.start();
  await using events = cm.follow("logs", id, "--follow", "--json");
  const pushes = () => feishu.sent.filter(({ text }) => text.includes("turn is done")).length;
  let lines = "";
  const wake = async (times) => {
    for (let left = times; left; left--) {
      cm.write("log", lines += "line\n");
      await nextOf(events, "turn.finished");
    }
  };
  const follow = 'n=0; while :; do [ "$(wc -l <log)" -gt $n ] && echo $((n += 1)); sleep 0.05; done';
  cm.write("log", "");
  await cm.ok("monitor", id, "--label", "noisy", "--", follow);

  await t.step("three turns are pushed, and the next wait", async () => {
    await wake(5);
    await chat.ask("/status", /jobs: 1\n {2}mon_1 · running · \w+ · \[noisy\]/);
    assert.match((await feishu.next(/turn is done/)).text, /was notified by mon_1/);
    assert.equal(pushes(), 3);
  });

  await t.step("once due, the waiting turns are sent as one push, even by the next daemon", async () => {
    const file = `${cm.home}/bots/feishu.json`;
    await chat.settle();
    await killHard(cm.daemonPid);
    const state = JSON.parse(cm.read(file));
    state.cursors[id].woken.at -= 5 * 60_000;
    cm.write(file, JSON.stringify(state));
    await cm.ok("list");
    await feishu.next(/Turns completed: 2/);
    assert.equal(pushes(), 4);
  });

  await t.step("/jobs stops it, and the last turn is pushed at once", async () => {
    await wake(1);
    await chat.ask("/jobs stop", /Usage: \/jobs/);
    await chat.ask("/jobs stop mon_9", /no job "mon_9"/);
    await chat.ask("/jobs stop mon_1", /^mon_1 · stopped/);
    await feishu.next(/Turns completed: 2/);
    await chat.ask("/任务", /^mon_1 · stopped/);
    assert.equal(pushes(), 5);
  });
});

Deno.test("a child's request reaches the chat that drives its parent", async () => {
  await using chat = new FeishuChat(withMcpAgent());
  const { feishu } = chat;
  await chat.configure({}, { agents: { fake: { command: "mcp-agent" } } });
  const parent = await chat.start("fake --approve-all");
  const prompt = call("Background", { command: "rm -rf build" });
  const card = await chat.card(call("SessionStart", { agent: "fake", prompt }));
  assert.match(card.text, new RegExp(`DANGER[^]*parent: ${parent}[^]*│ rm -rf build`));
  await chat.ask(`/use ${parent}`, /│ rm -rf build/, { chat: "oc_other" });
  await chat.ask(`/perms ${parent}`, /│ rm -rf build/);
  const [child] = card.buttons.deny.request.split(":");
  await chat.ask(`/status ${child}`, new RegExp(`parent: ${parent}`));
  await chat.tap(card, "deny");
  await feishu.next(new RegExp(`was notified by ${child}`), "oc_direct");
});

Deno.test("subscribers are notified of each run's outcome", async (t) => {
  await using chat = await connectedChat({ subscribers: ["oc_direct"] });
  const { cm, feishu } = chat;

  await t.step("a tap answers exec --hold", async () => {
    const run = cm.ok("exec", "opencode", "--hold", "write held.txt");
    await chat.tap(await feishu.next(/wants to edit/), "allow");
    assert.match(await run, /wrote held\.txt/);
    await feishu.next(/^✓ [^]*Files: held\.txt/);
  });

  await t.step("a queued run whose request was refused is not reported as done", async () => {
    await cm.ok("queue", "add", "opencode", "run make deploy");
    await feishu.next(/^! .*\n│ Nobody was there to answer, so this was refused: make deploy/);
  });

  await t.step("a run that starts and ends between two overviews is reported", async () => {
    {
      using _ = await stallOverview(cm);
      await cm.ok("exec", "opencode", "--name", "brief", "hello");
    }
    await feishu.next(/^✓ .*brief/);
  });

  await t.step("a queued run whose agent cannot start is reported as failed", async () => {
    installProgram(cm, "qwen", "echo out of order >&2; exit 1");
    const { id } = JSON.parse(await cm.ok("queue", "add", "qwen", "--json", "hello"));
    await feishu.next(new RegExp(`^× qwen ${id} has failed:\n│ .*out of order`));
  });

  await t.step("a stall is in /status, and in the push when it ends a run", async () => {
    const { id } = await cm.json("start", "opencode", "--mode", "native", "--idle-timeout", "1", "--prompt", "hang");
    await using events = cm.follow("logs", id, "--follow", "--json");
    await nextOf(events, "session.stalled");
    await chat.ask(`/status ${id}`, /stalled: no activity/);
    assert.equal((await cm.run("exec", "opencode", "--idle-timeout", "1", "hang")).code, 4);
    await feishu.next(/^× .*\n│ Stopped opencode: no activity/);
  });

  await t.step("a timeout while a run waits for a job is reported too", async () => {
    const run = cm.run("exec", "opencode", "--name", "waits", "--hold", "--timeout", "6", "run make");
    const card = await feishu.next(/waits .* wants/);
    await cm.ok("background", "waits", "--", until("never"));
    await chat.tap(card, "allow");
    assert.equal((await run).code, 4);
    await feishu.next(/waits .* has failed:\n│ Stopped opencode: not finished after 6 s/);
  });
});
