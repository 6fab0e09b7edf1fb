// What every operation in the landing process has to work with.
import type { Session } from "../core/session/session.ts";
import { isMidTurn, type View } from "../core/session/view.ts";
import type { WorkEvent } from "../core/session/work.ts";
import { failure } from "../i18n/failure.ts";
import type { Home, SessionPaths } from "../store/home.ts";
import { loadView } from "../store/meta.ts";
import type { Completion } from "../worktree/git/file_update.ts";
import type { GitOptions } from "../worktree/types.ts";
import { readReceipt, writeReceipt } from "./receipt.ts";
import type { LandingSpec, Receipt } from "./spec.ts";

export class Landing {
  readonly paths: SessionPaths;
  /** The session as it was when the operation began. */
  readonly session: Session;
  readonly git: GitOptions;

  constructor(readonly home: Home, readonly spec: LandingSpec, readonly signal: AbortSignal) {
    this.paths = home.session(spec.sessionId);
    this.session = this.view.session;
    this.git = { env: spec.env };
  }

  get view(): View {
    const view = loadView(this.paths);
    if (!view) throw failure("not_found", "noSuchSession", this.spec.sessionId);
    return view;
  }

  /**
   * Throws if the agent may be changing its files. While the caller holds the lock of the session's folder, no turn gets
   * as far as the agent.
   */
  assertIdle(command: string): void {
    if (isMidTurn(this.view)) throw failure("failed", "midTurn", this.session.id, command);
  }

  /** Returns the step that writes the receipt, for a change of files that has to be recorded along with it. */
  completion(result: unknown, events: WorkEvent[]): Completion {
    return { writes: [[this.paths.receipt, JSON.stringify(this.#receiptWith(result, events))]] };
  }

  /** Adds events to the receipt, and returns the result. */
  record<T>(result: T, ...events: WorkEvent[]): T {
    writeReceipt(this.paths, this.#receiptWith(result, events));
    return result;
  }

  /** Adds events that are a side effect, and do not mean that the operation has taken effect. */
  note(events: WorkEvent[]): void {
    const { callId = "", result = null, events: earlier = [] } = readReceipt(this.paths) ?? {};
    if (events.length) writeReceipt(this.paths, { callId, result, events: [...earlier, ...events] });
  }

  #receiptWith(result: unknown, events: WorkEvent[]): Receipt {
    return { callId: this.spec.callId, result, events: [...readReceipt(this.paths)?.events ?? [], ...events] };
  }
}
