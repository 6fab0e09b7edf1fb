import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

function ps(pid: number, field: string) {
  const { stdout } = new Deno.Command("ps", { args: ["-o", `${field}=`, "-p", `${pid}`] }).outputSync();
  return new TextDecoder().decode(stdout).trim();
}

export function isAlive(pid: number) {
  return /^[^Z]/.test(ps(pid, "stat"));
}

export function parentOf(pid: number) {
  return Number(ps(pid, "ppid"));
}

export function residentMegabytes(pid: number) {
  return Number(ps(pid, "rss")) / 1024;
}

/** The live processes below `pid`. */
export function descendantsOf(pid: number) {
  const { stdout } = new Deno.Command("ps", { args: ["-A", "-o", "pid=,ppid="] }).outputSync();
  const rows = new TextDecoder().decode(stdout).trim().split("\n").map((row) => row.trim().split(/\s+/).map(Number));
  const below = (parent) => rows.filter((row) => row[1] === parent).flatMap(([child]) => [child, ...below(child)]);
  return below(pid);
}

/** For the few things that send no event, such as the end of a process that is not our child. */
export async function eventually(condition: () => unknown, what: string) {
  for (const deadline = Date.now() + 60_000; !await condition(); await sleep(20)) {
    assert.ok(Date.now() < deadline, `gave up waiting until ${what}`);
  }
}

export function gone(...pids: number[]) {
  return eventually(() => !pids.some(isAlive), `${pids} had ended`);
}

/** Kills processes that the test started, all at one stroke. */
export async function killHard(...pids: number[]) {
  for (const pid of pids) Deno.kill(pid, "SIGSTOP");
  for (const pid of pids) Deno.kill(pid, "SIGKILL");
  await gone(...pids);
}
