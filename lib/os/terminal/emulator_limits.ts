// xterm does whatever a control sequence asks, however expensive that is. These limits cap each sequence at about a
// screen's worth of work.
import type xterm from "@xterm/headless";

/** In UTF-16 code units. The longest grapheme cluster in real text, the flag of a region, takes 14. */
export const MAX_CELL_LENGTH = 16;
/** xterm's handlers for titles, colours and hyperlinks are removed. It would store every link, for one thing. */
const UNUSED_OSC_CODES = [0, 1, 2, 4, 8, 10, 11, 12, 104, 110, 111, 112];

interface Line {
  getString(column: number): string;
  addCodepointToCell(column: number, codePoint: number, width: number): void;
}

/** xterm's private API. The public API gives a handler only a copy of the parameters, and cannot remove a handler. */
interface Internals {
  _core: {
    buffer: { lines: { get(row: number): Line } };
    _inputHandler: {
      registerCsiHandler(
        id: xterm.IFunctionIdentifier,
        handler: (sequence: { params: Int32Array; length: number }) => boolean,
      ): void;
      _parser: { clearOscHandler(id: number): void; clearDcsHandler(id: xterm.IFunctionIdentifier): void };
    };
  };
}

let cellsAreLimited = false;

/**
 * Limits how many combining marks can pile up in one cell. All terminals share one class for their lines, so its
 * prototype is patched only once.
 */
function limitCells(line: Line): void {
  if (cellsAreLimited) return;
  cellsAreLimited = true;
  const prototype: Line = Object.getPrototypeOf(line);
  const add = prototype.addCodepointToCell;
  prototype.addCodepointToCell = function (column, codePoint, width): void {
    if (this.getString(column).length + (codePoint > 0xffff ? 2 : 1) > MAX_CELL_LENGTH) return;
    add.call(this, column, codePoint, width);
  };
}

export function limitEmulator(terminal: xterm.Terminal): void {
  const { buffer, _inputHandler: input } = (terminal as unknown as Internals)._core;
  const adjust = (id: xterm.IFunctionIdentifier, adjusted: (first: number) => number): void =>
    input.registerCsiHandler(id, ({ params }) => {
      params[0] = adjusted(params[0]!);
      return false;
    });

  // Scrolling, inserting or deleting more lines than there are gives the same screen, and so does tabbing past the edge.
  for (const final of "STLM") adjust({ final }, (count) => Math.min(count, terminal.rows));
  for (const final of "IZ") adjust({ final }, (count) => Math.min(count, terminal.cols));
  // With the capped count, a repeated character still fills the screen and leaves the cursor in the same column. In
  // insert mode each character moves the rest of its row, so one row of characters is already a screen's worth of work.
  adjust({ final: "b" }, (count) => {
    const rows = terminal.modes.insertMode ? 1 : terminal.rows;
    return Math.min(count, terminal.cols * rows + count % terminal.cols);
  });

  // xterm throws when it erases up to the very last cell. That is the same as erasing everything, so do that instead.
  for (const prefix of [undefined, "?"]) {
    adjust({ prefix, final: "J" }, (part) => {
      const { cursorX, cursorY } = terminal.buffer.active;
      return part === 1 && cursorX >= terminal.cols - 1 && cursorY >= terminal.rows - 1 ? 2 : part;
    });
  }
  // The answer to this query looks like the query itself, so a program that echoes its input would cause an endless
  // loop.
  input.registerCsiHandler({ prefix: ">", final: "c" }, ({ length }) => length > 1);

  for (const id of UNUSED_OSC_CODES) input._parser.clearOscHandler(id);
  // xterm would buffer up to ten million characters of this query for a setting (DECRQSS). Programs work without an
  // answer.
  input._parser.clearDcsHandler({ intermediates: "$", final: "q" });
  limitCells(buffer.lines.get(0));
}
