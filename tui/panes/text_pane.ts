import type { Line, Tone } from "../../lib/core/session/transcript.ts";
import type { Size } from "../../lib/core/terminal/frame.ts";
import { widthOf, wrap } from "../../lib/core/text/width.ts";
import type { ConsoleContext } from "../context.ts";
import type { Picture } from "../display.ts";
import { paint } from "../text/paint.ts";
import { gap, type Row, span } from "../text/row.ts";
import type { Style } from "../text/style.ts";
import type { Pane } from "./pane.ts";

/** Passes a pane's lines to `show`, and does so again whenever they change, until the signal aborts. */
export type Feed = (show: (lines: Line[]) => void, signal: AbortSignal) => Promise<void>;

const TONES: Record<Tone, Style[]> = {
  user: ["bold", "cyan"],
  agent: [],
  tool: ["bold"],
  faint: ["dim"],
  added: ["green"],
  removed: ["red"],
  attention: ["yellow"],
  error: ["red"],
};
/** A streaming line is wrapped again on every draw, so only this many characters at its end are wrapped and shown. */
const MAX_LINE_CHARS = 40_000;
/** A longer reply is shown as it was written, because it is parsed again on every draw while it streams. */
const MAX_MARKDOWN_CHARS = 16_000;
const HAS_MARKUP = /[*_`#|[~]|^\s*(?:[->]|\d+\.) /m;
let renderer: typeof import("../text/markdown.ts") | undefined;
const LEADING_MARK = /^ {0,8}(?:[>●▸✓✗!?↻×] )?/;

/** Wraps a line into rows. Continuation rows are indented to align with the line's text, not with its leading mark. */
function rowsOf({ tone, text }: Line, cols: number): Row[] {
  if (widthOf(text.slice(0, 2 * cols)) <= cols && text.length <= 2 * cols) return [[span(text, ...TONES[tone])]];
  const [mark] = LEADING_MARK.exec(text)!;
  const rest = text.length > MAX_LINE_CHARS
    ? `…${text.slice(-MAX_LINE_CHARS).toWellFormed()}`
    : text.slice(mark.length);
  return wrap(rest, cols - mark.length).map((part, index) => [
    index ? gap(mark.length) : span(mark, ...TONES[tone]),
    span(part, ...TONES[tone]),
  ]);
}

/** Shows lines of text with the newest at the bottom: a transcript, or the last screen of an ended session. */
export class TextPane implements Pane {
  #closing = new AbortController();
  #latest: Line[] | null = null;
  /** The lines as they were when the user scrolled back. New lines would move the text that the user is reading. */
  #frozenLines: Line[] | null = null;
  #scrolledBackRows = 0;
  #rendered = new WeakMap<Line, { cols: number; rows: Row[] | null }>();

  constructor(readonly context: ConsoleContext, feed: Feed) {
    const { signal } = this.#closing;
    const show = (lines: Line[]): void => {
      this.#latest = lines;
      context.redraw();
    };
    feed(show, signal).catch((error) => signal.aborted || context.reportError(error));
  }

  get note(): string | null {
    return this.#scrolledBackRows ? this.context.words.scrolledBack(this.#scrolledBackRows) : null;
  }

  render({ cols, rows }: Size): Picture | null {
    const lines = this.#frozenLines ?? this.#latest;
    if (!lines) return null;
    const upwards: Row[] = [];
    for (let index = lines.length - 1; index >= 0 && upwards.length < rows + this.#scrolledBackRows; index--) {
      // At a reply's last line, the whole reply is rendered if that is possible.
      const first = lines[index + 1]?.continues
        ? -1
        : lines.findLastIndex((line, at) => at <= index && !line.continues);
      const reply = lines[first] && this.#replyRows(lines[first], cols);
      upwards.push(...(reply ?? rowsOf(lines[index]!, cols)).toReversed());
      if (reply) index = first;
    }
    this.#scrolledBackRows = Math.max(0, Math.min(this.#scrolledBackRows, upwards.length - rows));
    if (!this.#scrolledBackRows) this.#frozenLines = null;
    return {
      rows: upwards.slice(this.#scrolledBackRows, this.#scrolledBackRows + rows).reverse().map((row) =>
        paint(row, cols)
      ),
      cursor: null,
    };
  }

  scroll(rows: number): void {
    this.#scrolledBackRows = Math.max(0, this.#scrolledBackRows - rows);
    this.#frozenLines = this.#scrolledBackRows ? this.#frozenLines ?? this.#latest : null;
  }

  close(): void {
    this.#closing.abort();
  }

  #replyRows(line: Line, cols: number): Row[] | null {
    const { markdown } = line;
    if (!markdown || markdown.length > MAX_MARKDOWN_CHARS || !HAS_MARKUP.test(markdown)) return null;
    if (!renderer) {
      // It brings the syntax of many languages, so the console opens without it.
      this.context.runInBackground(import("../text/markdown.ts").then((loaded) => renderer = loaded));
      return null;
    }
    if (this.#rendered.get(line)?.cols !== cols) {
      const rows = renderer.markdownRows(markdown, cols - 2)?.map((row, index) => [span(index ? "  " : "● "), ...row]);
      this.#rendered.set(line, { cols, rows: rows?.length ? rows : null });
    }
    return this.#rendered.get(line)!.rows;
  }
}
