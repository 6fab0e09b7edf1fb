import { failure } from "../../lib/i18n/failure.ts";
import type { SettleOptions } from "../contract.ts";
import type { AgentScreen } from "./agent_screen.ts";
import type { Dialog, View } from "./classify.ts";
import { letters } from "./patterns.ts";

const SELECT = "select:";
const TEXT = "text:";
/** A dialog that is being redrawn is, for an instant, no dialog. */
const REDRAW_MS = 500;
const REACT_MS = 8000;
/** How long a screen that could be a half-drawn frame of the same dialog has to last. */
const DOUBT_MS = 1500;
const BETWEEN_KEYS: SettleOptions = { firstMs: 1000, quietMs: 150, limitMs: 1500 };

export function isSameDialog(view: View, dialog: Dialog): view is Dialog {
  return view.shows === "dialog" && view.identity === dialog.identity;
}

/** The dialog as it is now. The caller presses its key without waiting for anything else. */
async function stillThere(screen: AgentScreen, dialog: Dialog): Promise<Dialog> {
  await screen.within(REDRAW_MS, ({ shows }) => shows !== "unknown" && shows !== "blank");
  const view = screen.look();
  if (screen.signal.aborted || !isSameDialog(view, dialog)) throw failure("failed", "dialogChanged", screen.agent);
  return view;
}

/** A person may have moved the selection, and menus wrap around, so a fixed number of arrows would be a guess. */
async function select(screen: AgentScreen, dialog: Dialog, label: string): Promise<void> {
  const selection = (view: View): number => "options" in view ? view.options.findIndex((o) => o.selected) : -1;
  for (let moves = 0; moves <= dialog.options.length; moves++) {
    const now = await stillThere(screen, dialog);
    const exact = now.options.findIndex((option) => option.label === label);
    const to = exact >= 0 ? exact : now.options.findIndex((option) => option.label.startsWith(label));
    const from = selection(now);
    if (from < 0 || to < 0) break;
    if (from === to) return;
    await screen.terminal.press(to > from ? "Down" : "Up");
    if (!await screen.within(REACT_MS, (view) => ![from, -1].includes(selection(view)))) break;
  }
  throw failure("failed", "inputNotTaken", screen.agent, screen.lastWords());
}

/** A dialog that was wrongly taken for closed would be asked about again, and get a second key. */
async function closes(screen: AgentScreen, dialog: Dialog): Promise<boolean> {
  // The same command can be asked about twice running, and then only the transcript shows that the first has gone.
  const isOpen = (view: View): boolean =>
    isSameDialog(view, dialog) && letters(view.transcript) === letters(dialog.transcript);
  const isPast = (view: View): boolean => "transcript" in view && !isSameDialog(view, dialog);
  const deadline = performance.now() + REACT_MS;
  while (performance.now() < deadline && await screen.within(deadline - performance.now(), (view) => !isOpen(view))) {
    await screen.within(DOUBT_MS, (view) => isPast(view) || isOpen(view));
    if (!isOpen(screen.look())) return true;
  }
  return screen.signal.aborted;
}

/**
 * Presses the keys, each only while the same dialog is on screen, and resolves once that has closed. Besides key names
 * and `select:LABEL`, `text:TEXT` enters text.
 */
export async function answerDialog(screen: AgentScreen, dialog: Dialog, keys: string[]): Promise<void> {
  const { terminal } = screen;
  let seen = dialog;
  for (const [index, key] of keys.entries()) {
    if (key.startsWith(SELECT)) {
      await select(screen, seen, key.slice(SELECT.length));
      continue;
    }
    seen = await stillThere(screen, seen);
    await (key.startsWith(TEXT) ? terminal.paste(key.slice(TEXT.length)) : terminal.press(key));
    if (index === keys.length - 1) break;
    await terminal.settled(BETWEEN_KEYS);
    const view = screen.look();
    // A question is drawn anew as its answer is written.
    const { question } = seen.fields;
    if (question && view.shows === "dialog" && view.fields.question === question) seen = view;
  }
  if (!await closes(screen, seen)) throw failure("failed", "inputNotTaken", screen.agent, screen.lastWords());
}
