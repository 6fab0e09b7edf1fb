// CodeMonkey's processes wait for each other without a time limit, because a save or a person's answer can take any
// amount of time. To prevent hangs, the waiting process checks periodically that the other side still responds.
import { messageOf } from "../core/async.ts";
import { ifPresent } from "../os/files.ts";
import type { WatchedServer } from "../os/process/unresponsive.ts";
import { every } from "../startup/mod.ts";
import type { Home } from "../store/home.ts";

/** The limits while waiting for a host. A host in a busy loop serves nobody, and leaves its agent unsupervised. */
const HOST_WAITING_LIMITS = { checkMs: 3000, stoppedMs: 1000, cpuMs: 10_000, silentMs: Infinity };
/**
 * The limits while ending a host. They are short, because killing it then loses only the agent's exit status and the
 * events that the host had not yet written.
 */
const HOST_ENDING_LIMITS = { checkMs: 500, stoppedMs: 0, cpuMs: 2000, silentMs: 15_000 };
const DAEMON_CPU_MS = 8000;

/** The servers that are being checked, by socket path. Each entry is that of the watcher with the strictest limits. */
const activeChecks = new Map<string, WatchedServer>();
let daemonsKilled = 0;

/**
 * Checks once that a server responds. The check continues even after the wait that triggered it has ended, so that no
 * server is left suspended.
 */
export function checkLiveness(watched: WatchedServer): void {
  const { socket } = watched;
  const other = activeChecks.get(socket);
  if (!other || watched.limits.cpuMs < other.limits.cpuMs) activeChecks.set(socket, watched);
  if (other) return;
  import("../os/process/unresponsive.ts")
    .then(({ untilResponsive }) => untilResponsive(() => activeChecks.get(socket)!))
    .catch((error) => console.error(`Cannot check ${socket}: ${messageOf(error)}`))
    .finally(() => activeChecks.delete(socket));
}

/**
 * Checks a server at intervals, until the result is disposed of. A wait that ends before the first check costs nothing.
 */
export function watchLiveness(watched: WatchedServer): Disposable {
  return every(watched.limits.checkMs, () => checkLiveness(watched));
}

/**
 * Whether a session's worktree is being saved or merged. The process that does so holds an exclusive lock on the
 * session's folder.
 */
export function isSaving(home: Home, id: string): boolean {
  using folder = ifPresent(() => Deno.openSync(home.session(id).dir));
  try {
    return folder !== null && !folder.tryLockSync(false);
  } catch {
    // Some network file systems cannot lock a folder. A save cannot be ruled out in that case.
    return true;
  }
}

function socketsOfSaving(home: Home, ids: string[]): string[] {
  return ids.filter((id) => isSaving(home, id)).map((id) => home.session(id).socket);
}

/**
 * Returns the path of an empty marker file. It tells the process that cleans up after a host that the host was killed
 * for not responding, and whether the killer was waiting for it or ending its session.
 */
export function unresponsiveMarkerPath(home: Home, id: string, when: "waiting" | "ending"): string {
  return `${home.session(id).scratch}/unresponsive-${when}`;
}

/** Describes how to check a session's host, for a caller that is either waiting for it or ending its session. */
export function watchedHost(home: Home, id: string, when: "waiting" | "ending"): WatchedServer {
  return {
    socket: home.session(id).socket,
    limits: when === "ending" ? HOST_ENDING_LIMITS : HOST_WAITING_LIMITS,
    savesUnderWay: () => socketsOfSaving(home, [id]),
    onKill: () =>
      void ifPresent(() => Deno.writeTextFileSync(unresponsiveMarkerPath(home, id, when), "", { mode: 0o600 })),
  };
}

/**
 * Describes how to check the daemon. Killing it is safe, because it has no state that cannot be recovered. After each
 * kill the next daemon is allowed more CPU time, in case a call really needs that much.
 */
export function watchedDaemon(home: Home): WatchedServer {
  return {
    socket: home.daemon.socket,
    limits: { checkMs: 1000, stoppedMs: 0, cpuMs: DAEMON_CPU_MS * 4 ** daemonsKilled, silentMs: Infinity },
    // The daemon saves the worktrees of hosts that were killed.
    savesUnderWay: () => socketsOfSaving(home, home.hostedIds()),
    onKill: () => void daemonsKilled++,
  };
}
