import { type TerminalView, viewTerminal } from "../../lib/client/terminal.ts";
import type { Frame, Size, Viewport } from "../../lib/core/terminal/frame.ts";
import { Failure } from "../../lib/i18n/failure.ts";
import type { HistoryInput } from "../../lib/protocol/view.ts";
import type { ConsoleContext } from "../context.ts";
import type { Picture } from "../display.ts";
import type { Pane } from "./pane.ts";

/** Shows the terminal screen of a running session, from the frames that its host sends. */
export class TerminalPane implements Pane {
  viewport: Viewport = { cols: 0, rows: 0, scroll: 0 };
  /** Set while a dialog passes the user's keys to the history. It is called once. */
  onHistoryClosed?: () => void;
  #view: Promise<TerminalView | null> | null = null;
  #frame: Frame | null = null;
  #rows: string[] = [];
  #closed = false;

  constructor(readonly context: ConsoleContext, readonly sessionId: string, readonly typing: boolean) {}

  get modes(): string {
    return this.#frame?.modes ?? "";
  }

  get showsHistory(): boolean {
    return this.#frame?.history ?? false;
  }

  get note(): string | null {
    if (!this.#frame || this.showsHistory) return null;
    const { size, top, scroll } = this.#frame;
    if (scroll) return this.context.words.scrolledBack(scroll);
    if (top > 0 || size.cols > this.viewport.cols) return this.context.words.cropped(size.cols, size.rows);
    const available = this.context.agentSize;
    return size.cols < available.cols || size.rows < available.rows
      ? this.context.words.smaller(size.cols, size.rows)
      : null;
  }

  render({ cols, rows }: Size): Picture | null {
    if (rows > 0 && (cols !== this.viewport.cols || rows !== this.viewport.rows)) this.#updateViewport({ cols, rows });
    return this.#frame && { rows: this.#rows, cursor: this.#frame.cursor };
  }

  scroll(rows: number): void {
    this.#updateViewport({ scroll: Math.max(0, this.viewport.scroll - rows) });
  }

  type(input: string): void {
    this.#open().then((view) => view?.type(input));
  }

  browse(input: HistoryInput): void {
    this.#open().then((view) => view?.browse(input));
  }

  close(): void {
    this.#closed = true;
    this.onHistoryClosed?.();
    if (this.#view) this.context.runInBackground(this.#view.then((view) => view?.leave()));
  }

  #updateViewport(change: Partial<Viewport>): void {
    const viewport = this.viewport = { ...this.viewport, ...change };
    if (this.#view) this.#view.then((view) => view?.setViewport(viewport));
    else this.#open();
  }

  #open(): Promise<TerminalView | null> {
    const { context, sessionId, viewport, typing } = this;
    const onFailure = (error: unknown): null => {
      // An ended session is not reported as an error. The tabs are about to be updated, and this pane will be replaced.
      if (!Failure.from(error).is("sessionEnded")) context.reportError(error);
      return null;
    };
    const { detach, history } = context.keymap.bindings;
    const options = {
      viewport,
      readOnly: !typing,
      takeSize: typing,
      language: context.t.language,
      keys: { detach, history },
      colours: context.colours,
      onFrame: (frame: Frame) => this.#applyFrame(frame),
    };
    return this.#view ??= viewTerminal(context.client, { session: sessionId, ...options }).then((view) => {
      view.done.catch(onFailure);
      return view;
    }, onFailure);
  }

  #applyFrame(frame: Frame): void {
    if (this.#closed) return;
    for (const [y, text] of frame.lines) this.#rows[y] = text;
    if (this.showsHistory && !frame.history) {
      this.onHistoryClosed?.();
      this.onHistoryClosed = undefined;
    }
    // A key that was still on its way has opened the history again. Its `y` to copy would now answer a request.
    if (frame.history && !this.typing && !this.onHistoryClosed) this.browse({ type: "key", name: "escape" });
    if (frame.clipboard) this.context.copy(frame.clipboard);
    this.#frame = frame;
    const { notices, words } = this.context;
    // A full-screen program has no scrollback that the console can show. Say so, or the scroll key would seem broken.
    if (frame.scroll || frame.history) notices.remove(words.noHistory);
    else if (this.viewport.scroll && frame.lines.length === this.viewport.rows) notices.showHint(words.noHistory);
    this.viewport = { ...this.viewport, scroll: frame.scroll };
    if (frame.bell) this.context.ringBell();
    this.context.redraw();
  }
}
