import type { Frame, Viewport } from "../../core/terminal/frame.ts";
import { nameOfKey } from "../../core/terminal/key_names.ts";
import { inputSplitter } from "../../core/terminal/split_input.ts";
import type { Catalogue } from "../../i18n/en/mod.ts";
import type { Painter } from "../../os/terminal/painter.ts";
import type { Screen } from "../../os/terminal/screen.ts";
import type { HistoryInput } from "../../protocol/view.ts";
import { History } from "./history.ts";

const WHEEL_ROWS = 3;
// deno-lint-ignore no-control-regex
const MOUSE_REPORT = /^\x1b\[(?:<(\d+);\d+;(\d+)([Mm])|M(.).(.))$/su;
/** The classic mouse encoding sends each number as one character, whose code is the number plus this offset. */
const CLASSIC_OFFSET = 32;
const [LEFT_BUTTON, WHEEL_UP, WHEEL_DOWN] = [0, 64, 65];
const MODIFIER_BITS = 4 | 8 | 16;
/** On the alternate screen, a terminal that does not report the wheel sends Up for it. */
const READ_ONLY_HISTORY_KEYS = ["up", "pageup"];

function mouseInput([, code, row, end, oldCode, oldRow]: RegExpExecArray): HistoryInput | null {
  const button = (oldCode ? oldCode.charCodeAt(0) - CLASSIC_OFFSET : Number(code)) & ~MODIFIER_BITS;
  const y = (oldRow ? oldRow.charCodeAt(0) - CLASSIC_OFFSET : Number(row)) - 1;
  if (button === LEFT_BUTTON && end !== "m") return { type: "click", y };
  if (button !== WHEEL_UP && button !== WHEEL_DOWN) return null;
  return { type: "wheel", rows: button === WHEEL_UP ? -WHEEL_ROWS : WHEEL_ROWS };
}

interface Options {
  readOnly: boolean;
  historyKeys: string[];
  words: Catalogue["scrollback"];
}

/** What one viewer sees: the live screen, or the history. While the history is open, it gets the viewer's input. */
export class ViewerDisplay {
  #screen: Screen;
  #options: Options;
  #painter: Painter;
  #history: History | null = null;
  #split = inputSplitter();
  #scroll = 0;
  #copied?: string;

  constructor(screen: Screen, public viewport: Viewport, options: Options) {
    this.#screen = screen;
    this.#options = options;
    this.#painter = screen.createPainter(viewport);
  }

  setViewport(viewport: Viewport): void {
    this.#painter.setViewport(this.viewport = viewport);
    this.#history?.resize(viewport);
  }

  /** Puts text, given in base64, on the viewer's clipboard with the next frame. */
  copy(base64: string): void {
    this.#copied = base64;
  }

  /** Returns the next frame, or null if nothing has changed. */
  frame(): Frame | null {
    if (this.#history) {
      // The person is not typing into the program now, and it must not replace what they copy here.
      this.#copied = undefined;
      return this.#history.frame();
    }
    const clipboard = this.#copied;
    this.#copied = undefined;
    const frame = this.#painter.frame({ evenIfSame: clipboard !== undefined });
    this.#scroll = frame?.scroll ?? this.#scroll;
    return frame && clipboard ? { ...frame, clipboard } : frame;
  }

  /** Opens the history if necessary, and acts on the input there. */
  browse(input: HistoryInput): void {
    const { viewport } = this;
    this.#history ??= new History(this.#screen.saveRows(viewport.cols), viewport, this.#options.words, this.#scroll);
    this.#history.handle(input);
    if (!this.#history.closed) return;
    this.#history = null;
    this.setViewport({ ...viewport, scroll: this.#scroll = 0 });
  }

  /** Acts on the input that is meant for the history, and returns the rest, which is for the program. */
  takeInput(input: string): string {
    let rest = "";
    for (const { text, pasted } of this.#split(input)) {
      if (!pasted) rest += this.#take(text) ? "" : text;
      else if (!this.#history) rest += text;
      else if (!text.startsWith("\x1b")) this.browse({ type: "paste", text });
    }
    return rest;
  }

  [Symbol.dispose](): void {
    this.#painter[Symbol.dispose]();
  }

  #take(text: string): boolean {
    const { readOnly, historyKeys } = this.#options;
    const isOpen = this.#history !== null;
    const report = MOUSE_REPORT.exec(text);
    if (report) {
      const { mouse, alternate } = this.#screen.modes;
      if (mouse && !isOpen && !readOnly) return false;
      const input = mouseInput(report);
      if (input && (isOpen || (input.type === "wheel" && input.rows < 0 && !alternate))) this.browse(input);
      return true;
    }
    const name = nameOfKey(text) ?? "";
    const opens = historyKeys.includes(name) || (readOnly && !isOpen && READ_ONLY_HISTORY_KEYS.includes(name));
    // No rows scroll away from a full-screen program. It scrolls by itself, so it gets the key.
    if (opens && (isOpen || readOnly || !this.#screen.modes.alternate)) {
      this.browse({ type: "key", name: name === "up" ? name : "pageup" });
      return true;
    }
    if (!isOpen) return false;
    for (const key of /^\p{Cc}/u.test(text) ? [name] : text) if (this.#history) this.browse({ type: "key", name: key });
    return true;
  }
}
