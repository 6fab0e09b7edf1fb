import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { withModel } from "../agent/fixture.ts";
import { descendantsOf, parentOf } from "../support/processes.ts";
import { medians, pssMegabytes, SETTLE_MS, sum } from "./measure.ts";

const SESSIONS = 5;
const KINDS = [["--auto"], ["--approve-all", "--sandbox", "worktree"]];

function added(work: string, confined: number, plain: number, limit: number, unit: string) {
  return {
    work,
    ours: `${confined.toFixed(1)} ${unit}`,
    beside: `\`--approve-all\`: ${plain.toFixed(1)} ${unit}`,
    result: `+${(confined - plain).toFixed(1)} ${unit}`,
    target: `≤ +${limit} ${unit}`,
    met: confined - plain <= limit,
  };
}

export async function* confinement() {
  await using cm = await withModel();
  const turn = async ({ id }) => assert.match(await cm.ok("say", id, "@@run ls", "--wait"), /README/);
  async function timeCommand(session) {
    await turn(session);
    const [started, finished] = await cm.logs(session.id, "--type", "tool", "--tail", 2);
    return Date.parse(finished.ts) - Date.parse(started.ts);
  }
  // The first session fills the compile cache, which only ever happens once.
  const first = await cm.json("start", "builtin", "--auto");
  await turn(first).then(() => cm.ok("kill", first.id));
  const groups = KINDS.map(() => []);
  for (let n = 0; n < SESSIONS; n++) {
    for (const [index, flags] of KINDS.entries()) {
      groups[index].push(await cm.json("start", "builtin", ...flags));
      await turn(groups[index].at(-1));
    }
  }
  await sleep(SETTLE_MS);
  const memoryOf = ({ hostPid }) => sum([parentOf(hostPid), ...descendantsOf(parentOf(hostPid))].map(pssMegabytes));
  const memory = groups.map((sessions) => sum(sessions.map(memoryOf)) / SESSIONS);
  const times = await medians(41, ...groups.map(([session]) => () => timeCommand(session)));
  yield added("`ls` under `--auto`, from the tool call to its result", ...times, 30, "ms");
  yield added("memory of an idle session under `--auto`, with its agent", ...memory, 10, "MB");
}
