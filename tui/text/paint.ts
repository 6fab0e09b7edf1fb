import { glyphsOf, glyphWidth, isAscii } from "../../lib/core/text/width.ts";
import { type Row, truncate } from "./row.ts";
import { sgr } from "./style.ts";

const UNAMBIGUOUS_WIDTH = /^[ -~\u2500-\u257f]$/;

/**
 * Returns the bytes that draw a glyph at column `x`. Terminals disagree on whether an emoji such as ⚠️ takes one cell
 * or two, so both cells are cleared first, and the cursor's column is set explicitly afterwards.
 */
function drawGlyphAt(glyph: string, x: number): string {
  if (UNAMBIGUOUS_WIDTH.test(glyph)) return glyph;
  const width = glyphWidth(glyph);
  return `${width > 1 && glyph.length > 1 ? `  \x1b[${x + 1}G` : ""}${glyph}\x1b[${x + width + 1}G`;
}

/**
 * Returns the bytes that draw a row after `left` columns and clear the rest of the line, in the same form as a frame's lines.
 */
export function paint(row: Row, cols: number, left = 0): string {
  let bytes = left ? `\x1b[${left + 1}G` : "";
  let x = left;
  for (const { text, styles } of truncate(row, cols - left)) {
    if (text) bytes += sgr(styles);
    for (const piece of isAscii(text) ? [text] : glyphsOf(text)) {
      bytes += isAscii(piece) ? piece : drawGlyphAt(piece, x);
      x += isAscii(piece) ? piece.length : glyphWidth(piece);
    }
  }
  return `${bytes}\x1b[0m${x < cols ? "\x1b[K" : ""}`;
}
