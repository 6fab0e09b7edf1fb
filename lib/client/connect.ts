// Connects to the daemon, and starts, replaces or stops it.
import { delay } from "../core/async.ts";
import { Failure, failure } from "../i18n/failure.ts";
import { openOrCreate } from "../os/files.ts";
import type { StartOutcome } from "../os/self.ts";
import { BUILT_AT, VERSION } from "../os/version.ts";
import { Connection } from "../protocol/connection.ts";
import { type Hello, ignoreDisconnect, PROTOCOL_VERSION } from "../protocol/messages.ts";
import type { DaemonApi } from "../protocol/mod.ts";
import { watchedDaemon, watchLiveness } from "../rpc/liveness.ts";
import { dial } from "../rpc/wire.ts";
import type { Home } from "../store/home.ts";
import { isMarkedStopped, UNLESS_STOPPED } from "../store/stop_mark.ts";

export type DaemonConnection = Connection<DaemonApi>;

/** A daemon starts in a fraction of a second. This timeout allows for twenty starting at once on a loaded machine. */
export const CONNECT_TIMEOUT_MS = 30_000;
const RETRY_MS = 20;
/**
 * How many times to try connecting before starting a daemon again. Another client's daemon may be about to listen, or
 * it may have been shutting down.
 */
const TRIES_PER_START = 15;

/** Connects to the daemon if one is running. */
export async function connectIfRunning(home: Home): Promise<DaemonConnection | null> {
  using _watch = watchLiveness(watchedDaemon(home));
  while (true) {
    // This avoids `setTimeout`, whose first use loads Node's timers and takes a third as long as the rest of a command.
    const signal = AbortSignal.timeout(CONNECT_TIMEOUT_MS);
    try {
      return await dial<DaemonApi>(home.daemon.socket, signal);
    } catch (error) {
      if (!signal.aborted) return ignoreDisconnect(error);
    }
    // A daemon that is computing will either answer or be killed at its limit of CPU time. On a busy machine it can
    // take much longer than the timeout to use that up.
    const { isIdle } = await import("../os/process/unresponsive.ts");
    if (await isIdle(home.daemon.socket)) throw failure("timeout", "daemonSilent", home.daemon.pid);
  }
}

/** Stops the daemon, and resolves when it has gone. The `shutdown` call is the same in every protocol version. */
export async function stopDaemon(
  home: Home,
  daemon: DaemonConnection,
  endSessions: boolean,
): Promise<{ ended: number }> {
  using _watch = watchLiveness(watchedDaemon(home));
  const result = await daemon.call("shutdown", { endSessions });
  await daemon.closed;
  return result;
}

export function isOlder({ protocol, version, builtAt }: Hello): boolean {
  if (protocol !== PROTOCOL_VERSION) return protocol < PROTOCOL_VERSION;
  return version === VERSION ? builtAt < BUILT_AT : version.localeCompare(VERSION, "en", { numeric: true }) < 0;
}

async function startDaemon(home: Home, args: string[]): Promise<void> {
  const { startService } = await import("../os/self.ts");
  const line = await startService("daemon", { home: home.dir, log: home.daemon.log, args });
  const { error }: StartOutcome = line ? JSON.parse(line) : {};
  if (error && !new Failure(error).is("daemonRunning")) throw new Failure(error);
}

/**
 * Starts a daemon, after stopping `older` if there is one. The clients of the older daemon would immediately start the
 * older version again, so a lock keeps other processes from starting a daemon during the replacement.
 */
async function startOrReplaceDaemon(home: Home, older: DaemonConnection | null, args: string[]): Promise<void> {
  // Check this first, because a daemon that cannot open its log has nowhere to report the error.
  (await import("../store/writable.ts")).assertWritable(home);
  using startLock = openOrCreate(`${home.daemon.lock}.turn`);
  if (!startLock.tryLockSync(older !== null)) {
    older?.close();
    return await delay(RETRY_MS);
  }
  if (older) await stopDaemon(home, older, false).catch(ignoreDisconnect);
  else startLock.unlockSync();
  await startDaemon(home, args);
}

interface ConnectOptions {
  /** The id of the session that the caller is about to request. A daemon that is started prepares its host. */
  reservedSessionId?: string | null;
  replacesOlder?: boolean;
  /** Leaves the daemon stopped after `stop-daemon`, and returns null. */
  unlessStopped?: boolean;
}

/** Connects to the daemon. Starts one if none is running, and replaces one that is older than this program. */
export function connect(home: Home, options?: Omit<ConnectOptions, "unlessStopped">): Promise<DaemonConnection>;
export function connect(home: Home, options: ConnectOptions): Promise<DaemonConnection | null>;
export async function connect(
  home: Home,
  { reservedSessionId, replacesOlder = true, unlessStopped }: ConnectOptions = {},
): Promise<DaemonConnection | null> {
  const args = unlessStopped ? [UNLESS_STOPPED] : reservedSessionId ? [reservedSessionId] : [];
  let deadline = Infinity;
  for (let tries = 0; performance.now() < deadline; tries++) {
    const daemon = await connectIfRunning(home);
    // The wait for a hung daemon to be killed does not count against the time that the next one has to start.
    if (!tries) deadline = performance.now() + CONNECT_TIMEOUT_MS;
    if (!daemon) {
      if (unlessStopped && isMarkedStopped(home)) return null;
      await (tries % TRIES_PER_START ? delay(RETRY_MS) : startOrReplaceDaemon(home, null, args));
    } else if (replacesOlder && isOlder(daemon.hello)) await startOrReplaceDaemon(home, daemon, args);
    else if (daemon.hello.protocol === PROTOCOL_VERSION) return daemon;
    else throw failure("failed", "otherProtocol", "daemon", daemon.hello.version);
  }
  throw failure("failed", "daemonNotStarting", home.daemon.log);
}
