import { type Session, STATE_BADGES } from "../../lib/core/session/session.ts";
import { relativeTo } from "../../lib/core/text/fields.ts";
import { badge } from "../../lib/show/colours.ts";
import { shortPath } from "../../lib/show/session.ts";
import { workText } from "../../lib/show/session_list.ts";
import { agentText } from "../../lib/show/machine.ts";
import type { ConsoleState } from "../console_state.ts";
import { scrollRowsForKey } from "../scroller.ts";
import { labelOf, needsPerson } from "../session_tabs.ts";
import { type Row, type Span, span } from "../text/row.ts";
import { box, BOX_ROWS, innerWidth } from "../widgets/box.ts";
import { alignColumns, highlightRow, padRows } from "../widgets/list.ts";
import { stateText } from "../widgets/session_status.ts";
import { type Dialog, keyOf } from "./dialog.ts";

const COLUMN_WIDTH = 22;
/** How many characters of a command or an error are kept. This is enough to fill any row. */
const MAX_DETAIL_CHARS = 1000;

/** Returns what the session is waiting for, or else its error, or else its task, branch or folder. */
function detailOf({ t, sessionTabs }: ConsoleState, session: Session): Span {
  const [request] = sessionTabs.requestsOf(session);
  const brief = (text: string): string => text.slice(0, MAX_DETAIL_CHARS).toWellFormed();
  if (request) {
    const subject = request.command ?? request.paths.map((path) => relativeTo(session.dir, path)).join(" ");
    const danger = request.risk === "danger";
    return span(brief(`${danger ? t.risks.danger : t.kinds[request.kind]}: ${subject}`), danger ? "red" : "yellow");
  }
  if (session.question) return span(brief(session.question.text), "yellow");
  return session.error
    ? span(brief(session.error), "red")
    : span(session.title ?? session.branch ?? shortPath(session.dir), "dim");
}

function table(consoleState: ConsoleState): Row[] {
  const cells = consoleState.sessionTabs.sessions.map((session, index) => {
    const { colour } = badge(session);
    return [
      span(String(index + 1), "dim"),
      span(`${STATE_BADGES[session.state]} ${stateText(consoleState, session)}`, ...colour ? [colour] : []),
      span(labelOf(session), "bold"),
      span(agentText(session)),
      span(workText(consoleState.t, session)),
      detailOf(consoleState, session),
    ];
  });
  return alignColumns(cells, COLUMN_WIDTH);
}

/** Returns a page that lists every session, one on each row, and stays up to date. */
export function overviewPage(consoleState: ConsoleState): Dialog {
  const { words, sessionTabs } = consoleState;
  let [selected, top, height] = [Math.max(0, sessionTabs.index), 0, 0];
  const move = (by: number): void =>
    void (selected = Math.max(0, Math.min(sessionTabs.sessions.length - 1, selected + by)));
  const openSession = (index: number): void => {
    sessionTabs.select(index);
    consoleState.setDialog(null);
  };
  return {
    kind: "page",
    hints: [["↑↓", words.keys.choose], ["Enter", words.keys.open], ["Esc", words.keys.close]],
    render({ cols, rows }) {
      const all = table(consoleState);
      height = rows - BOX_ROWS;
      top = Math.max(0, selected + 1 - height, Math.min(top, selected, all.length - height));
      const content = all.slice(top).map((row, y) => top + y === selected ? highlightRow(row, innerWidth(cols)) : row);
      return {
        rows: box(padRows(content, height), cols, {
          style: "dim",
          top: [[span(words.overview(all.length, sessionTabs.sessions.filter(needsPerson).length), "bold")]],
          bottom: [[], all.length > height ? [span(`${top + 1}-${top + height}/${all.length}`)] : []],
        }),
      };
    },
    handle(input) {
      const key = keyOf(input);
      if (input.type === "wheel") move(input.rows);
      else if (input.type === "click" && input.y >= 1 && input.y <= height) openSession(top + input.y - 1);
      else if (key === "enter") openSession(selected);
      else if (key === "o" || key === "q") consoleState.setDialog(null);
      else if (key === "home" || key === "end") move(key === "end" ? Infinity : -Infinity);
      else move(scrollRowsForKey(key, height));
    },
  };
}
