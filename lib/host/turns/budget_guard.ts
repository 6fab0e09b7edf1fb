import { messageOf, settlesWithin } from "../../core/async.ts";
import type { BudgetStop } from "../../core/session/budget.ts";
import type { Usage } from "../../core/session/session.ts";
import { reachedLimit, spentBy, tokensOf } from "../../core/session/spending.ts";
import { SYSTEM_ACTOR } from "../../core/session/view.ts";
import { failure } from "../../i18n/failure.ts";
import type { SessionContext } from "../session_context.ts";

/** How long the agent gets to close its own transcript, which a resume needs, and to report its last usage. */
const INTERRUPT_MS = 5000;

/**
 * Ends a session that has reached its budget. Its work is saved, as at any other end. The stop is recorded before the
 * turn's end, so that no other turn starts and whoever waits for the turn learns the reason.
 */
export class BudgetGuard {
  #session: SessionContext;
  /** The latest turn that has reported something that the budget counts. */
  #measuredTurn: string | null = null;

  constructor(session: SessionContext) {
    this.#session = session;
  }

  afterUsage(added: Usage): void {
    const { session: { budget }, turn } = this.#session.journal.view;
    if (!budget) return;
    if (budget.maxCost && added.cost !== null || budget.maxTokens && tokensOf(added)) this.#measuredTurn = turn;
    this.check();
  }

  /** Stops the session if it and its children together have reached its budget. */
  check(): void {
    const { session } = this.#session.journal.view;
    const stop = session.budget && reachedLimit(session.budget, spentBy(session));
    if (stop) this.#stop(stop);
  }

  beforeTurnCompletes(): void {
    const { session: { budget }, turn, tally } = this.#session.journal.view;
    // A slash command may need no model.
    if (!budget || turn === this.#measuredTurn || tally.prompt?.startsWith("/")) return;
    this.#stop({ limit: "unreported", missing: budget.maxTokens ? "tokens" : "cost" });
  }

  #stop(stop: BudgetStop): void {
    const { journal, ending, spec: { id } } = this.#session;
    if (ending || journal.view.session.budgetStop) return;
    const { message } = failure("budget", "budgetReached", id, stop);
    journal.record({ type: "budget.reached", stop }, { type: "session.error", message, fatal: true });
    // The turn may be about to end by itself.
    queueMicrotask(() => this.#end());
  }

  async #end(): Promise<void> {
    const session = this.#session;
    if (session.journal.view.turn) {
      const aborted = session.turns.abort(SYSTEM_ACTOR).catch((error) => session.log(messageOf(error)));
      await settlesWithin(aborted, INTERRUPT_MS);
    }
    session.end("done");
  }
}
