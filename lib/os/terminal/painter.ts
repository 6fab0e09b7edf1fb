import type xterm from "@xterm/headless";
import type { Frame, Viewport } from "../../core/terminal/frame.ts";
import type { LinkOf } from "./links.ts";
import { paintRow } from "./paint_row.ts";

/** The emulator, with the state that a painter needs and that xterm's public API does not expose. */
export interface PaintSource {
  terminal: xterm.Terminal;
  cursorHidden(): boolean;
  inputModes(): string;
  linkOf: LinkOf;
  onDirty(listener: (rows?: { start: number; end: number }) => void): xterm.IDisposable;
}

/** Turns a screen into frames for one viewer. Each frame holds only the rows that changed since the previous frame. */
export class Painter {
  #source: PaintSource;
  #viewport!: Viewport;
  #paintedRows: string[] = [];
  /** The range of rows that may have changed. Checking only these rows keeps the echo of a key fast. */
  #dirty = { start: 0, end: Infinity };
  #layout = "";
  #lastState = "";
  #bell = false;
  /** The line that the viewer has scrolled back to. It stays in view while more is printed. */
  #anchor?: xterm.IMarker;
  #subscriptions: xterm.IDisposable[];

  constructor(source: PaintSource, viewport: Viewport) {
    this.#source = source;
    this.setViewport(viewport);
    this.#subscriptions = [
      source.onDirty(({ start, end } = { start: 0, end: Infinity }) => {
        this.#dirty = { start: Math.min(this.#dirty.start, start), end: Math.max(this.#dirty.end, end) };
      }),
      // After a full reset xterm marks no row as changed, so force every row to be checked.
      source.terminal.parser.registerEscHandler({ final: "c" }, () => (this.#layout = "", false)),
      source.terminal.onBell(() => this.#bell = true),
    ];
  }

  /** Changes the viewport. The next frame contains every row. */
  setViewport(viewport: Viewport): void {
    this.#viewport = viewport;
    this.#paintedRows = [];
    this.#layout = "";
    this.#anchor?.dispose();
    const { terminal } = this.#source;
    const { type, baseY, cursorY } = terminal.buffer.active;
    const top = this.#topRow();
    const scroll = type === "normal" ? Math.min(viewport.scroll, baseY + top) : 0;
    this.#anchor = scroll ? terminal.registerMarker(top - scroll - cursorY) : undefined;
  }

  /** Returns the next frame, or null if nothing has changed. */
  frame({ evenIfSame = false } = {}): Frame | null {
    const { terminal, cursorHidden, inputModes, linkOf } = this.#source;
    const { cols, rows } = this.#viewport;
    const buffer = terminal.buffer.active;
    const top = this.#topRow();
    const scroll = buffer.type === "normal"
      ? Math.max(0, buffer.baseY + top - Math.max(0, this.#anchor?.line ?? Infinity))
      : Math.min(this.#viewport.scroll, top);
    const layout = `${buffer.type} ${buffer.baseY} ${top} ${terminal.cols} ${terminal.rows}`;
    const all = layout !== this.#layout || scroll > 0 || top > 0;
    const shown = top > 0 && !scroll
      ? this.#rowsWithoutGaps(top + rows).slice(-rows)
      : Array.from({ length: rows }, (_, row) => top + row - scroll);

    const lines: Frame["lines"] = [];
    const cell = buffer.getNullCell();
    for (const [row, y] of shown.entries()) {
      if (!all && (y < this.#dirty.start || y > this.#dirty.end)) continue;
      const text = paintRow(y < terminal.rows ? buffer.getLine(buffer.baseY + y) : undefined, cols, cell, linkOf);
      if (text !== this.#paintedRows[row]) lines.push([row, this.#paintedRows[row] = text]);
    }
    this.#layout = layout;
    this.#dirty = { start: Infinity, end: -1 };

    const at = { x: Math.min(buffer.cursorX, terminal.cols - 1), y: shown.indexOf(buffer.cursorY) };
    const cursor = cursorHidden() || at.x >= cols || at.y < 0 ? null : at;
    const rest = {
      cursor,
      size: { cols: terminal.cols, rows: terminal.rows },
      top,
      scroll,
      modes: inputModes(),
      bell: this.#bell,
    };
    const previousState = this.#lastState;
    this.#lastState = JSON.stringify({ ...rest, bell: false });
    this.#bell = false;
    return evenIfSame || lines.length || rest.bell || this.#lastState !== previousState ? { lines, ...rest } : null;
  }

  [Symbol.dispose](): void {
    this.#anchor?.dispose();
    for (const subscription of this.#subscriptions) subscription.dispose();
  }

  #isBlank(y: number): boolean {
    const buffer = this.#source.terminal.buffer.active;
    return y !== buffer.cursorY && !buffer.getLine(buffer.baseY + y)?.translateToString(true).trim();
  }

  /**
   * Returns the rows above `end`, dropping repeated blank rows as far as needed to fit the viewport. Agents write at
   * the top of the screen and prompt at the bottom, with a gap in between.
   */
  #rowsWithoutGaps(end: number): number[] {
    const kept: number[] = [];
    for (let y = end - 1, spare = end - this.#viewport.rows; y >= 0; y--) {
      if (spare > 0 && y > 0 && this.#isBlank(y) && this.#isBlank(y - 1)) spare--;
      else kept.unshift(y);
    }
    return kept;
  }

  /**
   * Returns the first screen row to show. A viewport with too few rows shows the cursor and the end of the screen's
   * content, where prompts and dialogs are.
   */
  #topRow(): number {
    const { terminal, cursorHidden } = this.#source;
    const buffer = terminal.buffer.active;
    const { rows } = this.#viewport;
    let last = terminal.rows - 1;
    while (last >= rows && last > buffer.cursorY && this.#isBlank(last)) last--;
    return Math.max(0, Math.min(last + 1 - rows, cursorHidden() ? Infinity : buffer.cursorY));
  }
}
