import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { ifPresent } from "../../lib/os/files.ts";
import { IS_LINUX } from "./platform.ts";
import { isSimulated, kill, procEntries, readText, statOf } from "./simulation/process_table.ts";

/** A slim Linux has no `ps`, and macOS has no /proc. */
export function processTable() {
  if (!IS_LINUX) {
    const { stdout } = new Deno.Command("/bin/ps", { args: ["-Aww", "-o", "pid=,ppid=,stat=,args="] })
      .outputSync();
    return new TextDecoder().decode(stdout).trim().split("\n").map((row) => {
      const [pid, parent, state, ...args] = row.trim().split(/\s+/);
      return { pid: Number(pid), parent: Number(parent), state, args: args.join(" ") };
    });
  }
  return procEntries().filter(({ name }) => /^\d+$/.test(name)).flatMap(({ name }) => fromProc(name));
}

function fromProc(pid) {
  try {
    const { state, parent } = statOf(pid);
    const args = readText(`/proc/${pid}/cmdline`).replaceAll("\0", " ").trim();
    return [{ pid: Number(pid), parent, state, args }];
  } catch {
    // It has ended.
    return [];
  }
}

function infoOf(pid: number) {
  return (IS_LINUX ? fromProc(pid) : processTable()).find((info) => info.pid === Number(pid));
}

export function isAlive(pid: number) {
  return /^[^ZX]/.test(infoOf(pid)?.state ?? "");
}

export function parentOf(pid: number) {
  return infoOf(pid)?.parent ?? 0;
}

export function commandLineOf(pid: number) {
  return infoOf(pid)?.args ?? "";
}

export function residentMegabytes(pid: number) {
  assert.ok(!isSimulated(pid), "a simulated process has no memory of its own");
  const kilobytes = IS_LINUX
    ? /^VmRSS:\s*(\d+)/m.exec(Deno.readTextFileSync(`/proc/${pid}/status`))[1]
    : new TextDecoder().decode(
      new Deno.Command("/bin/ps", { args: ["-o", "rss=", "-p", `${pid}`] }).outputSync().stdout,
    );
  return Number(kilobytes) / 1024;
}

/** The live processes below `pid`. */
export function descendantsOf(pid: number) {
  const table = processTable();
  const below = (parent) => table.filter((info) => info.parent === parent).flatMap(({ pid }) => [pid, ...below(pid)]);
  return below(pid);
}

/** For the few things that send no event, such as the end of a process that is not our child. */
export async function eventually(condition: () => unknown, what: string) {
  // A long wait looks less often, as each look can cost a command.
  for (const began = Date.now(); !await condition(); await sleep(Math.min(20 + (Date.now() - began) / 8, 250))) {
    assert.ok(Date.now() < began + 60_000, `gave up waiting until ${what}`);
  }
}

export function gone(...pids: number[]) {
  return eventually(() => !pids.some(isAlive), `${pids} had ended`);
}

/** Kills processes that the test started, all at once. */
export async function killHard(...pids: number[]) {
  for (const pid of pids) if (!isSimulated(pid)) kill(pid, "SIGSTOP");
  // One's death can end another, as a host's does by hanging up its terminal.
  for (const pid of pids) ifPresent(() => kill(pid, "SIGKILL"));
  await gone(...pids);
}
