// What hosting costs a real agent. These run in a namespace that has only the loopback interface: see `isolated.ts`.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { descendantsOf, parentOf } from "../support/processes.ts";
import { AS_INSTALLED, withRealAgents } from "../support/real_agents.ts";
import { BINARY } from "../support/sandbox.ts";
import { compared, medians, mustRun, pssMegabytes, SETTLE_MS, sum, timed } from "./measure.ts";

/** How each agent runs one prompt by itself without asking, and the most that hosting may add to 20 commands. */
const AGENTS = {
  claude: { alone: ["claude", "-p", "--allowedTools=Bash"], limit: 1.35 },
  codex: { alone: ["codex", "exec", "--dangerously-bypass-approvals-and-sandbox"], limit: 1.35 },
  opencode: { alone: ["opencode", "run"], limit: 1.15 },
  qwen: { alone: ["qwen", "--yolo", "-p"] },
  gemini: { alone: ["gemini", "--yolo", "--skip-trust", "-p"] },
};
const ROUNDS = 7;
const COMMANDS = 20;
const IDLE_SESSIONS = 10;

/** Each command lists another file, because agents stop a model that repeats itself. */
const fileOf = (index) => `file${index + 1}.txt`;

export async function* turns(only = Deno.env.get("AGENTS")?.split(",") ?? Object.keys(AGENTS)) {
  await using cm = await withRealAgents({ env: AS_INSTALLED });
  for (let index = 0; index < COMMANDS; index++) cm.write(fileOf(index), "");
  await cm.git("add", ".").then(() => cm.git("commit", "-qm", "Add files"));
  for (const agent of only) {
    const { alone, limit } = AGENTS[agent];
    for (const count of [COMMANDS, 1]) {
      const prompt = `@@steps ${Array.from({ length: count }, (_, index) => `ls ${fileOf(index)}`).join(" ;; ")}`;
      const time = (command) => () =>
        timed(async () =>
          assert.match(await mustRun(cm, [...command, prompt]), RegExp(`DONE[^]*${fileOf(count - 1)}`))
        );
      const [ours, theirs] = await medians(ROUNDS, time([BINARY, "exec", agent, "--approve-all"]), time(alone));
      const work = `\`exec ${agent}\`, a turn of ${count === 1 ? "one command" : `${count} commands`}`;
      yield compared(work, ours, "alone", theirs, count === 1 ? undefined : limit);
    }
  }
}

export async function* memory() {
  await using cm = await withRealAgents({ env: AS_INSTALLED });
  async function start() {
    const session = await cm.json("start", "claude", "--approve-all");
    assert.match(await cm.ok("say", session.id, "@@run ls", "--wait"), /README/);
    return session;
  }
  // The first session fills the compile cache, which only ever happens once.
  await cm.ok("kill", (await start()).id);
  const pids = [];
  for (let n = 0; n < IDLE_SESSIONS; n++) {
    const { hostPid, pid } = await start();
    pids.push(parentOf(hostPid), ...descendantsOf(parentOf(hostPid)).filter((other) => other !== pid));
  }
  await sleep(SETTLE_MS);
  const each = sum(pids.map(pssMegabytes)) / IDLE_SESSIONS;
  yield {
    work: `our processes, for each of ${IDLE_SESSIONS} idle claude sessions`,
    ours: `${each.toFixed(1)} MB PSS`,
    target: "≤ 30 MB",
    met: each <= 30,
  };
}
