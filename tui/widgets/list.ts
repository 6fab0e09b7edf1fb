// What the pages that list things have in common.
import { fit, gap, type Row, rowWidth, type Span, span, styled } from "../text/row.ts";

/** Lines cells up in columns. The last of each row is left as long as it is. */
export function columns(rows: Span[][], maxWidth = Infinity): Row[] {
  const widest = (x: number): number => Math.min(maxWidth, Math.max(...rows.map((row) => rowWidth([row[x]!]))));
  const widths = rows[0]?.slice(0, -1).map((_, x) => widest(x)) ?? [];
  return rows.map((row) => [...widths.flatMap((width, x) => [...fit([row[x]!], width), gap(2)]), row.at(-1)!]);
}

/** The chosen row, as a bar without the row's own colours. */
export function highlighted(row: Row, width: number): Row {
  return styled(fit(row.map(({ text }) => span(text)), width), "selected");
}

/** Exactly this many rows. */
export function filled(rows: Row[], count: number): Row[] {
  return Array.from({ length: count }, (_, y) => rows[y] ?? []);
}
