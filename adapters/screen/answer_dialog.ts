import { failure } from "../../lib/i18n/failure.ts";
import type { SettleOptions } from "../contract.ts";
import type { AgentScreen } from "./agent_screen.ts";
import type { Dialog, View } from "./classify.ts";
import { lettersOnly } from "./patterns.ts";

const SELECT = "select:";
const TEXT = "text:";
/** How long to wait for a redraw. While a dialog is being redrawn, it briefly does not match its pattern. */
const REDRAW_MS = 500;
const RESPONSE_TIMEOUT_MS = 8000;
/**
 * A dialog that seems closed may only be half drawn. Such a screen must last this long before the dialog counts as
 * closed.
 */
const CONFIRM_CLOSED_MS = 1500;
const BETWEEN_KEYS: SettleOptions = { firstMs: 1000, quietMs: 150, limitMs: 1500 };

export function isSameDialog(view: View, dialog: Dialog): view is Dialog {
  return view.shows === "dialog" && view.identity === dialog.identity;
}

/** Returns the dialog's current state, or throws if it is gone. The caller must press its key without another wait. */
async function requireSameDialog(screen: AgentScreen, dialog: Dialog): Promise<Dialog> {
  await screen.waitFor(REDRAW_MS, ({ shows }) => shows !== "unknown" && shows !== "blank");
  const view = screen.currentView();
  if (screen.signal.aborted || !isSameDialog(view, dialog)) throw failure("failed", "dialogChanged", screen.agent);
  return view;
}

/**
 * Moves the selection to the option with this label, checking after each arrow key. A fixed number of presses would be
 * a guess, because a person may have moved the selection, and menus wrap around.
 */
async function select(screen: AgentScreen, dialog: Dialog, label: string): Promise<void> {
  const selection = (view: View): number => "options" in view ? view.options.findIndex((o) => o.selected) : -1;
  for (let moves = 0; moves <= dialog.options.length; moves++) {
    const now = await requireSameDialog(screen, dialog);
    const exact = now.options.findIndex((option) => option.label === label);
    const to = exact >= 0 ? exact : now.options.findIndex((option) => option.label.startsWith(label));
    const from = selection(now);
    if (from < 0 || to < 0) break;
    if (from === to) return;
    await screen.terminal.press(to > from ? "Down" : "Up");
    if (!await screen.waitFor(RESPONSE_TIMEOUT_MS, (view) => ![from, -1].includes(selection(view)))) break;
  }
  throw failure("failed", "inputNotTaken", screen.agent, screen.lastOutput());
}

/**
 * Resolves with whether the dialog closed. A dialog wrongly seen as closed would be asked about again, and get a second
 * key.
 */
async function waitForClose(screen: AgentScreen, dialog: Dialog): Promise<boolean> {
  // The agent can ask about the same command twice in a row. Only the transcript then shows that the first dialog
  // closed.
  const isOpen = (view: View): boolean =>
    isSameDialog(view, dialog) && lettersOnly(view.transcript) === lettersOnly(dialog.transcript);
  const isPast = (view: View): boolean => "transcript" in view && !isSameDialog(view, dialog);
  const deadline = performance.now() + RESPONSE_TIMEOUT_MS;
  while (performance.now() < deadline && await screen.waitFor(deadline - performance.now(), (view) => !isOpen(view))) {
    await screen.waitFor(CONFIRM_CLOSED_MS, (view) => isPast(view) || isOpen(view));
    if (!isOpen(screen.currentView())) return true;
  }
  return screen.signal.aborted;
}

/**
 * Presses the keys, each one only if the same dialog is still on screen, and resolves once the dialog has closed. Each
 * entry is a key name, `select:LABEL` to move to an option, or `text:TEXT` to enter text.
 */
export async function answerDialog(screen: AgentScreen, dialog: Dialog, keys: string[]): Promise<void> {
  const { terminal } = screen;
  let seen = dialog;
  for (const [index, key] of keys.entries()) {
    if (key.startsWith(SELECT)) {
      await select(screen, seen, key.slice(SELECT.length));
      continue;
    }
    seen = await requireSameDialog(screen, seen);
    await (key.startsWith(TEXT) ? terminal.paste(key.slice(TEXT.length)) : terminal.press(key));
    if (index === keys.length - 1) break;
    await terminal.settled(BETWEEN_KEYS);
    const view = screen.currentView();
    // A question's dialog is redrawn while its answer is typed.
    const { question } = seen.fields;
    if (question && view.shows === "dialog" && view.fields.question === question) seen = view;
  }
  if (!await waitForClose(screen, seen)) throw failure("failed", "inputNotTaken", screen.agent, screen.lastOutput());
}

/**
 * Like `answerDialog`, but tries a second time, because codex drops the keys that arrive just after it has drawn a
 * notice. If the first keys were only unread, the second ones would reach the next screen. So the agent first has to
 * show that it reads keys, by moving its selection away and back.
 */
export async function dismissNotice(screen: AgentScreen, notice: Dialog, keys: string[]): Promise<void> {
  try {
    await answerDialog(screen, notice, keys);
  } catch (error) {
    const current = notice.options.find(({ selected }) => selected);
    const other = notice.options.find(({ selected }) => !selected);
    if (!current || !other || !isSameDialog(screen.currentView(), notice)) throw error;
    await answerDialog(screen, notice, [SELECT + other.label, SELECT + current.label, ...keys]);
  }
}
