// Controls when a run ends. Unlike other sessions, a run ends by itself when its work is done, and also when the
// process that owns it exits.
import { settlesWithin } from "../core/async.ts";
import type { EventOf, SessionEvent } from "../core/session/events.ts";
import type { Question } from "../core/session/session.ts";
import { SYSTEM_ACTOR, UNATTENDED_ACTOR } from "../core/session/view.ts";
import type { RunSettings } from "../rpc/specs.ts";
import { untilReleased } from "../store/run_hold.ts";
import type { SessionContext } from "./session_context.ts";
import type { AnswerRepair } from "./turns/answer_repair.ts";

/**
 * How long to wait for the agent to be interrupted before it is killed. An interrupted agent closes its own transcript,
 * which a resume needs.
 */
const INTERRUPT_MS = 1500;
/** A retry can renew an expired login, but it cannot fix a wrong key. */
const AUTH_RETRIES = 2;
const UNATTENDED_ANSWER = "Nobody is here to answer. Go on if you safely can, and say what you assumed.";

export class RunLifetime {
  #session: SessionContext;
  #settings: RunSettings;
  #hadTurn = false;
  #stopping = false;
  #repair: AnswerRepair | null = null;

  constructor(session: SessionContext, settings: RunSettings) {
    this.#session = session;
    this.#settings = settings;
    untilReleased(session.journal.paths).finally(() => this.#stop());
  }

  /** Loads what only some runs need. Call this before the agent is launched. */
  async prepare(): Promise<void> {
    const { outputSchema } = this.#settings;
    if (outputSchema) {
      this.#repair = new (await import("./turns/answer_repair.ts")).AnswerRepair(this.#session, outputSchema);
    }
  }

  /** Called while the event is being recorded, so any reaction to it is deferred to a microtask. */
  onEvent(event: SessionEvent): void {
    this.#repair?.onEvent(event);
    if (/^(turn|session|input|monitor|child)\./.test(event.type)) queueMicrotask(() => this.#handleEvent(event));
  }

  #handleEvent(event: SessionEvent): void {
    const session = this.#session;
    if (this.#stopping || session.ending) return;
    if (event.type === "session.stalled") this.#stop();
    else if (event.type === "turn.retrying") this.#onRetry(event);
    else if (event.type === "input.needed" && this.#settings.unattended) this.#onQuestion(event.question);
    else if (event.type === "turn.finished") this.#hadTurn = true;
    this.#endIfDone();
  }

  #endIfDone(): void {
    const { journal: { view: { session: { state } } }, willWake } = this.#session;
    const done = state === "error" || (state === "idle" && !this.#settings.lasting && !willWake);
    if (this.#hadTurn && !this.#stopping && done && !this.#repair?.askAgain()) this.#session.end("done");
  }

  /**
   * Fails the turn when retrying is pointless. A run does not wait for a usage limit to reset if another agent can take
   * over, or if the wait would only end in a stall.
   */
  #onRetry({ limit, auth, attempt, message, retryAt }: EventOf<"turn.retrying">): void {
    const { turns } = this.#session;
    if (auth && attempt > AUTH_RETRIES) {
      return turns.onReport({ type: "turn.finished", status: "failed", error: { kind: "auth", message } });
    }
    const { idle } = this.#session.spec.limits;
    const tooLong = idle > 0 && retryAt !== null && Date.parse(retryAt) - Date.now() > idle * 1000;
    if (!limit || !(this.#settings.endsOnLimit || tooLong)) return;
    const error = { kind: "limit", message, ...tooLong && { resetsAt: retryAt } } as const;
    turns.onReport({ type: "turn.finished", status: "failed", error });
  }

  #onQuestion(question: Question): void {
    const { journal, questions } = this.#session;
    if (!journal.view.questions.some(({ id }) => id === question.id)) return;
    if (question.needsKeys) {
      questions.dismiss(question.id, UNATTENDED_ACTOR);
      this.#session.end("killed");
    } else questions.answer(question, UNATTENDED_ANSWER, UNATTENDED_ACTOR).catch(() => this.#stop());
  }

  async #stop(): Promise<void> {
    const session = this.#session;
    if (this.#stopping || session.ending) return;
    this.#stopping = true;
    try {
      if (session.agent) await settlesWithin(session.turns.abort(SYSTEM_ACTOR), INTERRUPT_MS);
    } finally {
      session.end("killed");
    }
  }
}
