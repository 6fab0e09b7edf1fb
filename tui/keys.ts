// The key bindings and mouse actions that apply while the user is not typing into an agent's terminal.
import { hasEnded, type Session } from "../lib/core/session/session.ts";
import { DEFAULT_KEYS, type KeyCommand } from "../lib/core/terminal/bindings.ts";
import { labelOfKey } from "../lib/core/terminal/key_names.ts";
import type { ConsoleState } from "./console_state.ts";
import { composeDialog } from "./dialogs/compose.ts";
import { confirmDialog } from "./dialogs/confirm.ts";
import { type Dialog, keyOf } from "./dialogs/dialog.ts";
import { openHistory } from "./dialogs/history.ts";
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

async function interrupt(consoleState: ConsoleState, session: Session): Promise<void> {
  const { client, sessionTabs, answeredIds, notices, t } = consoleState;
  // An interrupt denies the session's requests, so a message that is begun next is not a reason for denying one.
  const denied = sessionTabs.requestsOf(session).map(({ id }) => id);
  for (const id of denied) answeredIds.add(id);
  try {
    const { aborted, rejected, queued } = await client.call("abort", {
      session: session.id,
      ...consoleState.actorParams(),
    });
    notices.showResult(t.aborted(aborted, rejected, queued));
  } catch (error) {
    for (const id of denied) answeredIds.delete(id);
    throw error;
  }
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
  const { words, keymap } = consoleState;
  const labelFor = (name: CommandName): string => labelOfKey(keymap.bindings[name][0]!);
  const names = COMMAND_NAMES.filter((name) => name !== "palette");
  const rows = alignColumns(
    names.map((name) => [span(labelFor(name), "cyan"), span(words.commands[name])]),
  );
  const items = names.map((name, index) => ({
    row: rows[index]!,
    keywords: name,
    // A request can only be answered while it has the focus, so that it is read first.
    choose: () =>
      name === "allow" || name === "always" || name === "deny"
        ? consoleState.notices.showHint(words.pressAtRequest(labelFor(name)))
        : COMMANDS[name](consoleState),
  }));
  consoleState.setDialog(pickerDialog(consoleState, { title: words.palette, verb: words.keys.run, items }));
}

type CommandName = Exclude<KeyCommand, "detach">;

const COMMANDS: Record<CommandName, Action> = {
  nextWaiting: ({ sessionTabs, notices, words }) =>
    sessionTabs.selectNextWaiting() || notices.showHint(words.nobodyWaits),
  find: findSession,
  start: (consoleState) => consoleState.setDialog(new StartForm(consoleState)),
  message: withSelectedSession((consoleState, session) => consoleState.setDialog(composeDialog(consoleState, session))),
  diff: inBackground(showDiff),
  check: inBackground(work.check),
  merge: inBackground(work.merge),
  undo: withSelectedSession(work.undo),
  sync: withSelectedSession(work.sync),
  pullRequest: withSelectedSession(work.pullRequest),
  discard: withSelectedSession(work.discard),
  compare: withSelectedSession(work.compare),
  shell: inBackground(openShell),
  mode: withSelectedSession(choosePermissionMode),
  queued: inBackground(chooseQueued),
  interrupt: inBackground(interrupt),
  type: withSelectedSession(startTyping),
  stop: withSelectedSession((consoleState, session) =>
    hasEnded(session)
      ? consoleState.sessionTabs.dismiss(session.id)
      : consoleState.setDialog(confirmStop(consoleState, session))
  ),
  allow: ({ pendingInput }) => pendingInput.answer("once"),
  always: ({ pendingInput }) => pendingInput.answer("always"),
  deny: ({ pendingInput }) => pendingInput.answer("deny"),
  denyWhy: withSelectedSession(denyWithReason),
  summary: withSelectedSession((consoleState, session) => consoleState.setDialog(summaryPage(consoleState, session))),
  jobs: withSelectedSession((consoleState, session) => consoleState.setDialog(new JobsPage(consoleState, session))),
  overview: (consoleState) => consoleState.setDialog(overviewPage(consoleState)),
  previous: ({ sessionTabs }) => sessionTabs.selectAdjacent(-1),
  next: ({ sessionTabs }) => sessionTabs.selectAdjacent(1),
  up: (consoleState) => moveInSidebar(consoleState, -1),
  down: (consoleState) => moveInSidebar(consoleState, 1),
  history: openHistory,
  latest: ({ panes }) => panes.current?.scroll(Infinity),
  redraw: repaint,
  palette: showPalette,
  help: (consoleState) => consoleState.setDialog(helpPage(consoleState)),
  quit,
};
const COMMAND_NAMES = Object.keys(COMMANDS) as CommandName[];
const BINDINGS: [keys: string[], action: Action][] = [
  ...COMMAND_NAMES.map((name): [string[], Action] => [DEFAULT_KEYS[name], COMMANDS[name]]),
  [["C-c"], quit],
  ...Array.from(
    { length: 9 },
    (_, index): [string[], Action] => [[`${index + 1}`], ({ sessionTabs }) => sessionTabs.select(index)],
  ),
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
  } else if (input.type === "key") handleKey(consoleState, consoleState.keymap.toDefault(input.name));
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
