import { cpSync } from "node:fs";
import { prefixFor, untilMachineIs } from "../machines/fixture.ts";
import { eventually } from "../support/processes.ts";
import { Sandbox } from "../support/sandbox.ts";
import { realServices } from "../support/simulation/mod.ts";
import { diceFor } from "./dice.ts";
import { gather, INVARIANTS } from "./invariants.ts";
import { processesOf, signal, strike } from "./strike.ts";
import { Users } from "./users.ts";

const PROBLEMS_SHOWN = 10;

function tally({ logs, commands, ledger }) {
  const events = [...logs.values()].flat();
  return {
    sessions: logs.size,
    resumes: events.filter(({ type }) => type === "session.resumed").length,
    orphans: events.filter(({ state }) => state === "orphaned").length,
    events: events.length,
    requests: events.filter(({ type }) => type === "permission.asked").length,
    approvals: ledger.filter(({ heard }) => heard === "allow_once").length,
    writes: ledger.filter(({ wrote }) => wrote).length,
    commands: commands.length,
  };
}

async function putThrough(cm: Sandbox, { seed, faults, laptop }) {
  const log = (line) =>
    Deno.writeTextFileSync(`${cm.root}/faults.log`, `${new Date().toISOString()} ${line}\n`, { append: true });
  // An orphan with another home, which ends with the namespace.
  const orphan = await cm.exec(["sh", "-c", "sleep 86400 >/dev/null 2>&1 & echo $!"], { env: { HOME: "/" } });
  const bystander = Number(orphan.stdout);
  const [ended, daemonDeaths] = [new Set(), []];
  const users = new Users(cm, { seed, ended, log, laptop });
  users.start();
  await eventually(
    () => users.commands.some(({ args, code }) => args[0] === "allow" && code === 0),
    "work was going on",
  );
  const hits = await strike({ cm, laptop, dice: diceFor(seed, "faults"), log, ended, daemonDeaths }, faults);
  if (laptop) await untilMachineIs(laptop, "up");
  await users.finish();
  await laptop?.ok("stop-daemon");
  await cm.ok("stop-daemon");
  // A guardian outlives its host by a moment. One that stays is reported below.
  await eventually(() => !processesOf(cm).length, "all had ended").catch((error) => log(error.message));

  const facts = { ...gather(cm, users, bystander), daemonDeaths };
  const problems = [];
  for (const [name, check] of Object.entries(INVARIANTS)) {
    const found = await Array.fromAsync(check(facts));
    if (found.length) problems.push(`Broken ${found.length} times: ${name}`, ...found.slice(0, PROBLEMS_SHOWN));
  }
  if (problems.length) throw new Error(problems.join("\n  "));
  const done = tally(facts);
  if (!done.approvals || !done.writes) throw new Error("The faults met no work");
  return { seed, faults, hits, ...done };
}

/** Resolves with what was done. A failure names the seed, and a folder that keeps the records and the list of faults. */
export async function trial({ seed, faults, link = false }) {
  using _ = realServices();
  await using cm = new Sandbox({ config: { killGraceMs: 500, notify: { enabled: false }, queue: { concurrency: 1 } } });
  cm.defer(() => processesOf(cm).forEach(({ pid }) => signal(cm, pid, "SIGKILL")));
  cm.write("untouched", "no agent changes this\n");
  await cm.initRepository();
  await using laptop = link ? new Sandbox({ config: { notify: { enabled: false } } }) : undefined;
  await laptop?.ok("machine", "add", "far", "--command", prefixFor(cm));
  try {
    return await putThrough(cm, { seed, faults, laptop });
  } catch (cause) {
    const kept = Deno.makeTempDirSync({ dir: "/tmp", prefix: "codemonkey-faults-" });
    cpSync(cm.root, kept, { recursive: true, filter: (path) => !/\.(sock|cache)$/.test(path) });
    throw new Error(
      `Failed with --faults ${faults} --seed ${seed}${link ? " --link" : ""}. The records are in ${kept}`,
      { cause },
    );
  }
}
