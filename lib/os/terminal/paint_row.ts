import type xterm from "@xterm/headless";
import { END_LINK, type LinkOf } from "./links.ts";

/** Terminals agree on the width of letters and box drawing. After any other character, the column is set explicitly. */
const KNOWN_WIDTH = /^[ -\u02ff\u2500-\u259f]$/;
/** Without a limit, a different long link in every cell would make a frame of many megabytes. */
const MAX_LINK_CHARS_IN_ROW = 8192;
/** xterm's flag in a cell's `fg`. Its `isUnderline` is also true for every link. */
const UNDERLINE = 0x10000000;

interface Internals extends xterm.IBufferLine {
  _line: { getNoBgTrimmedLength(): number };
}

function colour(isRgb: boolean, isPalette: boolean, value: number, base: 30 | 40): string {
  if (isRgb) return `;${base + 8};2;${value >> 16};${value >> 8 & 255};${value & 255}`;
  if (!isPalette) return "";
  return value < 8 ? `;${base + value}` : value < 16 ? `;${base + 52 + value}` : `;${base + 8};5;${value}`;
}

function styleOf(cell: xterm.IBufferCell): string {
  if (cell.isAttributeDefault()) return "";
  return (cell.isBold() ? ";1" : "") + (cell.isDim() ? ";2" : "") + (cell.isItalic() ? ";3" : "") +
    ((cell as unknown as { fg: number }).fg & UNDERLINE ? ";4" : "") + (cell.isBlink() ? ";5" : "") +
    (cell.isInverse() ? ";7" : "") +
    (cell.isInvisible() ? ";8" : "") + (cell.isStrikethrough() ? ";9" : "") +
    colour(cell.isFgRGB(), cell.isFgPalette(), cell.getFgColor(), 30) +
    colour(cell.isBgRGB(), cell.isBgPalette(), cell.getBgColor(), 40);
}

/** Returns the output that draws the first `cols` cells of a row and clears the rest. `cell` is scratch space. */
export function paintRow(
  line: xterm.IBufferLine | undefined,
  cols: number,
  cell: xterm.IBufferCell,
  linkOf: LinkOf,
): string {
  let link = "";
  let linkChars = 0;
  let text = "";
  let style = "";
  let blanks = 0;
  let x = 0;
  // Most rows are mostly empty, and reading their empty cells through xterm's public API would be most of the work.
  const used = (line as Internals | undefined)?._line.getNoBgTrimmedLength() ?? 0;
  for (; x < Math.min(cols, used) && line?.getCell(x, cell); x += cell.getWidth() || 1) {
    const next = styleOf(cell);
    const chars = x + cell.getWidth() > cols ? " " : cell.getChars() || " ";
    const nextLink = linkChars < MAX_LINK_CHARS_IN_ROW ? linkOf(cell) : "";
    if (link && nextLink !== link) [text, link] = [text + END_LINK, ""];
    if (chars === " " && next === "" && nextLink === "") {
      blanks++;
      continue;
    }
    if (blanks) text += `${style && "\x1b[0m"}${" ".repeat(blanks)}`;
    if (blanks) [style, blanks] = ["", 0];
    if (nextLink !== link) [text, link, linkChars] = [text + nextLink, nextLink, linkChars + nextLink.length];
    if (next !== style) text += `\x1b[0${style = next}m`;
    text += KNOWN_WIDTH.test(chars) ? chars : `${chars}\x1b[${x + cell.getWidth() + 1}G`;
  }
  // If the cursor is on the last column, clearing the rest of the row would erase that cell too.
  return `${text}${link && END_LINK}${style && "\x1b[0m"}${x - blanks < cols ? "\x1b[K" : ""}`;
}
