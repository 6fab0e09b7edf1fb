// Finds and kills all the processes of a session.
import { delay } from "../../core/async.ts";
import { listProcesses, type ProcessInfo, signalProcess } from "./processes.ts";

/** The grace period after the host has died. It is short because nothing supervises the agent at that point. */
export const ORPHAN_GRACE_MS = 1000;
/**
 * There is no notification when a process other than a child ends, so the process table is polled. The interval is a
 * share of the time that has passed, within these limits.
 */
const FIRST_CHECK_MS = 2;
const LAST_CHECK_MS = 100;
const CHECK_SHARE = 0.2;
/** How long to keep trying after the grace period. A process in uninterruptible sleep survives SIGKILL. */
const GIVE_UP_MS = 5000;

/**
 * Identifies a session's processes. Stored pids are never used, because after a reboot they belong to other programs.
 */
export interface ProcessTree {
  sessionId: string;
  home: string;
  /** The pids of live processes (this process or its guardian) whose descendants belong to the session. */
  ancestors: number[];
  /**
   * Set by a caller that does not hold the session's lock. Another host may have taken over the session by now, and its
   * descendants are then left alone.
   */
  sparesOtherHosts?: boolean;
}

/**
 * Whether `pid` really is this host's guardian. If the guardian died while the host was starting, the host has only
 * ever seen init as its parent, and every program of the user descends from init. The real guardian has CodeMonkey's
 * service mark, and leads the host's process group.
 */
function isOwnGuardian(table: ProcessInfo[], pid: number, home: string): boolean {
  const find = (wanted: number): ProcessInfo | undefined => table.find((info) => info.pid === wanted);
  return find(pid)?.serviceMark === home && find(Deno.pid)?.group === pid;
}

function descendsFromOtherService(table: ProcessInfo[], start: ProcessInfo, { home, ancestors }: ProcessTree): boolean {
  const byPid = new Map(table.map((info) => [info.pid, info]));
  // Each process is removed as it is visited. The table is not an atomic snapshot, so it can contain a cycle.
  for (let info = byPid.get(start.parent); info && byPid.delete(info.pid); info = byPid.get(info.parent)) {
    if (info.serviceMark === home) return !ancestors.includes(info.pid);
  }
  return false;
}

/**
 * Returns the session's processes: those that have its mark, the descendants of those and of `tree.ancestors`, and the
 * members of any process group that one of the session's processes leads.
 */
export function sessionPidsOf(table: ProcessInfo[], tree: ProcessTree): number[] {
  const { sessionId, home, sparesOtherHosts } = tree;
  const ancestors = tree.ancestors.filter((pid) => pid === Deno.pid || isOwnGuardian(table, pid, home));
  // A daemon that an agent happened to start does not belong to this session, and neither do that daemon's other
  // sessions.
  const candidates = table.filter(({ serviceMark }) => serviceMark !== home);
  const marked = candidates.filter((info) =>
    info.sessionMark === sessionId && !(sparesOtherHosts && descendsFromOtherService(table, info, tree))
  );
  const members = new Set(marked.map(({ pid }) => pid));
  for (let size = -1; size !== members.size;) {
    size = members.size;
    for (const { pid, parent, group } of candidates) {
      if (members.has(parent) || members.has(group) || ancestors.includes(parent)) members.add(pid);
    }
  }
  return [...members];
}

/**
 * Returns the file in which a host on macOS stores its descendants' ids. Its folder is removed when the session closes.
 */
export function lineageFile({ home, sessionId }: Pick<ProcessTree, "home" | "sessionId">): string {
  return `${home}/run/${sessionId}/lineage.json`;
}

/** On Linux the guardian adopts the session's orphans. On macOS the host's lineage is needed to identify them. */
async function tableReader(tree: ProcessTree): Promise<() => Promise<ProcessInfo[]>> {
  if (Deno.build.os !== "darwin") return listProcesses;
  const lineage = (await import("./macos_descendants.ts")).lineageScanner(lineageFile(tree));
  return async () => {
    const table = await listProcesses();
    return lineage().reparentOrphans(table, tree.sessionId);
  };
}

/**
 * Sends SIGTERM, waits for the grace period, then sends SIGKILL until no process is left. Returns the processes that
 * could not be ended.
 */
export async function killTree(tree: ProcessTree, graceMs: number): Promise<number[]> {
  const start = performance.now();
  const readTable = await tableReader(tree);
  const terminated = new Set<number>();
  const denied = new Set<number>();
  while (true) {
    const members = sessionPidsOf(await readTable(), tree).filter((pid) => pid !== Deno.pid);
    const elapsed = performance.now() - start;
    if (members.every((pid) => denied.has(pid)) || elapsed > graceMs + GIVE_UP_MS) return members;
    // Processes that start during the grace period are left alone until it ends, because programs use them to clean up.
    const first = terminated.size === 0;
    for (const pid of members) {
      if (first) {
        terminated.add(pid);
        // A stopped process acts on SIGTERM only once it runs again.
        if (!signalProcess(pid, "SIGTERM") || !signalProcess(pid, "SIGCONT")) denied.add(pid);
      } else if (elapsed >= graceMs && !signalProcess(pid, "SIGKILL")) denied.add(pid);
    }
    await delay(Math.min(FIRST_CHECK_MS + elapsed * CHECK_SHARE, LAST_CHECK_MS));
  }
}
