// Handles a CodeMonkey server process that does not answer: a stopped process is continued, and a hung one is killed.
import { settlesWithin } from "../../core/async.ts";
import { listenerPidOf } from "../network/unix_peer.ts";
import { activityOf, signalProcess } from "./processes.ts";

const POLL_MS = 250;
/**
 * After this long without one turn of its event loop, a server is killed even if it is saving a worktree. This equals
 * the timeout for git commands.
 */
const MAX_SAVE_MS = 600_000;

/** How long a server may stay silent. A server that is merely slow because the machine is busy uses little CPU time. */
export interface HangLimits {
  /** How often the server is checked. */
  checkMs: number;
  /** How long a server may be stopped before it is continued. */
  stoppedMs: number;
  /** How much CPU time the server may use without answering before it is killed. */
  cpuMs: number;
  /** How long the server may be silent for any other reason before it is killed. */
  silentMs: number;
}

export interface WatchedServer {
  socket: string;
  limits: HangLimits;
  /**
   * Returns the sockets of the hosts whose work this server may be saving. While it is saving any, it is not killed
   * until `MAX_SAVE_MS` has passed.
   */
  savesUnderWay?(): string[];
  /** Called just before the server is killed. */
  onKill?(): void;
}

/**
 * Resolves when the server greets a new connection, which takes one turn of its event loop, or when the server is gone.
 */
async function waitForGreeting(path: string): Promise<void> {
  try {
    using connection = await Deno.connect({ transport: "unix", path });
    await connection.read(new Uint8Array(1));
  } catch {
    // Nothing is listening on the socket, so there is nothing more to wait for.
  }
}

/**
 * Whether a server is listening without doing any work, or cannot be inspected. The limit on CPU time would never end a
 * wait for such a server.
 */
export async function isIdle(socket: string): Promise<boolean> {
  const answered = waitForGreeting(socket);
  const pid = listenerPidOf(socket);
  const before = pid ? await activityOf(pid) : undefined;
  if (await settlesWithin(answered, POLL_MS)) return false;
  const after = pid ? await activityOf(pid) : undefined;
  return !after?.running && after?.cpuMs === before?.cpuMs;
}

/**
 * Resolves when the server has answered or is gone. `watched` is called at each poll, because a wait can become more
 * urgent and get stricter limits.
 */
export async function untilResponsive(watched: () => WatchedServer): Promise<void> {
  const answered = waitForGreeting(watched().socket);
  if (await settlesWithin(answered, POLL_MS)) return;
  // The kernel reports the pid. It is still the server's pid as long as the connection above is neither answered nor
  // reset.
  const pid = listenerPidOf(watched().socket);
  const first = pid && await activityOf(pid);
  if (!pid || !first) return;

  // Time is counted in polls, not by the clock, so that the server is not blamed if this process was delayed too.
  for (let silentMs = 2 * POLL_MS;; silentMs += POLL_MS) {
    const now = await activityOf(pid);
    if (await settlesWithin(answered, POLL_MS) || !now) return;
    const { limits, savesUnderWay, onKill } = watched();
    if (now.stopped) {
      if (silentMs >= limits.stoppedMs) signalProcess(pid, "SIGCONT");
      continue;
    }
    const isHung = now.cpuMs - first.cpuMs >= limits.cpuMs || silentMs >= limits.silentMs;
    if (!isHung) continue;
    // A host saves its own work. Another process does so only when that host is gone.
    const isSaving = savesUnderWay?.().some((socket) => (listenerPidOf(socket) ?? pid) === pid);
    if (isSaving && silentMs < MAX_SAVE_MS) continue;
    // A host's guardian may have been stopped along with the host, and has to run in order to clean up.
    if (now.parent === now.group) signalProcess(now.parent, "SIGCONT");
    try {
      return onKill?.();
    } finally {
      signalProcess(pid, "SIGKILL");
    }
  }
}
