import { ChangeNotifier } from "../../core/async.ts";
import { DEFAULT_KEYS } from "../../core/terminal/bindings.ts";
import { colourReplyFilter, type Colours, validColours } from "../../core/terminal/colours.ts";
import type { Frame, Size, Viewport } from "../../core/terminal/frame.ts";
import { loadCatalogue } from "../../i18n/language.ts";
import { Screen } from "../../os/terminal/screen.ts";
import type { HostApi } from "../../protocol/host_methods.ts";
import type { Call, Params, Result } from "../../protocol/method.ts";
import type { ViewerInput } from "../../protocol/view.ts";
import { clamp } from "./history.ts";
import { ViewerDisplay } from "./viewer_display.ts";
import { ViewerTerminal } from "./viewer_terminal.ts";

/**
 * Output up to this size is treated as an echo, and shown at once. Larger output is shown at most once per `FRAME_MS`.
 */
const ECHO_LENGTH = 512;
const FRAME_MS = 25;
const MAX_UNREAD = 4 * 1024 * 1024;
const SIZE_LIMITS = { cols: [20, 1000], rows: [5, 500] } as const;
/** A terminal sends these by itself when its focus changes or the mouse moves. They do not count as typing. */
// deno-lint-ignore no-control-regex
const FOCUS_OR_MOUSE_MOVE = /^(\x1b\[[IO]|\x1b\[<35;\d+;\d+M)+$/;

/** The parts of the session's terminal that the viewers need. */
interface ViewedTerminal {
  readonly screen: Screen;
  readonly changes: ChangeNotifier;
  readonly printed: number;
  resize(size: Size): void;
  setColours(colours: Colours): void;
  type(keys: string): Promise<void>;
}

function clampViewport({ cols, rows, scroll }: Viewport): Viewport {
  return {
    cols: clamp(cols, 0, SIZE_LIMITS.cols[1]),
    rows: clamp(rows, 0, SIZE_LIMITS.rows[1]),
    scroll: clamp(scroll, 0, Infinity),
  };
}

function withMinimumSize({ cols, rows }: Size): Size {
  return { cols: Math.max(cols, SIZE_LIMITS.cols[0]), rows: Math.max(rows, SIZE_LIMITS.rows[0]) };
}

/**
 * The people who are viewing a session's terminal. The viewer who typed last sets the terminal's size, and gets
 * what the program copies to the clipboard.
 */
export class Viewers {
  #terminal: ViewedTerminal;
  #sizeOwner: Call<Frame, ViewerInput> | null = null;
  #typist: ViewerDisplay | null = null;

  constructor(terminal: ViewedTerminal) {
    this.#terminal = terminal;
  }

  /** Passes on what the program copies, in base64. It is dropped if whoever typed last has left. */
  copy(base64: string): void {
    this.#typist?.copy(base64);
  }

  /**
   * Serves one viewer until it leaves or `sessionEnded` resolves. A slow viewer gets fewer frames, so nothing piles up for it.
   */
  async serve(
    { viewport, readOnly, takeSize, device, language, keys = DEFAULT_KEYS, colours }: Params<HostApi, "view">,
    call: Call<Frame, ViewerInput>,
    sessionEnded: Promise<void>,
  ): Promise<Result<HostApi, "view">> {
    const { scrollback: words } = await loadCatalogue(language ?? null);
    using viewerTerminal = device && ViewerTerminal.open(device, readOnly);
    if (viewerTerminal === null) return "unreachable";
    const terminal = this.#terminal;
    const options = { readOnly, historyKeys: keys.history, words };
    using display = new ViewerDisplay(terminal.screen, clampViewport(viewport), options);
    // Anyone may watch, so a viewer that only watches must not decide what the program is told.
    let asksColours = !readOnly && colours === "ask";
    const withoutReplies = asksColours ? colourReplyFilter((told) => terminal.setColours(told)) : String;
    if (!readOnly && typeof colours === "object") terminal.setColours(validColours(colours));
    const claimSize = (): void => {
      this.#sizeOwner = call;
      terminal.resize(withMinimumSize(display.viewport));
    };

    let sending = false;
    let sentLength = terminal.printed;
    let timer: ReturnType<typeof setTimeout> | null = null;
    const send = async (): Promise<void> => {
      if (sending) return;
      sending = true;
      sentLength = terminal.printed;
      const frame = display.frame();
      if (frame && asksColours) [frame.asksColours, asksColours] = [true, false];
      // A failed send is ignored, because the reading side notices when a viewer has gone.
      if (frame) await (viewerTerminal?.draw(frame) ?? call.send(frame)).catch(() => "gone");
      sending = false;
      if (frame) onChange();
    };
    const onChange = (): void => {
      if (timer !== null) return;
      if (terminal.printed - sentLength <= ECHO_LENGTH && !terminal.screen.modes.drawing) return void send();
      timer = setTimeout(() => {
        timer = null;
        send();
      }, FRAME_MS);
    };

    const type = async (received: string): Promise<void> => {
      const input = display.takeInput(withoutReplies(received));
      if (input !== received) onChange();
      if (readOnly || !input) return;
      if (!input.startsWith("\x1b") || !FOCUS_OR_MOUSE_MOVE.test(input)) {
        claimSize();
        this.#typist = display;
      }
      await terminal.type(input);
    };
    const readKeys = async (chunks: AsyncGenerator<string>): Promise<void> => {
      // Keep reading without waiting for the program, so that the detach key is seen even if the program reads nothing.
      let unread = 0;
      for await (const input of chunks) {
        const typed = type(input).then(() => unread -= input.length);
        if ((unread += input.length) > MAX_UNREAD) await typed;
      }
    };
    const listen = async (): Promise<void> => {
      for (let message; (message = await call.receive());) {
        if ("leave" in message) return;
        if ("viewport" in message) {
          display.setViewport(clampViewport(message.viewport));
          if (this.#sizeOwner === call) claimSize();
          onChange();
        } else if ("history" in message) {
          display.browse(message.history);
          onChange();
        } else await type(String(message.input));
      }
    };

    if (takeSize && !readOnly && this.#sizeOwner === null) claimSize();
    using _watching = terminal.changes.listen(onChange);
    onChange();
    try {
      const left = Promise.race([listen(), ...viewerTerminal ? [readKeys(viewerTerminal.keys(keys.detach))] : []]);
      if (await Promise.race([left.then(() => true), sessionEnded])) return "left";
      await send();
      return "ended";
    } finally {
      clearTimeout(timer ?? undefined);
      if (this.#sizeOwner === call) this.#sizeOwner = null;
      if (this.#typist === display) this.#typist = null;
    }
  }
}
