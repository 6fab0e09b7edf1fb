// This folder is the daemon: the one background process that frontends call, and that routes their calls to the session
// hosts. `hosts/` finds hosts and cleans up after dead ones, `sessions/` starts and controls sessions, `watching/`
// reports on them, `work/` handles their changes in git, `runs/` has the queue and schedules, and `agents/` finds and
// checks the agents' programs. This file is the daemon's entry point.
import { Failure, failure } from "../i18n/failure.ts";
import { ifPresent } from "../os/files.ts";
import { reportStartOutcome, type StartOutcome } from "../os/self.ts";
import { Home } from "../store/home.ts";
import { tryLock } from "../store/lock.ts";
import { type Log, openLog } from "../store/log.ts";
import { isMarkedStopped, UNLESS_STOPPED } from "../store/stop_mark.ts";
import { assertWritable } from "../store/writable.ts";
import { startHostEarly } from "./hosts/start_host.ts";

export interface DaemonOptions {
  /** Also receives each line that is logged. */
  echo?: Log;
  onReady?(): void;
  /** The id of the session that the command that started the daemon is about to request. */
  expectedSessionId?: string;
  /** Returns at once if the last daemon was stopped by `stop-daemon`. */
  unlessStopped?: boolean;
}

/** Runs the daemon until it is told to stop. Throws if this home folder already has a daemon. */
export async function runDaemon(home: Home, options: DaemonOptions): Promise<void> {
  const { echo, onReady, expectedSessionId, unlessStopped } = options;
  assertWritable(home);
  // Take the lock before loading anything else. Many clients can each start a daemon at once, and only one wins.
  using lock = tryLock(home.daemon.lock);
  if (!lock) {
    throw failure(
      "failed",
      "daemonRunning",
      ifPresent(() => Deno.readTextFileSync(home.daemon.pid).trim()) ?? "?",
    );
  }
  if (unlessStopped && isMarkedStopped(home)) return;
  if (expectedSessionId) startHostEarly(home, expectedSessionId);
  await (await import("./serve.ts")).serve(home, openLog(home.daemon.log, { echo }), onReady);
}

export async function runInBackground([argument]: string[]): Promise<never> {
  try {
    await runDaemon(await Home.open(), {
      ...argument === UNLESS_STOPPED ? { unlessStopped: true } : { expectedSessionId: argument },
      onReady: () => reportStartOutcome({} satisfies StartOutcome),
    });
  } catch (error) {
    reportStartOutcome({ error: Failure.from(error).wire } satisfies StartOutcome);
    Deno.exit(1);
  }
  Deno.exit(0);
}
