import { messageOf } from "../../core/async.ts";
import type { SessionEvent } from "../../core/session/events.ts";
import { isMidTurn, SYSTEM_ACTOR } from "../../core/session/view.ts";
import { quoteForPrompt } from "../../core/text/fence.ts";
import { AnswerSchema } from "../../run/answer_schema.ts";
import { Outcome } from "../../run/outcome.ts";
import type { SessionContext } from "../session_context.ts";

const MAX_REPAIRS = 2;

/** Hands an answer that breaks the run's schema back to the agent, which still has its context. */
export class AnswerRepair {
  #session: SessionContext;
  #schema: AnswerSchema;
  #outcome = new Outcome();
  #repairs = 0;

  constructor(session: SessionContext, schema: Record<string, unknown>) {
    this.#session = session;
    this.#schema = new AnswerSchema(schema);
  }

  onEvent(event: SessionEvent): void {
    this.#outcome.add(event);
  }

  /** Starts another turn if the answer is all that keeps the run from succeeding. Returns whether it did. */
  askAgain(): boolean {
    const { spec, turns, log, journal: { view: { session } } } = this.#session;
    const hasFailed = this.#outcome.runFailure(spec.agent, spec.id) || session.check?.status === "failed";
    if (hasFailed || this.#repairs === MAX_REPAIRS) return false;
    const { problem } = this.#schema.judge(this.#outcome.answer);
    if (!problem) return false;
    this.#repairs++;
    const text = [
      "Your answer does not fit the schema. Answer again, without repeating the work.",
      quoteForPrompt("PROBLEMS", problem),
      this.#schema.instructions,
    ].join("\n\n");
    turns.say({ text, attachments: [], isCommand: false, isNotification: true }, SYSTEM_ACTOR, { answersNothing: true })
      .catch((error) => log(messageOf(error)));
    return isMidTurn(this.#session.journal.view);
  }
}
