// One agent's attempt at a run: starts the session, follows its events, and works out whether it failed.
import type { Client } from "../client/client.ts";
import { newSessionId } from "../core/ids.ts";
import type { SessionEvent } from "../core/session/events.ts";
import type { Actor } from "../core/session/session.ts";
import { Failure, failure } from "../i18n/failure.ts";
import type { RunSpec } from "../protocol/params.ts";
import type { StartedSession } from "../protocol/results.ts";
import { every } from "../startup/mod.ts";
import { Outcome } from "./outcome.ts";

/**
 * How long after the time limit the attempt is abandoned. The host enforces the limit itself, so this only matters for
 * a host that can be neither continued nor killed.
 */
const TIMEOUT_GRACE_MS = 120_000;
const CHECK_INTERVAL_MS = 500;

export interface RunContext {
  client: Client;
  caller: { env: Record<string, string>; umask: number; actor: Actor };
  /** Whether a user at a terminal will answer requests and questions. */
  attended: boolean;
  /** Nobody waits for the result, as with a queued run. */
  inBackground?: boolean;
  /** Cancels the run. The attempt still waits for the session to end. */
  signal: AbortSignal;
  /**
   * What to do when a full disk stops the session from closing. If true, the run waits for disk space until it is
   * cancelled. Otherwise the run fails.
   */
  waitsForDiskSpace?: boolean;
  /** Supplies the id of the next session. Without it, the id is random. */
  newSessionId?(): string;
  onStarted?(session: StartedSession): void;
  onEvents?(events: SessionEvent[]): Promise<void>;
}

export interface AttemptResult {
  agent: string;
  /** Null when the agent could not be started. */
  session: Pick<StartedSession, "id" | "branch"> | null;
  outcome: Outcome;
  error: Failure | null;
  /** The duration without the time spent waiting for a person. */
  workedMs: number;
  durationMs: number;
}

export interface AttemptOptions {
  /** The time limit in seconds, or 0 for none. */
  timeout: number;
  endsOnLimit: boolean;
  /** The id of the earlier session whose work this attempt continues. */
  after?: string;
  /** Whether that session was an earlier attempt at this same run. */
  takesOver?: boolean;
  /** The inodes of the files that the run's own output goes to. Changes to them do not count as the agent's. */
  outputInodes?: number[];
  outputSchema?: RunSpec["outputSchema"];
}

/**
 * Measures a run's duration, with and without the time spent waiting for a person. Changes to the system clock do not
 * affect it.
 */
class WorkClock {
  #began = performance.now();
  #waitedMs = 0;
  #waitingSince: number | null = null;

  get elapsedMs(): number {
    return Math.round(performance.now() - this.#began);
  }

  get workedMs(): number {
    return (this.#waitingSince ?? performance.now()) - this.#began - this.#waitedMs;
  }

  onEvent(event: SessionEvent): void {
    if (event.type !== "session.state") return;
    const now = performance.now();
    this.#waitedMs += now - (this.#waitingSince ?? now);
    this.#waitingSince = event.state === "awaiting" || event.state === "input" ? now : null;
  }
}

/** Runs one attempt. Resolves when the session has ended and all its processes have exited. */
export async function runAttempt(spec: RunSpec, terms: AttemptOptions, context: RunContext): Promise<AttemptResult> {
  const { client, caller, signal } = context;
  const id = context.newSessionId?.() ?? newSessionId();
  const clock = new WorkClock();
  const outcome = new Outcome();
  const isPastTimeout = (byMs = 0): boolean => terms.timeout > 0 && clock.workedMs > terms.timeout * 1000 + byMs;

  const hold = new AbortController();
  const releaseHold = (): void => hold.abort();
  signal.addEventListener("abort", releaseHold);
  const overdue = new AbortController();
  let closeError: Failure | null = null;
  let ending: Promise<unknown> | null = null;
  const checkProgress = (): void => {
    // After a cancellation or a timeout the host ends the session by itself, if it still responds. An `overdue` wait
    // kills a host that does not.
    if ((signal.aborted || isPastTimeout()) && !outcome.exit) {
      // Errors can be ignored here, because the other calls report the same errors.
      ending ??= client.call("wait", { session: id, for: "exit", overdue: true }, overdue.signal).catch(() =>
        ending = null
      );
    }
    if (closeError) {
      if (!context.waitsForDiskSpace || signal.aborted) overdue.abort(closeError);
    } else if (outcome.stall === null && isPastTimeout(TIMEOUT_GRACE_MS)) {
      overdue.abort(failure("timeout", "runSilent", id));
    }
  };
  using _watch = every(CHECK_INTERVAL_MS, checkProgress);
  signal.addEventListener("abort", checkProgress);

  let session: StartedSession | null = null;
  let error: Failure | null;
  const follow = async (): Promise<void> => {
    // A full disk cannot be reported by an event, because the event could not be written. This call detects it. Any
    // other failure is also reported by the event stream.
    client.call("wait", { session: id, for: "exit" }, overdue.signal).catch((cause) => {
      if (Failure.from(cause).is("endWaitsForRoom")) closeError = cause;
      checkProgress();
    });
    for await (const events of client.events(id, { follow: true, signal: overdue.signal })) {
      for (const event of events) {
        outcome.add(event);
        clock.onEvent(event);
      }
      await context.onEvents?.(events);
    }
  };
  try {
    signal.throwIfAborted();
    await client.hold(id, hold.signal);
    const run = { ...terms, unattended: !context.attended && !spec.hold, inBackground: context.inBackground };
    session = await client.call("start", { ...spec, ...caller, id, run }, overdue.signal);
    context.onStarted?.(session);
    await follow();
    // If the host had to be killed, it recorded no stall, so the timeout has to be inferred.
    const wasCutOff = isPastTimeout() && !outcome.stall && outcome.exit === "killed" && !signal.aborted;
    error = wasCutOff ? failure("timeout", "runSilent", id) : outcome.runFailure(session.agent, id);
    // Some agents end their turn at the first refused request. An empty answer would then look like a review with no
    // findings.
    if (spec.review && !outcome.answer.trim()) error ??= failure("failed", "emptyReview", session.agent);
    // `kill` waits for the host process to exit. It is skipped if something else killed the session, because after
    // `stop-daemon` the call would only start another daemon.
    if (outcome.exit !== "killed" || outcome.stall || signal.aborted) await client.call("kill", { session: id });
  } catch (cause) {
    error = Failure.from(cause);
    if (error.is("killedWhileStarting") && !signal.aborted) {
      await follow();
      if (outcome.stall) error = outcome.runFailure(spec.agent ?? spec.line!, id);
    }
  } finally {
    signal.removeEventListener("abort", releaseHold);
    signal.removeEventListener("abort", checkProgress);
    overdue.abort();
    releaseHold();
  }
  if (signal.aborted && outcome.exit !== "done") {
    error = error?.is("endWaitsForRoom")
      ? failure("interrupted", "endWaitsForRoom", id)
      : failure("interrupted", "interrupted");
  }
  const agent = session?.agent ?? spec.agent ?? spec.line!;
  return { agent, session, outcome, error, workedMs: clock.workedMs, durationMs: clock.elapsedMs };
}
