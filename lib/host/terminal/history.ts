import { Buffer } from "node:buffer";
import { type Frame, type Size, WHEEL_MODES } from "../../core/terminal/frame.ts";
import { escapeLine } from "../../core/text/escape.ts";
import { prefixWithinWidth, widthOf } from "../../core/text/width.ts";
import type { Catalogue } from "../../i18n/en/mod.ts";
import type { SavedRow } from "../../os/terminal/screen.ts";
import type { HistoryInput } from "../../protocol/view.ts";

const MAX_QUERY_LENGTH = 200;
const MODES = `${WHEEL_MODES}\x1b[?2004h`;
const [INVERSE, HIGHLIGHT, PLAIN] = ["\x1b[0;7m", "\x1b[0;30;43m", "\x1b[0m"];

export function clamp(value: number, min: number, max: number): number {
  return Math.max(min, Math.min(max, Math.trunc(value) || 0));
}

/**
 * A copy of a terminal's rows, including those that scrolled away, in which one viewer scrolls, searches and copies.
 * It stands still while the program goes on printing. The viewport's last row shows the position and the keys.
 */
export class History {
  closed = false;
  #top: number;
  #cursor: number;
  /** The row at which the selection began. It reaches to the cursor. */
  #mark: number | null = null;
  /** The search text, while it is being typed. */
  #draft: string | null = null;
  #query = "";
  #notice = "";
  #copied?: string;
  #painted: string[] = [];
  #paintedCursor = "";

  constructor(readonly rows: SavedRow[], public size: Size, readonly words: Catalogue["scrollback"], scroll: number) {
    this.#top = clamp(this.#lastTop - scroll, 0, this.#lastTop);
    this.#cursor = Math.min(rows.length, this.#top + this.#height) - 1;
  }

  get #height(): number {
    return Math.max(1, this.size.rows - 1);
  }

  get #lastTop(): number {
    return Math.max(0, this.rows.length - this.#height);
  }

  resize(size: Size): void {
    this.size = size;
    this.#painted = [];
    this.#moveTo(this.#cursor);
  }

  handle(input: HistoryInput): void {
    this.#notice = "";
    if (input.type === "wheel") this.#scroll(input.rows);
    else if (input.type === "click") this.#moveTo(this.#top + Math.min(input.y, this.#height - 1));
    else if (input.type === "paste") this.#addToDraft(input.text);
    else if (this.#draft === null) this.#press(input.name);
    else this.#editDraft(input.name, this.#draft);
  }

  /** Returns the next frame, or null if nothing has changed. */
  frame(): Frame | null {
    const { cols, rows } = this.size;
    const status = prefixWithinWidth(this.#status(), cols - 1);
    const shown = Array.from({ length: this.#height }, (_, y) => this.#paint(this.#top + y));
    shown.push(`${INVERSE}${status}${" ".repeat(Math.max(0, cols - widthOf(status)))}${PLAIN}`);
    const lines = [...shown.entries()].filter(([y, text]) => y < rows && text !== this.#painted[y]);
    const cursor = this.#draft === null ? { x: 0, y: this.#cursor - this.#top } : { x: widthOf(status), y: rows - 1 };
    const clipboard = this.#copied;
    if (!lines.length && !clipboard && JSON.stringify(cursor) === this.#paintedCursor) return null;
    [this.#painted, this.#paintedCursor, this.#copied] = [shown, JSON.stringify(cursor), undefined];
    const size = { cols, rows };
    return { lines, cursor, size, top: 0, scroll: 0, modes: MODES, bell: false, history: true, clipboard };
  }

  #press(key: string): void {
    const page = Math.max(1, this.#height - 1);
    switch (key) {
      case "up":
      case "k":
        return this.#moveTo(this.#cursor - 1);
      case "down":
      case "j":
        return this.#moveTo(this.#cursor + 1);
      case "pageup":
      case "S-pageup":
        return this.#scroll(-page);
      case "pagedown":
      case "S-pagedown":
        return this.#scroll(page);
      case "home":
      case "g":
        return this.#moveTo(0);
      case "G":
        return this.#moveTo(this.rows.length);
      case "/":
        return void (this.#draft = "");
      case "n":
        return this.#find(this.#cursor - 1, -1);
      case "N":
        return this.#find(this.#cursor + 1, 1);
      case "v":
      case " ":
        return void (this.#mark = this.#mark === null ? this.#cursor : null);
      case "y":
      case "enter":
        return this.#copy();
      case "escape":
      case "C-c":
        this.closed = this.#mark === null;
        return void (this.#mark = null);
      case "q":
      case "end":
        this.closed = true;
    }
  }

  #editDraft(key: string, draft: string): void {
    if (key === "escape" || key === "C-c") this.#draft = null;
    else if (key === "backspace") this.#draft = draft.replace(/.$/su, "");
    else if (key === "C-u") this.#draft = "";
    else if (key === "enter") {
      [this.#query, this.#draft] = [draft || this.#query, null];
      this.#find(this.#cursor, -1);
    } else if (/^.$/u.test(key)) this.#addToDraft(key);
  }

  #addToDraft(text: string): void {
    if (this.#draft !== null) this.#draft = (this.#draft + text.replace(/\p{Cc}/gu, "")).slice(0, MAX_QUERY_LENGTH);
  }

  #moveTo(row: number): void {
    this.#cursor = clamp(row, 0, this.rows.length - 1);
    this.#top = clamp(clamp(this.#top, this.#cursor - this.#height + 1, this.#cursor), 0, this.#lastTop);
  }

  /** Scrolling down to the end returns to the live screen, unless a selection or a search is being made. */
  #scroll(rows: number): void {
    this.#top = clamp(this.#top + rows, 0, this.#lastTop);
    this.#moveTo(clamp(this.#cursor, this.#top, this.#top + this.#height - 1));
    this.closed = rows > 0 && this.#top === this.#lastTop && this.#mark === null && this.#draft === null;
  }

  /** The search ignores case unless its text has a capital. */
  #pattern(): RegExp {
    return new RegExp(RegExp.escape(this.#query), /\p{Lu}/u.test(this.#query) ? "g" : "gi");
  }

  /** Moves to the nearest row in which a match begins, going round at the ends. A match may go on in a wrapped row. */
  #find(from: number, step: 1 | -1): void {
    if (!this.#query) return;
    const { rows } = this;
    const pattern = this.#pattern();
    for (let count = 0; count < rows.length; count++) {
      const row = (from + step * count + rows.length) % rows.length;
      const { length } = rows[row]!.text;
      let text = "";
      for (let next = row; rows[next] && text.length < length + this.#query.length; next++) text += rows[next]!.text;
      const at = text.search(pattern);
      if (at < 0 || at >= length) continue;
      if (row < this.#top || row >= this.#top + this.#height) this.#top = row - (this.#height >> 1);
      return this.#moveTo(row);
    }
    this.#notice = this.words.notFound(escapeLine(this.#query));
  }

  #selection(): [first: number, last: number] {
    const mark = this.#mark ?? this.#cursor;
    return [Math.min(mark, this.#cursor), Math.max(mark, this.#cursor)];
  }

  /** Copies whole lines. There is no line break at the end, which would run the last line if pasted into a shell. */
  #copy(): void {
    let [first, last] = this.#selection();
    while (first > 0 && !this.rows[first - 1]!.text.endsWith("\n")) first--;
    while (last < this.rows.length - 1 && !this.rows[last]!.text.endsWith("\n")) last++;
    const text = this.rows.slice(first, last + 1).map((row) => row.text).join("").trimEnd();
    this.#mark = null;
    if (!text) return;
    this.#copied = Buffer.from(text).toString("base64");
    this.#notice = this.words.copied(text.split("\n").length);
  }

  #paint(index: number): string {
    const row = this.rows[index];
    if (!row) return "\x1b[K";
    const { cols } = this.size;
    const text = prefixWithinWidth(row.text.replace("\n", ""), cols);
    const rest = widthOf(text) < cols ? "\x1b[K" : "";
    const [first, last] = this.#selection();
    if (this.#mark !== null && index >= first && index <= last) return `${INVERSE}${text || " "}${PLAIN}${rest}`;
    const marked = this.#query ? text.replace(this.#pattern(), `${HIGHLIGHT}$&${PLAIN}`) : text;
    // A row that was painted for a wider window is shown without its colours.
    return marked === text && row.cols <= cols ? row.painted : marked + rest;
  }

  #status(): string {
    if (this.#draft !== null) return `/${escapeLine(this.#draft)}`;
    const keys = this.#query ? this.words.keysAfterSearch : this.words.keys;
    return ` ${this.#cursor + 1}/${this.rows.length}  ${this.#notice || keys}`;
  }
}
