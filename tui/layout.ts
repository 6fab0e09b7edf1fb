// Lays out the screen. From top to bottom it has the tabs, the session and the sidebar or else a page, the
// session's request or question, a dialog's panel, and the status bar.
import type { Size } from "../lib/core/terminal/frame.ts";
import { BAR_ROWS, type ConsoleState } from "./console_state.ts";
import type { Cursor, Picture } from "./display.ts";
import { labelOf, needsPerson } from "./session_tabs.ts";
import { paint } from "./text/paint.ts";
import { paragraph, type Row, span } from "./text/row.ts";
import { sessionStatus } from "./widgets/session_status.ts";
import { sidebarWidth } from "./widgets/sidebar.ts";
import { type Status, statusBar } from "./widgets/status_bar.ts";
import { daemonStoppedRows, welcomeRows } from "./widgets/welcome.ts";

const MIN_SIZE: Size = { cols: 24, rows: 8 };
const BLANK_LINE = "\x1b[K";
const ZERO_SIZE: Size = { cols: 0, rows: 0 };

function statusOf(consoleState: ConsoleState): Status {
  const { words, sessionTabs, dialog, notices: { all: notices } } = consoleState;
  if (!consoleState.typing) return { notices, ...sessionStatus(consoleState), ...dialog && { hints: dialog.hints } };
  const waiting = sessionTabs.sessions.filter(needsPerson).length;
  return {
    notices,
    state: [
      span(` ${words.typingInto(labelOf(sessionTabs.current!))} `, "selected"),
      span(waiting ? ` ${words.keys.waiting(waiting)}` : "", "barYellow"),
    ],
    detail: [],
    hints: [[words.keyFor("Ctrl-]"), words.keys.back]],
  };
}

function renderMainArea(consoleState: ConsoleState, size: Size): Picture {
  const { sessionTabs, panes, words } = consoleState;
  if (consoleState.shownSession) return panes.render(size);
  const rows = consoleState.daemonStopped
    ? daemonStoppedRows(words, size)
    : sessionTabs.loaded
    ? welcomeRows(words, size)
    : [];
  return { rows: rows.map((row) => paint(row, size.cols)), cursor: null };
}

function padRows(rows: string[], count: number): string[] {
  return Array.from({ length: count }, (_, y) => rows[y] ?? BLANK_LINE);
}

function offsetCursor(cursor: Cursor | undefined, by: number, rows: number): Cursor {
  return cursor && cursor.y < rows ? { x: cursor.x, y: cursor.y + by } : null;
}

export function layOut(consoleState: ConsoleState, { cols, rows }: Size): Picture {
  const { sessionTabs, dialog, pendingInput, typing } = consoleState;
  const painted = (part: Row[]): string[] => part.map((row) => paint(row, cols));
  if (cols < MIN_SIZE.cols || rows < MIN_SIZE.rows) {
    pendingInput.render(ZERO_SIZE, { hasFocus: false });
    return { rows: padRows(painted(paragraph(consoleState.words.tooSmall, cols)), rows), cursor: null };
  }

  // While the user types into the agent, its terminal has the size of the pane, so nothing may take a row from the
  // pane.
  const maxStatusRows = typing ? 1 : Math.floor(rows / 4);
  let freeRows = rows - BAR_ROWS + 1 - statusBar(statusOf(consoleState), cols, maxStatusRows).length;
  const panel = dialog?.render({ cols, rows: freeRows });
  const panelRows = panel?.rows.slice(0, freeRows) ?? [];
  freeRows -= panelRows.length;
  const pendingRows = pendingInput.render(typing ? ZERO_SIZE : { cols, rows: freeRows }, { hasFocus: !dialog });
  freeRows -= pendingRows.length;
  consoleState.paneRows = freeRows;
  const paneCols = consoleState.shownSession ? cols - sidebarWidth(cols) : cols;
  const pane = renderMainArea(consoleState, { cols: paneCols, rows: freeRows });
  const sidebar = paneCols < cols
    ? consoleState.sidebar.render(consoleState, sessionTabs.sessions, sessionTabs.current?.id, {
      cols: cols - paneCols,
      rows: freeRows,
    })
    : [];
  // Render the status bar again. It shows the pane's scroll position, which is known only after the pane has rendered.
  const status = statusBar(statusOf(consoleState), cols, maxStatusRows);

  return {
    rows: [
      paint(
        consoleState.tabBar.render(consoleState.shownSession ? sessionTabs.sessions : [], sessionTabs.index, cols),
        cols,
      ),
      ...padRows(pane.rows, freeRows).map((row, y) => sidebar[y] ? row + paint(sidebar[y], cols, paneCols) : row),
      ...painted([...pendingRows, ...panelRows, ...status]),
    ],
    cursor: panel
      ? offsetCursor(panel.cursor, 1 + freeRows + pendingRows.length, panelRows.length)
      : offsetCursor(pane.cursor, 1, freeRows),
  };
}
