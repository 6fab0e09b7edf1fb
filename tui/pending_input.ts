import type { Request } from "../lib/core/session/session.ts";
import type { Size } from "../lib/core/terminal/frame.ts";
import { AnswerDelay } from "./answer_delay.ts";
import type { ConsoleContext } from "./context.ts";
import type { Scroller } from "./scroller.ts";
import type { Row } from "./text/row.ts";
import { BOX_ROWS } from "./widgets/box.ts";
import { QuestionPanel } from "./widgets/question_panel.ts";
import { RequestPanel } from "./widgets/request_panel.ts";

export type Answer = "once" | "always" | "deny";

/** Shows the selected session's pending request or question. Only the request that was last drawn can be answered. */
export class PendingInput {
  readonly answerDelay: AnswerDelay = new AnswerDelay(() => this.context.redraw());
  #panel: RequestPanel | QuestionPanel | null = null;

  constructor(readonly context: ConsoleContext) {}

  /** The panel's scroller, or null if the request or question fits in its panel. */
  get scroller(): Scroller | null {
    return this.#panel?.scroller.overflows ? this.#panel.scroller : null;
  }

  /** If there is no space for the panel, this shows nothing, and so nothing can be answered. */
  render(size: Size, { hasFocus }: { hasFocus: boolean }): Row[] {
    const requests = this.#requests();
    const panel = this.#panel = size.rows > BOX_ROWS ? this.#panelFor(requests[0]) : null;
    this.answerDelay.setShownRequest(panel instanceof RequestPanel && hasFocus ? panel.request.id : null);
    return panel instanceof RequestPanel
      ? panel.render(size, {
        hasFocus,
        answerable: this.answerDelay.hasElapsed(panel.request.id),
        count: requests.length,
      })
      : panel?.render(size, { hasFocus }) ?? [];
  }

  answer(answer: Answer): void {
    const { context, answerDelay } = this;
    const { notices, words } = context;
    const panel = this.#panel;
    if (!(panel instanceof RequestPanel)) return notices.showHint(words.nothingToAnswer);
    // Keys can arrive faster than the screen is drawn, and the previous key may have switched tabs.
    if (this.#requests()[0]?.id !== panel.request.id || !answerDelay.hasElapsed(panel.request.id)) {
      // Restart the delay, so that a key that is held down cannot answer once the delay has passed.
      answerDelay.restart();
      return notices.showHint(words.tooSoon);
    }
    if (answer !== "deny" && !panel.fullyShown) return notices.showHint(words.readFirst);
    context.runInBackground(this.decide(panel.request, answer));
  }

  /** The request that the shown session waits on. */
  get request(): Request | undefined {
    return this.#requests()[0];
  }

  #requests(): Request[] {
    const { sessionTabs, answeredIds, shownSession } = this.context;
    return sessionTabs.requestsOf(shownSession).filter(({ id }) => !answeredIds.has(id));
  }

  #panelFor(request: Request | undefined): RequestPanel | QuestionPanel | null {
    const { context } = this;
    const session = context.shownSession;
    const old = this.#panel;
    if (session && request) {
      const same = old instanceof RequestPanel && old.request.id === request.id;
      return same ? old : new RequestPanel(request, session.dir, context);
    }
    const question = session?.question;
    // A question that needs keys is on the agent's own screen, so a panel would only cover it.
    if (!question || question.needsKeys || context.answeredIds.has(question.id)) return null;
    return old instanceof QuestionPanel && old.question.id === question.id
      ? old
      : new QuestionPanel(question, context.words);
  }

  async decide({ id }: Request, answer: Answer, reason?: string): Promise<void> {
    const { context } = this;
    const { t, words, notices, answeredIds } = context;
    answeredIds.add(id);
    const decision = answer === "deny" ? "deny" : "allow";
    const result = await context.client.call("decide", {
      request: id,
      decision,
      reason,
      always: answer === "always",
      ...context.actorParams(),
    })
      .catch((error) => {
        answeredIds.delete(id);
        throw error;
      });
    const { alreadyHandled, grants } = result;
    if (alreadyHandled) notices.showError(words.tooLate(t.decisions[result.decision], t.actor(result)));
    else if (grants?.length) {
      notices.showResult(words.granted(grants.map(({ kind, pattern }) => `${t.kinds[kind]} ${pattern}`)));
    } else if (grants) notices.showResult(`${words.decided.allow} ${t.noGrant(result.coveredBy)}`);
    else notices.showResult(words.decided[decision]);
  }
}
