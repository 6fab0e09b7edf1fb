import { messageOf, settlesWithin } from "../../core/async.ts";
import { type BudgetStop, reachedLimit, tokensOf } from "../../core/session/budget.ts";
import type { SessionEvent } from "../../core/session/events.ts";
import { SYSTEM_ACTOR } from "../../core/session/view.ts";
import { failure } from "../../i18n/failure.ts";
import type { SessionContext } from "../session_context.ts";

/** How long the agent gets to close its own transcript, which a resume needs, and to report its last usage. */
const INTERRUPT_MS = 5000;

/** Ends a session that has reached its budget. Its work is saved, as at any other end. */
export class BudgetGuard {
  #session: SessionContext;
  /** Whether the running turn has reported something that the budget counts. */
  #isMeasured = false;

  constructor(session: SessionContext) {
    this.#session = session;
  }

  /** Called while the event is being recorded, so the stop is deferred to a microtask. */
  onEvent(event: SessionEvent): void {
    const stop = this.#stopAfter(event);
    if (stop) queueMicrotask(() => this.#stop(stop));
  }

  #stopAfter(event: SessionEvent): BudgetStop | null {
    const { session: { budget, usage }, tally } = this.#session.journal.view;
    if (!budget) return null;
    if (event.type === "turn.started") this.#isMeasured = false;
    if (event.type === "usage.added") {
      this.#isMeasured ||= Boolean(
        budget.maxCost && event.usage.cost !== null || budget.maxTokens && tokensOf(event.usage),
      );
      return reachedLimit(budget, usage);
    }
    // A slash command may need no model.
    if (event.type !== "turn.finished" || event.status !== "completed" || tally.prompt?.startsWith("/")) return null;
    return this.#isMeasured ? null : { limit: "unreported", missing: budget.maxTokens ? "tokens" : "cost" };
  }

  async #stop(stop: BudgetStop): Promise<void> {
    const session = this.#session;
    const { journal, turns, spec: { id } } = session;
    if (session.ending || journal.view.session.budgetStop) return;
    const { message } = failure("budget", "budgetReached", id, stop);
    journal.record({ type: "budget.reached", stop }, { type: "session.error", message, fatal: true });
    if (journal.view.turn) {
      await settlesWithin(turns.abort(SYSTEM_ACTOR).catch((error) => session.log(messageOf(error))), INTERRUPT_MS);
    }
    session.end("done");
  }
}
