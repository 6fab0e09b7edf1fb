// The key bindings and mouse actions that apply while the user is not typing into an agent's terminal.
import { hasEnded, type Session } from "../lib/core/session/session.ts";
import type { ConsoleState } from "./console_state.ts";
import { composeDialog } from "./dialogs/compose.ts";
import { confirmDialog } from "./dialogs/confirm.ts";
import { type Dialog, keyOf } from "./dialogs/dialog.ts";
import { openHistory } from "./dialogs/history.ts";
import { JobsPage } from "./dialogs/jobs.ts";
import { overviewPage } from "./dialogs/overview.ts";
import { pager } from "./dialogs/pager.ts";
import { helpPage, summaryPage } from "./dialogs/pages.ts";
import { StartForm } from "./dialogs/start_form.ts";
import type { Input } from "./input/decode.ts";
import * as work from "./review/actions.ts";
import { scrollRowsForKey } from "./scroller.ts";
import { labelOf } from "./session_tabs.ts";

type Action = (consoleState: ConsoleState) => void;

function confirmStop(consoleState: ConsoleState, session: Session): Dialog {
  const { words } = consoleState;
  const label = labelOf(session);
  const act = async (): Promise<void> => {
    consoleState.notices.showHint(words.stopping(label));
    await consoleState.client.call("kill", { session: session.id });
    consoleState.notices.showHint(words.stopped(label));
  };
  return confirmDialog(consoleState, {
    ...{ title: words.stopQuestion(label), text: words.stopMeans(session.branch), style: "red" },
    choices: [{ key: "y", meaning: words.keys.stop, act }, { key: "n", meaning: words.keys.keep }],
  });
}

function quit(consoleState: ConsoleState): void {
  const { words, unsentComments } = consoleState;
  if (!unsentComments.size) return consoleState.quit();
  const act = (): Promise<void> => Promise.resolve(consoleState.quit());
  consoleState.setDialog(confirmDialog(consoleState, {
    ...{ title: words.quitQuestion, text: words.commentsUnsent, style: "red" },
    choices: [{ key: "y", meaning: words.keys.quit, act }, { key: "n", meaning: words.keys.cancel }],
  }));
}

/** The page is loaded only when it is needed, because it brings the syntax of many languages. */
async function showDiff(consoleState: ConsoleState, session: Session): Promise<void> {
  const loading = pager(consoleState, { title: consoleState.words.changesOf(labelOf(session)), key: "d", load() {} });
  consoleState.setDialog(loading);
  let page: Dialog | null = null;
  try {
    page = await (await import("./review/diff_page.ts")).DiffPage.open(consoleState, session);
  } finally {
    if (consoleState.dialog === loading) consoleState.setDialog(page);
  }
}

function inBackground(act: (consoleState: ConsoleState, session: Session) => Promise<void>): Action {
  return withSelectedSession((consoleState, session) => consoleState.runInBackground(act(consoleState, session)));
}

function withSelectedSession(act: (consoleState: ConsoleState, session: Session) => void): Action {
  return (consoleState) =>
    consoleState.sessionTabs.current
      ? act(consoleState, consoleState.sessionTabs.current)
      : consoleState.notices.showHint(consoleState.words.noSession);
}

async function interrupt(consoleState: ConsoleState, { id }: Session): Promise<void> {
  const { aborted, rejected, queued } = await consoleState.client.call("abort", {
    session: id,
    ...consoleState.actorParams(),
  });
  consoleState.notices.showResult(consoleState.t.aborted(aborted, rejected, queued));
}

function startTyping(consoleState: ConsoleState, session: Session): void {
  // Selecting the current tab again cancels a pending selection. Otherwise a session that is still starting would
  // become selected and receive the typed keys.
  consoleState.sessionTabs.select(consoleState.sessionTabs.index);
  if (hasEnded(session)) consoleState.notices.showHint(consoleState.words.hasEnded);
  else if (session.mode === "native") consoleState.notices.showHint(consoleState.words.noTerminal);
  else consoleState.typing = true;
}

function repaint({ surface, panes }: ConsoleState): void {
  surface.invalidate();
  panes.close();
}

const BINDINGS: [keys: string[], action: Action][] = [
  [["left", "["], ({ sessionTabs }) => sessionTabs.selectAdjacent(-1)],
  [["right", "]"], ({ sessionTabs }) => sessionTabs.selectAdjacent(1)],
  ...Array.from(
    { length: 9 },
    (_, index): [string[], Action] => [[`${index + 1}`], ({ sessionTabs }) => sessionTabs.select(index)],
  ),
  [
    ["tab"],
    ({ sessionTabs, notices, words }) => sessionTabs.selectNextWaiting() || notices.showHint(words.nobodyWaits),
  ],
  [["y"], ({ pendingInput }) => pendingInput.answer("once")],
  [["a"], ({ pendingInput }) => pendingInput.answer("always")],
  [["n"], ({ pendingInput }) => pendingInput.answer("deny")],
  [["i"], withSelectedSession((consoleState, session) => consoleState.setDialog(composeDialog(consoleState, session)))],
  [["b"], inBackground(interrupt)],
  [["enter"], withSelectedSession(startTyping)],
  [["c"], (consoleState) => consoleState.setDialog(new StartForm(consoleState))],
  [
    ["x"],
    withSelectedSession((consoleState, session) =>
      hasEnded(session)
        ? consoleState.sessionTabs.dismiss(session.id)
        : consoleState.setDialog(confirmStop(consoleState, session))
    ),
  ],
  [["s"], withSelectedSession((consoleState, session) => consoleState.setDialog(summaryPage(consoleState, session)))],
  [["d"], inBackground(showDiff)],
  [["K"], inBackground(work.check)],
  [["M"], inBackground(work.merge)],
  [["U"], withSelectedSession(work.undo)],
  [["S"], withSelectedSession(work.sync)],
  [["P"], withSelectedSession(work.pullRequest)],
  [["D"], withSelectedSession(work.discard)],
  [["="], withSelectedSession(work.compare)],
  [["m"], withSelectedSession((consoleState, session) => consoleState.setDialog(new JobsPage(consoleState, session)))],
  [["o"], (consoleState) => consoleState.setDialog(overviewPage(consoleState))],
  [["S-pageup"], openHistory],
  [["end", "escape"], ({ panes }) => panes.current?.scroll(Infinity)],
  [["r", "C-l"], repaint],
  [["?"], (consoleState) => consoleState.setDialog(helpPage(consoleState))],
  [["q", "C-c"], quit],
];
export const ACTIONS = new Map(BINDINGS.flatMap(([keys, action]) => keys.map((key) => [key, action])));
/** The keys that work while the daemon is stopped. All other keys act on sessions. */
const KEYS_WHILE_STOPPED = new Set(["c", "r", "C-l", "?", "q", "C-c"]);

function handleKey(consoleState: ConsoleState, key: string): void {
  if (consoleState.daemonStopped && !KEYS_WHILE_STOPPED.has(key)) {
    // Enter starts the daemon, which any call does.
    return key === "enter" ? consoleState.runInBackground(consoleState.client.call("list", {})) : undefined;
  }
  const { pendingInput: { scroller, answerDelay }, panes } = consoleState;
  const action = ACTIONS.get(key);
  const rows = scrollRowsForKey(key, scroller?.height ?? consoleState.paneRows);
  if (action) action(consoleState);
  else if (rows) (scroller ?? panes.current)?.scroll(rows);
  // A user who types words here has mistaken the console for a prompt, so their next letter must not answer a request.
  else answerDelay.restart();
}

export function handleInput(consoleState: ConsoleState, input: Input): void {
  const { dialog, sessionTabs, pendingInput, panes, notices } = consoleState;
  notices.clear();
  if (dialog) {
    const leaves = ["escape", "C-c"].includes(keyOf(input));
    if (!leaves) dialog.handle(input.type === "click" ? { ...input, y: input.y - 1 } : input);
    else if (!dialog.back?.()) consoleState.setDialog(null);
  } else if (input.type === "key") handleKey(consoleState, consoleState.keymap.toDefault(input.name));
  else if (input.type === "paste") {
    pendingInput.answerDelay.restart();
    notices.showHint(consoleState.words.pasteIgnored);
  } else if (input.type === "wheel") {
    (input.y > consoleState.paneRows ? pendingInput.scroller : panes.current)?.scroll(input.rows);
  } else if (input.y === 0) sessionTabs.select(consoleState.tabBar.indexAt(input.x) ?? sessionTabs.index);
}
