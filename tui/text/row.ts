// Rows of styled text, which is what every widget renders to. Styles are kept apart from the text, so no text can be
// interpreted as markup.
import { escapeLine, escapeText } from "../../lib/core/text/escape.ts";
import { prefixWithinWidth, widthOf, wrap } from "../../lib/core/text/width.ts";
import type { Style } from "./style.ts";

export interface Span {
  text: string;
  styles: Style[];
}

export type Row = Span[];

/** Creates a span. All text on the screen goes through this function, which escapes it whatever its source. */
export function span(text: string, ...styles: Style[]): Span {
  return { text: escapeLine(text), styles };
}

export function gap(width: number): Span {
  return span(" ".repeat(Math.max(0, width)));
}

export function rowWidth(row: Row): number {
  return row.reduce((sum, { text }) => sum + widthOf(text), 0);
}

/** Adds base styles to a row. Each span's own styles take precedence over them. */
export function withStyles(row: Row, ...styles: Style[]): Row {
  return row.map((one) => ({ text: one.text, styles: [...styles, ...one.styles] }));
}

/** Truncates the row with an ellipsis if it is too wide. */
export function truncate(row: Row, width: number): Row {
  if (rowWidth(row) <= width) return row;
  const kept: Row = [];
  let remaining = width - 1;
  for (const { text, styles } of width > 0 ? row : []) {
    const head = prefixWithinWidth(text, remaining);
    kept.push({ text: head === text ? text : `${head}…`, styles });
    if (head !== text) break;
    remaining -= widthOf(text);
  }
  return kept;
}

/** Truncates or pads the row to exactly this width. */
export function fitToWidth(row: Row, width: number): Row {
  const kept = truncate(row, width);
  return [...kept, gap(width - rowWidth(kept))];
}

/** Breaks a row into rows of at most this width, and keeps its styles. */
export function wrapRow(row: Row, width: number): Row[] {
  let [at, used] = [0, 0];
  return wrap(row.map(({ text }) => text).join(""), width).map((line) => {
    const pieces: Row = [];
    for (let left = line.length; left > 0 && at < row.length;) {
      const { text, styles } = row[at]!;
      const piece = text.slice(used, used + left);
      pieces.push({ text: piece, styles });
      left -= piece.length;
      [at, used] = used + piece.length < text.length ? [at, used + piece.length] : [at + 1, 0];
    }
    return pieces;
  });
}

/** Splits a text into escaped lines, with tabs replaced by spaces. */
export function escapedLines(text: string): string[] {
  return escapeText(text).replaceAll("\t", "    ").split("\n");
}

export function paragraph(text: string, width: number, ...styles: Style[]): Row[] {
  return escapedLines(text).flatMap((line) => wrap(line, width)).map((line) => [span(line, ...styles)]);
}

/** Returns rows with a label on the left, and lines that wrap in their own column on the right. */
export function labelledRows(label: Span, labelWidth: number, lines: string[], width: number): Row[] {
  return lines.flatMap((line) => paragraph(line, width - labelWidth))
    .map((row, index) => [...fitToWidth(index ? [] : [label], labelWidth), ...row]);
}
