import type { Notice } from "../notices.ts";
import { cut, fit, gap, paragraph, type Row, rowWidth, styled } from "../text/row.ts";
import { type Hint, hintRow } from "./hints.ts";

export interface Status {
  notices: Notice[];
  /** What stands at the left when there is no notice. It is never cut for the sake of a hint, bar the last. */
  state: Row;
  /** What follows it, as far as the hints leave room. */
  detail: Row;
  /** The most useful first, except for the last, which always stays. */
  hints: Hint[];
}

/** Less of a detail than this says nothing. */
const LEAST_DETAIL = 18;
const MARGINS = 4;
const NOTICE_STYLES = { result: "barGreen", mention: "barYellow", error: "barRed" } as const;

function line(left: Row, detail: Row, hints: Hint[], cols: number): Row {
  const kept = [...hints];
  const room = (): number => cols - rowWidth(hintRow(kept)) - MARGINS;
  while (kept.length > 1 && rowWidth(left) > room()) kept.splice(-2, 1);
  const whole = room() - rowWidth(left) >= Math.min(LEAST_DETAIL, rowWidth(detail)) ? [...left, ...detail] : left;
  return [gap(1), ...fit(whole, room()), gap(2), ...hintRow(kept), gap(1)];
}

/** One row, unless the notices need more to be read whole. */
export function statusBar({ notices, state, detail, hints }: Status, cols: number, maxRows: number): Row[] {
  const said = notices.flatMap(({ text, kind }) => paragraph(text, cols - 2, NOTICE_STYLES[kind])).slice(0, maxRows);
  const rows = said.map((row) => fit([gap(1), ...row], cols));
  const last = said.at(-1);
  if (!last) rows.push(line(state, detail, hints, cols));
  else if (rowWidth(last) + rowWidth(hintRow(hints.slice(-1))) + MARGINS <= cols) {
    rows[rows.length - 1] = line(last, [gap(2), ...state, ...detail], hints, cols);
  }
  return rows.map((row) => styled(cut(row, cols), "bar"));
}
