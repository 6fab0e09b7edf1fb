import unicode11 from "@xterm/addon-unicode11";
import xterm from "@xterm/headless";
import { delay } from "../../core/async.ts";
import type { Colours } from "../../core/terminal/colours.ts";
import type { Size, Viewport } from "../../core/terminal/frame.ts";
import { onClipboardWrite } from "./clipboard.ts";
import { limitEmulator } from "./emulator_limits.ts";
import { type InputModes, trackInputModes } from "./input_modes.ts";
import { type LinkOf, trackLinks } from "./links.ts";
import { paintRow } from "./paint_row.ts";
import { Painter, type PaintSource } from "./painter.ts";
import { Printout, SCROLLBACK_ROWS, unwrappedRows } from "./printout.ts";
import { Queries } from "./queries.ts";
import { withoutScrolledAway } from "./scrolled_away.ts";

/**
 * Just two characters can cause a screen's worth of work, so the elapsed time is checked after this many characters.
 */
const SLICE_LENGTH = 256;
const PAUSE_EVERY_MS = 25;
/** The state of xterm's parser between control sequences. */
const GROUND_STATE = 0;

/**
 * xterm's private API. Its public `write` queues without limit and parses on a timer. Parsing synchronously provides
 * back-pressure.
 */
interface Internals {
  _core: {
    _inputHandler: {
      parse(text: string): void;
      onRequestRefreshRows: PaintSource["onDirty"];
      _parser: { currentState: number };
    };
    buffer: { scrollTop: number; scrollBottom: number };
    coreService: { isCursorHidden: boolean };
  };
}

/** A copy of one row. `text` ends in a line break unless the line wraps, and `painted` is drawn for `cols` columns. */
export interface SavedRow {
  text: string;
  painted: string;
  cols: number;
}

/** An emulated terminal. */
export class Screen {
  /** Receives what the program copies to the clipboard, in base64. */
  onCopy?: (base64: string) => void;
  #terminal: xterm.Terminal;
  #core: Internals["_core"];
  #inputModes: InputModes;
  #queries: Queries;
  #linkOf: LinkOf;
  /** How many watchers and printouts there are. They need every line. */
  #lineReaders = 0;

  /** `onReply` receives the emulator's answers to the program's queries. The program may be waiting for them. */
  constructor(cols: number, rows: number, onReply: (text: string) => void) {
    this.#terminal = new xterm.Terminal({
      cols,
      rows,
      scrollback: SCROLLBACK_ROWS,
      allowProposedApi: true,
      logLevel: "off",
      windowOptions: { getWinSizeChars: true },
    });
    this.#terminal.loadAddon(new unicode11.Unicode11Addon());
    this.#terminal.unicode.activeVersion = "11";
    this.#terminal.onData(onReply);
    this.#core = (this.#terminal as unknown as Internals)._core;
    this.#inputModes = trackInputModes(this.#terminal);
    limitEmulator(this.#terminal);
    this.#queries = new Queries(this.#terminal, this.#inputModes, onReply);
    this.#linkOf = trackLinks(this.#terminal);
    onClipboardWrite(this.#terminal, (base64) => this.onCopy?.(base64));
  }

  write(text: string): void {
    this.#queries.beforeParsing(text);
    this.#core._inputHandler.parse(text);
  }

  /** Sets the colours that a program is told when it asks. */
  setColours(colours: Colours): void {
    this.#queries.setColours(colours);
  }

  /** Leaves queries for colours unanswered from now on. */
  withholdColours(): void {
    this.#queries.answersColours = false;
  }

  /** Copies the rows that scrolled away and those of the screen, up to the cursor or the last row with text. */
  saveRows(cols: number): SavedRow[] {
    const buffer = this.#terminal.buffer.active;
    const cell = buffer.getNullCell();
    let length = buffer.baseY + this.#terminal.rows;
    while (length > buffer.baseY + buffer.cursorY + 1 && !this.#row(length - 1).trim()) length--;
    return Array.from({ length }, (_, index) => ({
      text: unwrappedRows(this.#terminal, index, index + 1),
      painted: paintRow(buffer.getLine(index), cols, cell, this.#linkOf),
      cols,
    }));
  }

  /**
   * Like `write`, but for output of any size: if parsing takes long, it pauses to let the event loop run. At each pause
   * it calls `shouldContinue`, and drops the remaining text if that returns false.
   */
  async feed(text: string, shouldContinue: () => boolean): Promise<void> {
    let resumedAt = performance.now();
    for (let at = 0; at < text.length; at += SLICE_LENGTH) {
      if (performance.now() - resumedAt > PAUSE_EVERY_MS) {
        if (!shouldContinue()) return;
        await delay(0);
        resumedAt = performance.now();
      }
      this.write(text.slice(at, at + SLICE_LENGTH));
    }
  }

  /** Like `feed`, for a large amount of output. Lines that nobody could see are skipped. */
  async feedFlood(text: string, shouldContinue: () => boolean): Promise<void> {
    // The text may begin in the middle of a control sequence.
    const firstLineEnd = text.indexOf("\n") + 1;
    await this.feed(text.slice(0, firstLineEnd), shouldContinue);
    const { rows } = this.#terminal;
    const { buffer: { scrollTop, scrollBottom }, _inputHandler: { _parser: parser } } = this.#core;
    const maySkip = !this.#lineReaders && parser.currentState === GROUND_STATE && scrollTop === 0 &&
      scrollBottom === rows - 1;
    const rest = text.slice(firstLineEnd);
    // Up to a screen of lines takes the cursor to the bottom, and the others replace the screen and the scrollback.
    await this.feed(maySkip ? withoutScrolledAway(rest, 2 * rows + SCROLLBACK_ROWS) : rest, shouldContinue);
  }

  resize({ cols, rows }: Size): void {
    this.#terminal.resize(cols, rows);
  }

  createPainter(viewport: Viewport): Painter {
    return new Painter({
      terminal: this.#terminal,
      cursorHidden: () => this.#core.coreService.isCursorHidden,
      inputModes: this.#inputModes.sequences,
      linkOf: this.#linkOf,
      onDirty: (listener) => this.#core._inputHandler.onRequestRefreshRows(listener),
    }, viewport);
  }

  /**
   * `drawing` means that the program has begun a frame which should be shown only when complete (synchronized output).
   */
  get modes(): Record<"applicationCursor" | "bracketedPaste" | "alternate" | "drawing" | "mouse", boolean> {
    const { modes, buffer } = this.#terminal;
    return {
      applicationCursor: modes.applicationCursorKeysMode,
      bracketedPaste: modes.bracketedPasteMode,
      mouse: modes.mouseTrackingMode !== "none",
      drawing: modes.synchronizedOutputMode,
      alternate: buffer.active.type === "alternate",
    };
  }

  /** Returns the visible rows, each ending in a line break, without trailing spaces or trailing blank rows. */
  text({ faint = true } = {}): string {
    const { baseY } = this.#terminal.buffer.active;
    const read = (row: number): string => faint ? this.#row(baseY + row) : this.#rowWithoutFaint(baseY + row);
    const rows = Array.from({ length: this.#terminal.rows }, (_, row) => read(row).replace(/ +$/, ""));
    const text = rows.join("\n").trimEnd();
    return text && `${text}\n`;
  }

  /** Returns the first `rows` visible rows, with the lines that the terminal wrapped joined again. */
  unwrappedText(rows: number): string {
    const { baseY } = this.#terminal.buffer.active;
    return unwrappedRows(this.#terminal, baseY, baseY + rows);
  }

  get size(): Size {
    return { cols: this.#terminal.cols, rows: this.#terminal.rows };
  }

  get cursor(): { x: number; y: number } {
    const { cursorX: x, cursorY: y } = this.#terminal.buffer.active;
    return { x, y };
  }

  cursorLine(): string {
    return this.unwrappedText(this.cursor.y + 1).replace(/\n$/, "").split("\n").at(-1)!.trimEnd();
  }

  /**
   * Returns a watcher whose `read` gives the visible text, preceded by whatever scrolled off since the previous `read`.
   * Lines that the terminal wrapped are joined again.
   */
  watch(): { read(): string } & Disposable {
    let scrolledOff = "";
    this.#lineReaders++;
    const subscription = this.#terminal.onScroll(() => {
      const { baseY } = this.#terminal.buffer.active;
      if (baseY > 0) scrolledOff += unwrappedRows(this.#terminal, baseY - 1, baseY);
    });
    return {
      read: () => {
        const { baseY } = this.#terminal.buffer.active;
        const text = scrolledOff + unwrappedRows(this.#terminal, baseY, baseY + this.#terminal.rows);
        scrolledOff = "";
        return text;
      },
      [Symbol.dispose]: () => {
        subscription.dispose();
        this.#lineReaders--;
      },
    };
  }

  startPrintout(from: "top" | "nextRow"): Printout {
    this.#lineReaders++;
    return new Printout(this.#terminal, from, () => this.#lineReaders--);
  }

  #row(index: number): string {
    return this.#terminal.buffer.active.getLine(index)?.translateToString(true) ?? "";
  }

  #rowWithoutFaint(index: number): string {
    const line = this.#terminal.buffer.active.getLine(index);
    let text = "";
    for (let x = 0, cell; (cell = line?.getCell(x)); x += cell.getWidth() || 1) {
      text += cell.isDim() ? " ".repeat(cell.getWidth()) : cell.getChars() || " ";
    }
    return text;
  }
}
