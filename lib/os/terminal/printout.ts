import type xterm from "@xterm/headless";

export const SCROLLBACK_ROWS = 1000;
/** Rows are copied out when they are within this many rows of being dropped from the scrollback. */
const SPARE_ROWS = 100;
/** In characters. Beyond this a printout keeps only its start and its end. */
export const MAX_PRINTOUT = 8 * 1024 * 1024;

/** Returns a row's text, followed by a line break unless the terminal wrapped the line there. */
function rowWithEnd(terminal: xterm.Terminal, index: number): string {
  const buffer = terminal.buffer.active;
  const line = buffer.getLine(index);
  const text = line?.translateToString(true) ?? "";
  const next = index + 1 < buffer.length ? buffer.getLine(index + 1) : undefined;
  if (!next?.isWrapped) return `${text.replace(/ +$/, "")}\n`;
  // xterm keeps `isWrapped` set when a program redraws the row above, so also check that the row reaches the edge.
  const last = line?.getCell(terminal.cols - next.getCell(0)!.getWidth());
  const isFull = last !== undefined && (last.getChars() !== "" || last.getWidth() === 0);
  return isFull ? text : `${text.replace(/ +$/, "")}\n`;
}

export function unwrappedRows(terminal: xterm.Terminal, from: number, to: number): string {
  let text = "";
  for (let index = from; index < to; index++) text += rowWithEnd(terminal, index);
  return text;
}

/**
 * The text that a terminal has shown from a given row on, including rows that have left the scrollback. Wrapped lines
 * are joined again.
 */
export class Printout implements Disposable {
  #terminal: xterm.Terminal;
  /** The rows that have been copied out of the scrollback. */
  #copied = "";
  /**
   * Marks the row just before the first row that has not been copied. Without it, the text starts at the buffer's first
   * row.
   */
  #anchor: xterm.IMarker | undefined;
  /** The row to start at when the alternate screen is closed. A marker can be set only on the active screen. */
  #pendingStartRow: number | null = null;
  #isCut = false;
  #subscriptions: xterm.IDisposable[];

  constructor(terminal: xterm.Terminal, from: "top" | "nextRow", onDisposed: () => void) {
    this.#terminal = terminal;
    const { baseY, cursorY } = terminal.buffer.normal;
    const isAlternateActive = terminal.buffer.active.type === "alternate";
    this.#startAt(from === "top" ? baseY : baseY + cursorY + (isAlternateActive ? 0 : 1));
    // These parser handlers run before xterm's own, and return false so that xterm's run too.
    this.#subscriptions = [
      terminal.buffer.onBufferChange(() => this.#pendingStartRow !== null && this.#startAt(this.#pendingStartRow)),
      terminal.onScroll(() => this.#onScroll()),
      terminal.parser.registerCsiHandler({ final: "J" }, ([part]) => (this.#onErase(Number(part)), false)),
      terminal.parser.registerEscHandler({ final: "c" }, () => (this.#reset(), false)),
      { dispose: onDisposed },
    ];
  }

  /** Whether rows are missing because there was too much text to keep. */
  get isCut(): boolean {
    return this.#isCut;
  }

  /** Returns the text that has scrolled off the screen. The alternate screen has no such text. */
  scrolledOff(): string {
    const { type, baseY } = this.#terminal.buffer.active;
    return type === "normal" ? this.#textUpTo(baseY) : "";
  }

  /**
   * Returns all the text up to the end of the cursor's line, or the content of the alternate screen if that is active.
   */
  text(): string {
    const { type, baseY, cursorY } = this.#terminal.buffer.active;
    if (type === "alternate") return unwrappedRows(this.#terminal, 0, this.#terminal.rows).trimEnd();
    return this.#textUpTo(baseY + cursorY + 1).replace(/\n$/, "");
  }

  [Symbol.dispose](): void {
    this.#reset();
    for (const subscription of this.#subscriptions.splice(0)) subscription.dispose();
  }

  get #start(): number {
    return this.#anchor ? this.#anchor.line + 1 : 0;
  }

  #textUpTo(end: number): string {
    const rest = unwrappedRows(this.#terminal, this.#start, end);
    return this.#isCut ? `${this.#copied}\n${rest}` : this.#copied + rest;
  }

  #startAt(row: number): void {
    const { type, baseY, cursorY } = this.#terminal.buffer.active;
    const old = this.#anchor;
    this.#pendingStartRow = type === "normal" ? null : row;
    const anchor = this.#anchor = row > 0 && type === "normal"
      ? this.#terminal.registerMarker(row - 1 - baseY - cursorY)
      : undefined;
    old?.dispose();
    // The program has erased or deleted the marked row, so what it prints next can be anywhere on the screen.
    anchor?.onDispose(() => this.#anchor === anchor && this.#startAt(this.#terminal.buffer.normal.baseY));
  }

  #reset(): void {
    [this.#copied, this.#isCut] = ["", false];
    this.#startAt(0);
  }

  #onScroll(): void {
    const { type, baseY } = this.#terminal.buffer.active;
    if (type !== "normal" || this.#isCut || this.#start > SPARE_ROWS || baseY < SCROLLBACK_ROWS - SPARE_ROWS) return;
    this.#isCut = this.#copied.length > MAX_PRINTOUT;
    if (this.#isCut) return this.#startAt(0);
    this.#copied += unwrappedRows(this.#terminal, this.#start, baseY);
    this.#startAt(baseY);
  }

  #onErase(part: number): void {
    const [BELOW_CURSOR, SCROLLBACK] = [0, 3];
    const { type, baseY, cursorY } = this.#terminal.buffer.active;
    if (type !== "normal") return;
    if (part === SCROLLBACK && this.#start <= baseY) this.#reset();
    if (part === BELOW_CURSOR && baseY + cursorY + 1 < this.#start) this.#startAt(baseY + cursorY);
  }
}
