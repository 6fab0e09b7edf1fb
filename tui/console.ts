// This folder is the console, the full-screen terminal UI for all sessions. `panes/` shows the selected session,
// `dialogs/` has the pages and panels that open over it, `review/` shows and lands its work, `widgets/` has the bars
// and boxes, `input/` reads keys and the mouse, `text/` has styled text, and `words/` has the messages in each
// language. This file runs the console.
import { hasEnded } from "../lib/core/session/session.ts";
import type { Bindings } from "../lib/core/terminal/bindings.ts";
import { COLOUR_QUERIES, colourReplyFilter, type Colours } from "../lib/core/terminal/colours.ts";
import { detachKeyFinder } from "../lib/core/terminal/detach_key.ts";
import { copySequence } from "../lib/core/terminal/frame.ts";
import type { Catalogue } from "../lib/i18n/en/mod.ts";
import { enterFullScreen, type FullScreenTerminal } from "../lib/os/terminal/full_screen.ts";
import { type Clients, ConsoleState } from "./console_state.ts";
import { Display } from "./display.ts";
import { shiftMouse } from "./input/mouse.ts";
import { InputReader } from "./input/reader.ts";
import { Keymap } from "./keymap.ts";
import { handleInput } from "./keys.ts";
import { layOut } from "./layout.ts";
import { TerminalPane } from "./panes/terminal_pane.ts";
import { watchSessions } from "./watch.ts";

/** Turns on bracketed paste, and reports of mouse clicks and the wheel in the encoding that has no column limit. */
const CONSOLE_MODES = "\x1b[?1000;1006;2004h";

export interface ConsoleOptions extends Clients {
  t: Catalogue;
  bindings: Bindings;
  /** Receives the terminal's colours, when it has told them. */
  onColours(colours: Colours): void;
  /** The name of the command that opens the console. It appears in the error when there is no terminal. */
  command: string;
  /** A task that starts when the console opens. `runConsole` waits for it after the console closes. */
  backgroundTask?(consoleState: ConsoleState): Promise<void>;
}

function typingPane({ typing, panes: { current } }: ConsoleState): TerminalPane | null {
  return typing && current instanceof TerminalPane ? current : null;
}

function draw(consoleState: ConsoleState, terminal: FullScreenTerminal, display: Display): void {
  const current = consoleState.shownSession;
  if (!current || hasEnded(current)) consoleState.typing = false;
  consoleState.panes.switchTo(current, consoleState.typing);
  terminal.setModes(typingPane(consoleState)?.modes ?? CONSOLE_MODES);
  display.show(layOut(consoleState, terminal.size));
}

async function readInput(
  consoleState: ConsoleState,
  terminal: FullScreenTerminal,
  onColours: ConsoleOptions["onColours"],
): Promise<void> {
  const findDetachKey = detachKeyFinder(consoleState.keymap.bindings.detach);
  const withoutReplies = colourReplyFilter((colours) => onColours(Object.assign(consoleState.colours, colours)));
  terminal.write(COLOUR_QUERIES);
  const reader = new InputReader((input) => {
    try {
      handleInput(consoleState, input);
    } catch (error) {
      consoleState.reportError(error);
    }
    consoleState.redraw();
  });
  for await (const received of terminal.input()) {
    const chunk = withoutReplies(received);
    if (!chunk) continue;
    const at = findDetachKey(chunk);
    const pane = typingPane(consoleState);
    if (!pane) {
      reader.push(chunk);
      continue;
    }
    const typed = shiftMouse(at < 0 ? chunk : chunk.slice(0, at), 1, pane.viewport.rows);
    if (typed) pane.type(typed);
    consoleState.typing = at < 0;
    if (at >= 0 || consoleState.notices.all.length) consoleState.notices.clear();
  }
}

/** Shows the console until the user quits. Returns the number of sessions that were running at that time. */
export async function runConsole(
  { t, command, backgroundTask, bindings, onColours, ...clients }: ConsoleOptions,
): Promise<number> {
  using terminal = enterFullScreen(command, () => {
    display.invalidate();
    consoleState.redraw();
  });
  const display = new Display(terminal.write);
  const consoleState: ConsoleState = new ConsoleState(t, clients, {
    size: () => terminal.size,
    draw: () => draw(consoleState, terminal, display),
    invalidate: () => display.invalidate(),
    ringBell: () => display.ringBell(),
    copy: (base64) => terminal.write(copySequence(base64)),
  }, new Keymap(bindings));

  const closed = new Promise((resolve) => consoleState.closing.addEventListener("abort", resolve));
  consoleState.redraw();
  consoleState.runInBackground(watchSessions(consoleState));
  const work = backgroundTask?.(consoleState).catch((error) => consoleState.reportError(error));
  try {
    await Promise.race([closed, readInput(consoleState, terminal, onColours)]);
  } finally {
    consoleState.quit();
  }
  await work;
  return consoleState.daemonStopped
    ? 0
    : consoleState.sessionTabs.sessions.filter((session) => !hasEnded(session)).length;
}
