// The key bindings and mouse actions that apply while the user is not typing into an agent's terminal.
import { hasEnded, type Session } from "../lib/core/session/session.ts";
import type { ConsoleState } from "./console_state.ts";
import { composeDialog } from "./dialogs/compose.ts";
import { confirmDialog } from "./dialogs/confirm.ts";
import { type Dialog, keyOf } from "./dialogs/dialog.ts";
import { JobsPage } from "./dialogs/jobs.ts";
import { overviewPage } from "./dialogs/overview.ts";
import { pager } from "./dialogs/pager.ts";
import { helpPage, summaryPage } from "./dialogs/pages.ts";
import { pickerDialog } from "./dialogs/picker.ts";
import { choosePermissionMode, chooseQueued, findSession } from "./dialogs/session_pickers.ts";
import { StartForm } from "./dialogs/start_form.ts";
import type { Input } from "./input/decode.ts";
import { openShell } from "./open_shell.ts";
import * as work from "./review/actions.ts";
import { scrollRowsForKey } from "./scroller.ts";
import { labelOf } from "./session_tabs.ts";
import { span } from "./text/row.ts";
import { alignColumns } from "./widgets/list.ts";
import { sidebarGroups, sidebarWidth } from "./widgets/sidebar.ts";
import type { ConsoleWords } from "./words/en.ts";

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

function denyWithReason(consoleState: ConsoleState, session: Session): void {
  if (!consoleState.pendingInput.request) consoleState.notices.showHint(consoleState.words.nothingToAnswer);
  else consoleState.setDialog(composeDialog(consoleState, session, { isDenial: true }));
}

function moveInSidebar({ sessionTabs }: ConsoleState, by: 1 | -1): void {
  const ids = sidebarGroups(sessionTabs.sessions).flatMap(([, group]) => group.map(([{ id }]) => id));
  const id = ids[ids.indexOf(sessionTabs.current?.id ?? "") + by];
  if (id) sessionTabs.selectWhenListed(id);
}

function showPalette(consoleState: ConsoleState): void {
  const { words } = consoleState;
  const names = (Object.keys(COMMANDS) as CommandName[]).filter((name) => name !== "palette");
  const rows = alignColumns(
    names.map((name) => [span(keyLabel(keysOf(name)[0] ?? ""), "cyan"), span(words.commands[name])]),
  );
  const items = names.map((name, index) => ({
    row: rows[index]!,
    keywords: name,
    // A request can only be answered while it has the focus, so that it is read first.
    choose: () =>
      name === "allow" || name === "always" || name === "deny"
        ? consoleState.notices.showHint(words.pressAtRequest(keyLabel(keysOf(name)[0] ?? "")))
        : COMMANDS[name][1](consoleState),
  }));
  consoleState.setDialog(pickerDialog(consoleState, { title: words.palette, verb: words.keys.run, items }));
}

function keyLabel(key: string): string {
  return ARROWS[key] ?? (key.length > 1 ? key[0]!.toUpperCase() + key.slice(1) : key).replace(/^C-/, "Ctrl-");
}

function keysOf(name: CommandName): string[] {
  return COMMANDS[name][0];
}

type CommandName = keyof ConsoleWords["commands"];

const ARROWS: Record<string, string> = { left: "←", right: "→", up: "↑", down: "↓" };
const COMMANDS: Record<CommandName, [keys: string[], action: Action]> = {
  waiting: [
    ["tab"],
    ({ sessionTabs, notices, words }) => sessionTabs.selectNextWaiting() || notices.showHint(words.nobodyWaits),
  ],
  find: [["/"], findSession],
  start: [["c"], (consoleState) => consoleState.setDialog(new StartForm(consoleState))],
  message: [
    ["i"],
    withSelectedSession((consoleState, session) => consoleState.setDialog(composeDialog(consoleState, session))),
  ],
  diff: [["d"], inBackground(showDiff)],
  check: [["K"], inBackground(work.check)],
  merge: [["M"], inBackground(work.merge)],
  undo: [["U"], withSelectedSession(work.undo)],
  sync: [["S"], withSelectedSession(work.sync)],
  pr: [["P"], withSelectedSession(work.pullRequest)],
  discard: [["D"], withSelectedSession(work.discard)],
  compare: [["="], withSelectedSession(work.compare)],
  shell: [["!"], inBackground(openShell)],
  mode: [["p"], withSelectedSession(choosePermissionMode)],
  queued: [["w"], inBackground(chooseQueued)],
  interrupt: [["b"], inBackground(interrupt)],
  type: [["enter"], withSelectedSession(startTyping)],
  stop: [
    ["x"],
    withSelectedSession((consoleState, session) =>
      hasEnded(session)
        ? consoleState.sessionTabs.dismiss(session.id)
        : consoleState.setDialog(confirmStop(consoleState, session))
    ),
  ],
  allow: [["y"], ({ pendingInput }) => pendingInput.answer("once")],
  always: [["a"], ({ pendingInput }) => pendingInput.answer("always")],
  deny: [["n"], ({ pendingInput }) => pendingInput.answer("deny")],
  denyWhy: [["N"], withSelectedSession(denyWithReason)],
  summary: [
    ["s"],
    withSelectedSession((consoleState, session) => consoleState.setDialog(summaryPage(consoleState, session))),
  ],
  jobs: [
    ["m"],
    withSelectedSession((consoleState, session) => consoleState.setDialog(new JobsPage(consoleState, session))),
  ],
  overview: [["o"], (consoleState) => consoleState.setDialog(overviewPage(consoleState))],
  previous: [["left", "["], ({ sessionTabs }) => sessionTabs.selectAdjacent(-1)],
  next: [["right", "]"], ({ sessionTabs }) => sessionTabs.selectAdjacent(1)],
  up: [["k"], (consoleState) => moveInSidebar(consoleState, -1)],
  down: [["j"], (consoleState) => moveInSidebar(consoleState, 1)],
  live: [["end", "escape"], ({ panes }) => panes.current?.scroll(Infinity)],
  redraw: [["r", "C-l"], repaint],
  palette: [[":", "C-p"], showPalette],
  help: [["?"], (consoleState) => consoleState.setDialog(helpPage(consoleState))],
  quit: [["q", "C-c"], quit],
};
const BINDINGS: [keys: string[], action: Action][] = [
  ...Object.values(COMMANDS),
  ...Array.from(
    { length: 9 },
    (_, index): [string[], Action] => [[`${index + 1}`], ({ sessionTabs }) => sessionTabs.select(index)],
  ),
];
const ACTIONS = new Map(BINDINGS.flatMap(([keys, action]) => keys.map((key) => [key, action])));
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
  consoleState.markRead();
  dispatch(consoleState, input);
  consoleState.markRead();
}

function dispatch(consoleState: ConsoleState, input: Input): void {
  const { dialog, sessionTabs, pendingInput, panes, notices, sidebar } = consoleState;
  const { cols } = consoleState.surface.size();
  notices.clear();
  if (dialog) {
    const leaves = ["escape", "C-c"].includes(keyOf(input));
    if (!leaves) dialog.handle(input.type === "click" ? { ...input, y: input.y - 1 } : input);
    else if (!dialog.back?.()) consoleState.setDialog(null);
  } else if (input.type === "key") handleKey(consoleState, input.name);
  else if (input.type === "paste") {
    pendingInput.answerDelay.restart();
    notices.showHint(consoleState.words.pasteIgnored);
  } else if (input.x >= cols - sidebarWidth(cols) && input.y > 0 && input.y <= consoleState.paneRows) {
    const id = sidebar.sessionAt(input.y - 1);
    if (input.type === "wheel") sidebar.scroll(input.rows);
    else if (id) sessionTabs.selectWhenListed(id);
  } else if (input.type === "wheel") {
    (input.y > consoleState.paneRows ? pendingInput.scroller : panes.current)?.scroll(input.rows);
  } else if (input.y === 0) sessionTabs.select(consoleState.tabBar.indexAt(input.x) ?? sessionTabs.index);
}
