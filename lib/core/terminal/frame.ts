// The frames that show a session's terminal to a viewer. A frame is painted from the emulator's cells, so nothing that
// a program prints (a query, a title, half an escape sequence) reaches the user's own terminal. Hyperlinks and
// clipboard writes are checked, and then written anew.

export interface Size {
  cols: number;
  rows: number;
}

/** The size of a viewer's display area, and how many rows the viewer has scrolled back. */
export interface Viewport extends Size {
  scroll: number;
}

export interface Frame {
  /** The rows that changed, counted from the viewport's top. Each is drawn from column 1 and clears what follows it. */
  lines: [row: number, text: string][];
  /** The cursor's position in the viewport. Null when the cursor is hidden or out of view. */
  cursor: { x: number; y: number } | null;
  /** The size of the session's screen. The screen is cropped when the viewport is smaller. */
  size: Size;
  /** How many of the screen's rows are cropped off above the viewport. */
  top: number;
  /** The viewport's scroll position, limited to the available history. */
  scroll: number;
  /**
   * The escape sequences that make a terminal send keys, pastes and mouse events in the form that the program wants.
   */
  modes: string;
  bell: boolean;
  /** Text for the viewer's clipboard, in base64. */
  clipboard?: string;
  /** Set while the frames show the history in place of the live screen. */
  history?: true;
  /** Asks the viewer to send `COLOUR_QUERIES` to its terminal. The host finds the replies in the viewer's input. */
  asksColours?: true;
}

/** Turns on reports of the wheel and of clicks, in the encoding that has no column limit. */
export const WHEEL_MODES = "\x1b[?1000h\x1b[?1006h";

/** Returns the output that puts text, given in base64, on a terminal's clipboard. */
export function copySequence(base64: string): string {
  return `\x1b]52;c;${base64}\x07`;
}

/** Undoes any frame's `modes`. */
export const RESET_MODES = "\x1b[?1;9;1000;1002;1003;1004;1006;2004l\x1b>\x1b[>4;0m\x1b[=0;1u\x1b[0 q";

/** Returns the output that draws a frame whose viewport begins `offset` rows below the top of a terminal. */
export function drawFrame({ lines, cursor, bell }: Pick<Frame, "lines" | "cursor" | "bell">, offset = 0): string {
  const rows = lines.map(([row, text]) => `\x1b[${offset + row + 1}H${text}`).join("");
  const place = cursor ? `\x1b[${offset + cursor.y + 1};${cursor.x + 1}H\x1b[?25h` : "";
  return `\x1b[?25l${rows}${place}${bell ? "\x07" : ""}`;
}
