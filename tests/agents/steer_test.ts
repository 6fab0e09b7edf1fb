// Messages that reach a real agent during its turn, and plans that wait for a person.
import assert from "node:assert/strict";
import { eventually } from "../support/processes.ts";
import { withRealAgents } from "../support/real_agents.ts";
import { jsonLines } from "../support/sandbox.ts";

for (
  const [agent, status] of [["claude", "steered"], ["codex", "steered"], ["opencode", "steered"], [
    "qwen",
    "interrupted",
  ]]
) {
  Deno.test(`say --now reaches ${agent} while its command runs`, async () => {
    await using cm = await withRealAgents();
    const command = "touch began; until test -e go; do sleep 0.1; done";
    const { id } = await cm.json("start", agent, `@@run ${command}`, "--mode", "native", "--approve-all");
    await eventually(async () => {
      if ((await cm.json("perms")).length) await cm.ok("allow", id);
      return cm.exists("began");
    }, "the command had begun");
    assert.equal((await cm.json("say", id, "@@say turned around", "--now")).status, status);
    cm.write("go", "");
    await cm.ok("wait", id);
    const events = jsonLines(await cm.ok("logs", id, "--json", "--type", "message.assistant.done,turn.finished"));
    assert.ok(events.some(({ text }) => text?.includes("turned around")), JSON.stringify(events));
    assert.deepEqual(
      events.flatMap((event) => event.status ?? []),
      status === "steered" ? ["completed"] : ["aborted", "completed"],
    );
  });
}

for (const [agent, tool] of [["claude", "ExitPlanMode"], ["qwen", "exit_plan_mode"]]) {
  Deno.test(`a plan of ${agent} waits for a person even with --approve-all, and is shown a step to a line`, async () => {
    await using cm = await withRealAgents();
    const { id } = await cm.json("start", agent, "--mode", "native", "--approve-all");
    await cm.ok("set-mode", id, "plan");
    const plan = "1. Read\n2. Write";
    const call = `@@tool ${tool} ${JSON.stringify({ plan })}`;
    // Claude Code presents the plan that is in a file, and its refusal of a call without one names that file.
    if (agent === "claude") cm.write(/\/\S+\.md/.exec(await cm.ok("say", id, call, "--wait"))[0], plan);
    await cm.ok("say", id, call);
    await cm.ok("wait", id, "--for", "approval", "--timeout", 60);
    assert.match(await cm.ok("perms"), /wants to start on its plan\n.*for a person[^]*│ 1\. Read\n {2}│ 2\. Write\n/);
    await cm.ok("allow", id);
    await cm.ok("wait", id);
  });
}
