// The faults. Only a process whose environment has the sandbox's own home is ever signalled.
import { setTimeout as sleep } from "node:timers/promises";
import type { Sandbox } from "../support/sandbox.ts";

const MEAN_PAUSE_MS = 300;
/** Longer than the daemon waits for a silent host before it falls back to the stored files. */
const LONGEST_STOP_MS = 3000;
const LOOK_MS = 10;
/** How long to wait for a process to appear in a role that currently has none. */
const AMBUSH_MS = 200;
const SIGNALS = ["SIGKILL", "SIGKILL", "SIGTERM", "SIGSTOP", "SIGSTOP"];
/** `newborn` is whichever of our own processes has just started, and `everything` is as near as we get to a power cut. */
const TARGETS = Object.entries({
  daemon: 8,
  host: 7,
  guardian: 4,
  agent: 4,
  client: 8,
  runner: 2,
  holder: 2,
  git: 3,
  newborn: 5,
  "host and guardian": 2,
  everything: 1,
}).flatMap(([target, weight]) => Array(weight).fill(target));

/** With a laptop that drives the sessions from afar, only what lies between the two is struck. */
const LINK_TARGETS = ["bridge", "bridge", "bridge", "laptop", "daemon"];

function read(pid: number, file: string) {
  try {
    return Deno.readTextFileSync(`/proc/${pid}/${file}`).split("\0");
  } catch {
    // It has ended, or it is another user's.
    return [];
  }
}

function roleOf(args: string[]) {
  if (args[0].endsWith("/git")) return "git";
  if (args.some((arg) => /\|\| exec|^__(guard|sweep)$/.test(arg))) return "guardian";
  if (args.includes("--json")) return "client";
  if (args[0] === "sleep" || args.some((arg) => arg.includes("faults/agent.ts"))) return "agent";
  const roles = { __daemon: "daemon", __host: "host", __run: "runner", __keep: "holder", __bridge: "bridge" };
  return roles[args.find((arg) => arg in roles)] ?? "client";
}

const belongs = (cm: Sandbox, pid: number) => read(pid, "environ").includes(`HOME=${cm.userHome}`);

export function processesOf(cm: Sandbox) {
  const pids = Array.from(Deno.readDirSync("/proc"), ({ name }) => Number(name)).filter((pid) => pid);
  return pids.filter((pid) => belongs(cm, pid)).flatMap((pid) => {
    const args = read(pid, "cmdline");
    return args[0] ? [{ pid, args, role: roleOf(args), session: args.find((arg) => /^cm_\w+$/.test(arg)) }] : [];
  });
}

/** Returns whether it was still there. */
export function signal(cm: Sandbox, pid: number, name: Deno.Signal) {
  try {
    return belongs(cm, pid) && (Deno.kill(pid, name), true);
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return false;
    throw error;
  }
}

async function victimsOf(cm: Sandbox, target: string, choice: number) {
  const old = new Set(target === "newborn" ? processesOf(cm).map(({ pid }) => pid) : []);
  const roles = target === "newborn" ? ["daemon", "host", "guardian", "runner", "holder"] : [target.split(" ")[0]];
  for (const deadline = Date.now() + AMBUSH_MS; Date.now() < deadline; await sleep(LOOK_MS)) {
    const all = processesOf(cm);
    if (target === "everything") return all;
    const fitting = all.filter(({ pid, role }) => roles.includes(role) && !old.has(pid));
    const one = fitting[choice % fitting.length];
    if (!one) continue;
    if (target !== "host and guardian") return [one];
    return all.filter(({ role, session }) => target.includes(role) && session === one.session);
  }
  return [];
}

/** Injects faults until `count` have hit a process, and returns once every stopped process is running again. */
export async function strike({ cm: server, laptop, dice, log, ended, daemonDeaths }, count: number) {
  const stopped = [];
  const hits = {};
  for (let done = 0; done < count;) {
    const [target, name, choice] = [dice.pick(laptop ? LINK_TARGETS : TARGETS), dice.pick(SIGNALS), dice.below(1000)];
    const [pause, stop] = [dice.below(2 * MEAN_PAUSE_MS), dice.below(LONGEST_STOP_MS)];
    const [cm, role] = target === "laptop" ? [laptop, "daemon"] : [server, target];
    const victims = (await victimsOf(cm, role, choice)).filter(({ pid }) => signal(cm, pid, name));
    if (!victims.length) continue;
    const named = victims.map(({ role, pid, session = "" }) => `${role} ${pid} ${session}`.trim());
    log(`fault ${++done}: ${name} to ${named.join(", ")}`);
    hits[target] = (hits[target] ?? 0) + 1;
    if (name === "SIGSTOP") stopped.push(sleep(stop).then(() => victims.map(({ pid }) => signal(cm, pid, "SIGCONT"))));
    else {
      for (const { pid } of victims) ended.add(pid);
      if (victims.some(({ role }) => role === "daemon")) daemonDeaths.push(Date.now());
    }
    // A link needs longer to come back than a process does.
    await sleep(laptop ? 4 * pause : pause);
  }
  await Promise.all(stopped);
  return hits;
}
