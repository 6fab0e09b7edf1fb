import { badge } from "../../lib/cli/show/session_row.ts";
import { BADGES, type Session } from "../../lib/core/session.ts";
import { shortPath } from "../../lib/show/session.ts";
import type { Desk } from "../desk.ts";
import { labelOf, needsPerson } from "../roster.ts";
import { scrollOf } from "../scroller.ts";
import { fit, gap, type Row, rowWidth, type Span, span, styled } from "../text/row.ts";
import { box, BOX_ROWS, innerWidth } from "../widgets/box.ts";
import { stateText } from "../widgets/session_status.ts";
import { type Dialog, keyOf } from "./dialog.ts";

const COLUMN_WIDTH = 22;
/** Enough of a command or an error to fill any row. */
const DETAIL_LENGTH = 1000;

/** What it waits for, or what went wrong, or else where it works. */
function detailOf({ t, roster }: Desk, session: Session): Span {
  const [request] = roster.requestsOf(session);
  const brief = (text: string): string => text.slice(0, DETAIL_LENGTH).toWellFormed();
  if (request) {
    const subject = request.command ?? request.paths.map((path) => path.replace(`${session.dir}/`, "")).join(" ");
    const danger = request.risk === "danger";
    return span(brief(`${danger ? t.risks.danger : t.kinds[request.kind]}: ${subject}`), danger ? "red" : "yellow");
  }
  if (session.question) return span(brief(session.question.text), "yellow");
  return session.error ? span(brief(session.error), "red") : span(session.branch ?? shortPath(session.dir), "dim");
}

function table(desk: Desk): Row[] {
  const { sessions } = desk.roster;
  const cells = sessions.map((session, index) => {
    const look = badge(session);
    const colour = typeof look === "string" || !look.colour ? [] : [look.colour];
    return [
      span(String(index + 1), "dim"),
      span(`${BADGES[session.state]} ${stateText(desk, session)}`, ...colour),
      span(labelOf(session), "bold"),
      span(session.agent),
    ];
  });
  const widths = cells[0]?.map((_, x) => Math.min(COLUMN_WIDTH, Math.max(...cells.map((row) => rowWidth([row[x]!])))));
  return cells.map((
    row,
    y,
  ) => [...row.flatMap((cell, x) => [...fit([cell], widths![x]!), gap(2)]), detailOf(desk, sessions[y]!)]);
}

/** Every session on a row of its own, kept up to date. */
export function overview(desk: Desk): Dialog {
  const { words, roster } = desk;
  let [chosen, top, height] = [Math.max(0, roster.index), 0, 0];
  const move = (by: number): void => void (chosen = Math.max(0, Math.min(roster.sessions.length - 1, chosen + by)));
  const go = (index: number): void => {
    roster.select(index);
    desk.open(null);
  };
  return {
    kind: "page",
    hints: [["↑↓", words.keys.choose], ["Enter", words.keys.open], ["Esc", words.keys.close]],
    render({ cols, rows }) {
      const all = table(desk);
      height = rows - BOX_ROWS;
      top = Math.max(0, chosen + 1 - height, Math.min(top, chosen, all.length - height));
      const content = Array.from({ length: height }, (_, y) => {
        const row = all[top + y] ?? [];
        const plain = row.map(({ text }) => span(text));
        return top + y === chosen && row.length ? styled(fit(plain, innerWidth(cols)), "selected") : row;
      });
      return {
        rows: box(content, cols, {
          style: "dim",
          top: [[span(words.overview(all.length, roster.sessions.filter(needsPerson).length), "bold")]],
          bottom: [[], all.length > height ? [span(`${top + 1}-${top + height}/${all.length}`)] : []],
        }),
      };
    },
    handle(input) {
      const key = keyOf(input);
      if (input.type === "wheel") move(input.rows);
      else if (input.type === "click" && input.y >= 1 && input.y <= height) go(top + input.y - 1);
      else if (key === "enter") go(chosen);
      else if (key === "o" || key === "q") desk.open(null);
      else if (key === "home" || key === "end") move(key === "end" ? Infinity : -Infinity);
      else move(scrollOf(key, height));
    },
  };
}
