// Kills a process in the middle of `undo`, `sync` and `merge`. The next call must find all of the change, or none.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { withModel } from "../agent/fixture.ts";
import { realServices } from "../support/simulation/mod.ts";
import { diceFor } from "./dice.ts";
import { processesOf, signal } from "./strike.ts";

const ROUNDS = 3;
const FILES = 40;
/** About as many processes as the shortest of the operations starts. */
const MOST_SPARED = 25;
let hits = 0;

/** Runs a command, and kills some of the processes that work for it once a random number of them have started. */
async function struck(cm, dice, ...args) {
  const seen = new Set(processesOf(cm).map(({ pid }) => pid));
  const [due, target] = [seen.size + 2 + dice.below(MOST_SPARED), dice.pick(["git", "landing", "both", "daemon"])];
  let isOver = false;
  const running = cm.run(...args).finally(() => isOver = true);
  for (; !isOver; await sleep(1)) {
    const all = processesOf(cm);
    for (const { pid } of all) seen.add(pid);
    if (seen.size < due) continue;
    const victims = all.filter(({ role, args }) =>
      role === target || (target === "both" && role === "git") ||
      (args.includes("__land") && ["landing", "both"].includes(target))
    );
    if (victims.filter(({ pid }) => signal(cm, pid, "SIGKILL")).length) {
      hits++;
      break;
    }
  }
  return (await running).code === 0;
}

Deno.test({ name: "undo, sync and merge survive a kill at any point", ignore: Deno.build.os !== "linux" }, async () => {
  using _ = realServices();
  await using cm = await withModel();
  const dice = diceFor(19, "landing");
  const script = cm.write(`${cm.root}/write.sh`, `for n in $(seq ${FILES}); do echo $1 >"file$n"; done`);
  const contents = (dir) => new Set(Array.from({ length: FILES }, (_, n) => cm.read(`${dir}/file${n + 1}`).trim()));
  const { id, dir } = await cm.json("start", "builtin", "--sandbox", "worktree", "--approve-all");
  for (let round = 1; round <= ROUNDS; round++) {
    for (const text of [`good${round}`, "bad"]) await cm.ok("say", id, `@@run sh ${script} ${text}`, "--wait");
    const undo = ["undo", id, "--to", 2 * round];
    if (!await struck(cm, dice, ...undo)) await cm.ok(...undo);
    assert.deepEqual(contents(dir), new Set([`good${round}`]));

    cm.write(`mine${round}`, "mine\n");
    await cm.git("add", ".");
    await cm.git("commit", "-qm", `Mine ${round}`);
    if (!await struck(cm, dice, "sync", id)) await cm.ok("sync", id);
    assert.equal(cm.read(`${dir}/mine${round}`), "mine\n");

    const merge = ["merge", id, "-m", `Round ${round}`];
    if (!await struck(cm, dice, ...merge)) await cm.ok(...merge);
    assert.deepEqual(contents(cm.project), new Set([`good${round}`]));
    assert.equal(await cm.git("status", "--porcelain"), "");
  }
  assert.ok(hits >= ROUNDS, `only ${hits} faults hit a process`);
  assert.equal((await cm.events(id, "work.merged")).length, ROUNDS);
  assert.equal(await cm.git("fsck", "--no-dangling"), "");
});
