import { processLoginEnv } from "../../lib/client/own_process.ts";
import { hasEnded, type Session } from "../../lib/core/session/session.ts";
import { formatNotice } from "../../lib/i18n/notice.ts";
import type { ConsoleState } from "../console_state.ts";
import { Editor } from "../input/editor.ts";
import { labelOf } from "../session_tabs.ts";
import { span } from "../text/row.ts";
import { box, BOX_ROWS, BOX_SIDE, innerWidth } from "../widgets/box.ts";
import type { Hint } from "../widgets/hints.ts";
import { type Dialog, keyOf } from "./dialog.ts";

const MAX_ROWS = 8;

async function send(consoleState: ConsoleState, { id, question }: Session, text: string, now: boolean): Promise<void> {
  const { t, notices, unsentMessages, answeredIds } = consoleState;
  if (question) answeredIds.add(question.id);
  try {
    const receipt = await consoleState.client.call("say", {
      session: id,
      text,
      now,
      ...processLoginEnv(),
      ...consoleState.actorParams(),
    });
    for (const notice of receipt.notices) notices.showResult(formatNotice(t, notice));
    if (receipt.status !== "accepted" && receipt.status !== "answered") notices.showHint(t.receipts[receipt.status]);
  } catch (error) {
    if (question) answeredIds.delete(question.id);
    unsentMessages.set(id, text);
    consoleState.reportError(error);
    notices.showResult(consoleState.words.messageKept);
  }
}

/** Returns the dialog for writing a message to a session, an answer to its question, or why its request is denied. */
export function composeDialog(consoleState: ConsoleState, opened: Session, { isDenial = false } = {}): Dialog {
  const { words } = consoleState;
  const editor = new Editor(consoleState.unsentMessages.get(opened.id));
  consoleState.unsentMessages.delete(opened.id);
  const latest = (): Session => consoleState.sessionTabs.sessions.find(({ id }) => id === opened.id) ?? opened;
  const questionIdOf = ({ question }: Session): string | null => question && !question.needsKeys ? question.id : null;
  let targetQuestionId = questionIdOf(opened);

  let request = consoleState.pendingInput.request;

  const deny = async (): Promise<void> => {
    const { text } = editor;
    consoleState.setDialog(null);
    try {
      await consoleState.pendingInput.decide(request!, "deny", text.trim() || undefined);
    } catch (error) {
      consoleState.unsentMessages.set(opened.id, text);
      throw error;
    }
  };
  const submitReason = (): void => {
    if (consoleState.pendingInput.request?.id === request!.id) return consoleState.runInBackground(deny());
    request = undefined;
    consoleState.notices.showError(words.requestWent);
  };
  const submit = ({ now = false } = {}): void => {
    const session = latest();
    if (!editor.text.trim()) return consoleState.setDialog(null);
    // A session treats its next message as the answer to its open question. So if a question has appeared or gone while
    // the user was typing, warn before sending.
    if (questionIdOf(session) !== targetQuestionId) {
      targetQuestionId = questionIdOf(session);
      return consoleState.notices.showError(targetQuestionId ? words.questionCame : words.questionWent);
    }
    consoleState.setDialog(null);
    consoleState.panes.current?.scroll(Infinity);
    consoleState.runInBackground(send(consoleState, session, editor.text, now));
  };

  return {
    kind: "panel",
    get hints() {
      const { keys } = words;
      const sending: Hint[] = request
        ? [["Enter", keys.denyWithIt], ["Ctrl-Q", keys.queueIt]]
        : latest().state === "busy"
        ? [["Enter", keys.queueIt], ["Ctrl-S", keys.sendNow]]
        : [["Enter", keys.send]];
      return [...sending, ["Ctrl-J", keys.newLine], ["Esc", keys.cancel]] satisfies Hint[];
    },
    render({ cols, rows }) {
      const session = latest();
      const title = request
        ? words.denyAndTell
        : questionIdOf(session)
        ? words.answerTo
        : hasEnded(session)
        ? words.resumeWith
        : words.messageTo;
      const { rows: content, cursor } = editor.render(innerWidth(cols), Math.min(MAX_ROWS, rows - BOX_ROWS));
      return {
        rows: box(content, cols, { style: "cyan", top: [[span(title(labelOf(session)), "bold")]], bottom: [[]] }),
        cursor: { x: cursor.x + BOX_SIDE, y: cursor.y + 1 },
      };
    },
    handle(input) {
      const key = keyOf(input);
      if (key === "enter" && request && (editor.text.trim() || isDenial)) submitReason();
      else if (key === "enter" || key === "C-q") submit();
      else if (key === "C-s") submit({ now: true });
      else if (key === "C-j" || key === "M-enter") editor.insert("\n");
      else editor.handle(input);
    },
  };
}
