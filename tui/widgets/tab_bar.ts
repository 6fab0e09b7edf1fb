import { hasEnded, type Session, type State, STATE_BADGES } from "../../lib/core/session/session.ts";
import { isUnread } from "../../lib/show/session_list.ts";
import { labelOf, needsPerson, UNREAD_BADGE } from "../session_tabs.ts";
import { fitToWidth, gap, type Row, rowWidth, span, truncate, withStyles } from "../text/row.ts";
import type { Style } from "../text/style.ts";

const LABEL_WIDTH = 22;
/** The columns reserved on one side for the number of tabs that are out of view. */
const OVERFLOW_WIDTH = 7;
const BADGE_STYLES: Record<State, Style> = {
  starting: "barFaint",
  busy: "barGreen",
  idle: "barFaint",
  awaiting: "barYellow",
  input: "barYellow",
  error: "barRed",
  orphaned: "barRed",
  exited: "barFaint",
};

function tab(session: Session, index: number, selected: boolean, labelWidth: number): Row {
  const tone: Style[] = selected
    ? []
    : needsPerson(session)
    ? ["barYellow"]
    : session.unread
    ? ["bold"]
    : hasEnded(session)
    ? ["barFaint"]
    : [];
  const row = [
    selected ? span(` ${index + 1} `) : span(` ${index + 1} `, "barFaint"),
    isUnread(session)
      ? span(UNREAD_BADGE, "bold", "barCyan")
      : span(STATE_BADGES[session.state], "bold", BADGE_STYLES[session.state]),
    gap(1),
    ...truncate([span(session.name ?? session.title ?? labelOf(session), ...tone)], labelWidth),
    gap(1),
  ];
  return selected ? withStyles(row, "selected") : row;
}

function overflowMarker(hidden: Session[], text: (count: string) => string): Row {
  const anyWaiting = hidden.some(needsPerson);
  return hidden.length
    ? [span(text(`${hidden.length}${anyWaiting ? "!" : ""}`), anyWaiting ? "attention" : "barFaint")]
    : [];
}

/** The row of tabs. When they do not all fit, it scrolls only as far as needed to show the selected tab. */
export class TabBar {
  #first = 0;
  /** For each segment of the bar, the column where it ends and the tab that a click on it selects. */
  #clickTargets: [end: number, index: number][] = [];

  indexAt(x: number): number | undefined {
    return this.#clickTargets.find(([end]) => x < end)?.[1];
  }

  render(sessions: Session[], selected: number, cols: number): Row {
    this.#clickTargets = [];
    if (!sessions.length) return withStyles(fitToWidth([span(" CodeMonkey", "bold")], cols), "bar");
    const labelWidth = Math.max(4, Math.min(LABEL_WIDTH, cols - 2 * OVERFLOW_WIDTH - 7));
    const tabs = sessions.map((session, index) => tab(session, index, index === selected, labelWidth));
    const [first, end] = this.#visibleRange(tabs.map(rowWidth), selected, cols);

    const row: Row = [];
    const add = (part: Row, index: number): void => {
      row.push(...part);
      this.#clickTargets.push([rowWidth(row), index]);
    };
    add(overflowMarker(sessions.slice(0, first), (count) => ` ‹ ${count} `), first - 1);
    for (let index = first; index < end; index++) add(tabs[index]!, index);
    const right = overflowMarker(sessions.slice(end), (count) => ` ${count} › `);
    add([gap(cols - rowWidth(row) - rowWidth(right))], selected);
    add(right, end);
    return withStyles(row, "bar");
  }

  #visibleRange(widths: number[], selected: number, cols: number): [first: number, end: number] {
    const fits = (first: number, end: number): boolean =>
      widths.slice(first, end).reduce((sum, width) => sum + width, 0) + (first > 0 ? OVERFLOW_WIDTH : 0) +
          (end < widths.length ? OVERFLOW_WIDTH : 0) <= cols;
    if (fits(0, widths.length)) return [this.#first = 0, widths.length];
    let first = Math.max(0, Math.min(this.#first, selected));
    while (first < selected && !fits(first, selected + 1)) first++;
    while (first > 0 && fits(first - 1, widths.length)) first--;
    let end = widths.length;
    while (end > selected + 1 && !fits(first, end)) end--;
    return [this.#first = first, end];
  }
}
