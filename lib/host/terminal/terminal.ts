import type { SettleOptions, Terminal } from "../../../adapters/contract.ts";
import { findAdapter } from "../../../adapters/registry.ts";
import { ChangeNotifier, messageOf, SerialQueue } from "../../core/async.ts";
import type { Colours } from "../../core/terminal/colours.ts";
import type { Size } from "../../core/terminal/frame.ts";
import { encodeKey, isCtrlC, withoutCtrlZ } from "../../core/terminal/keys.ts";
import { escapeLine } from "../../core/text/escape.ts";
import type { Pty } from "../../os/terminal/pty.ts";
import { Screen } from "../../os/terminal/screen.ts";
import { rememberColours, rememberedColours } from "../../store/terminal_colours.ts";
import type { SessionContext } from "../session_context.ts";
import { FloodBuffer } from "./flood_buffer.ts";
import { Recorder } from "./recorder.ts";
import { Viewers } from "./viewers.ts";

/** These variables describe the caller's terminal, and not the terminal that the program runs in. */
const CALLER_TERMINAL_VARIABLES =
  /^(TERMCAP|COLUMNS|LINES|TERM_PROGRAM(_VERSION)?|LC_TERMINAL(_VERSION)?|(VTE|KONSOLE|XTERM)_VERSION)$/;
/** Without this limit, replies would pile up for a program that sends terminal queries and never reads its input. */
const MAX_UNSENT_REPLIES = 1000;
/** When the session ends, the emulator gets about a second for the remaining output. The rest is only recorded. */
const MAX_PAUSES_AT_END = 40;
/** How long a program may take to draw its first screen. */
const STARTING_MS = 15_000;

/**
 * Matches pieces of at most 1000 bytes. In canonical mode, the kernel drops whatever a line holds beyond 1024 bytes
 * (4096 on Linux).
 */
const LINE_PIECE = /[^\n]{250}(?=[^\n])/gu;
const FLUSH_LINE = "\x04";

/**
 * Returns the bytes that enter `text` as plain text. No control character in it can act as a key or end the paste
 * early.
 */
function asPaste(text: string, { bracketed, canonical }: { bracketed: boolean; canonical: boolean }): string {
  const plain = text.replace(/\r\n?/g, "\n").replace(/(?![\n\t])\p{Cc}/gu, escapeLine);
  if (bracketed) return `\x1b[200~${plain}\x1b[201~`;
  // In the middle of a line, Ctrl-D flushes what has been typed so far, and is not itself delivered.
  return canonical ? plain.replace(LINE_PIECE, `$&${FLUSH_LINE}`) : plain;
}

/** A session's terminal. It has one screen and one recording, whichever program is running in it. */
export class SessionTerminal {
  readonly screen: Screen;
  /** Notified after each piece of output. */
  readonly changes = new ChangeNotifier();
  readonly viewers: Viewers = new Viewers(this);
  /** How many characters have been printed so far. */
  printed = 0;
  /** How many times a person's keys have been passed on. */
  inputCount = 0;
  /** True if the program is not an agent but a shell or another command, for which every key has its usual meaning. */
  readonly isPlainProgram: boolean;
  #session: SessionContext;
  #restartedAt = -Infinity;
  #queue = new SerialQueue();
  #recorder: Recorder;
  // A byte order mark in the output is kept like any other character.
  #decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  #flood = new FloodBuffer((text, isFlood) => this.#emulate(text, isFlood));
  #pty: Pty | null = null;
  #running = false;
  #unsentReplies = 0;
  #pausesAtEnd = 0;
  #onKeys: ((bytes: string) => void) | null = null;

  constructor(session: SessionContext) {
    const { journal, spec } = this.#session = session;
    const adapter = findAdapter(spec.agent, spec.definition)!;
    this.isPlainProgram = adapter.runsItsArguments ?? false;
    this.screen = new Screen(spec.cols, spec.rows, (reply) => this.#reply(reply));
    if (adapter.needsUnknownColours) this.screen.withholdColours();
    this.screen.onCopy = (base64) => this.viewers.copy(base64);
    this.#recorder = new Recorder(journal, this.screen, { ...spec, maxBytes: spec.recordingMaxBytes });
  }

  /** Whether a program is running in the terminal and can read keys. */
  get running(): boolean {
    return this.#running;
  }

  /** Whether a program that replaced an earlier one may still be drawing its first screen. */
  get isStarting(): boolean {
    return performance.now() - this.#restartedAt < STARTING_MS;
  }

  async run(command: string[], env: Record<string, string>, signal: AbortSignal): Promise<Terminal> {
    const { resumes, dir } = this.#session.spec;
    await this.#pty?.close();
    if (this.#pty) this.#restartedAt = performance.now();
    if (resumes) this.#recorder.record("r", `${this.screen.size.cols}x${this.screen.size.rows}`);
    if (this.#pty || resumes) await this.#handleOutput("\x1bc");
    await this.#flood.flush();
    this.screen.setColours(rememberedColours(this.#session.home));
    const { cols, rows } = this.screen.size;
    const kept = Object.entries(env).filter(([name]) => !CALLER_TERMINAL_VARIABLES.test(name));
    const pty = this.#pty = await this.#session.executor.openTerminal(command, {
      signal,
      cwd: dir,
      cols,
      rows,
      env: { ...Object.fromEntries(kept), TERM: "xterm-256color", COLORTERM: "truecolor" },
      onData: (bytes) => this.#handleOutput(this.#decoder.decode(bytes, { stream: true })),
    });
    this.#running = true;
    this.changes.notify();
    const { screen } = this;
    return {
      pid: pty.pid,
      exited: pty.exited.finally(() => this.#running = false),
      get foreground() {
        return pty.foregroundGroup;
      },
      get canonical() {
        return pty.canonical;
      },
      get alternate() {
        return screen.modes.alternate;
      },
      get bracketedPaste() {
        return screen.modes.bracketedPaste;
      },
      get size() {
        return screen.size;
      },
      get cursor() {
        return screen.cursor;
      },
      write: (bytes) => pty.write(bytes),
      press: (key) => pty.write(encodeKey(key, screen.modes)),
      paste: (text) => pty.write(asPaste(text, { bracketed: screen.modes.bracketedPaste, canonical: pty.canonical })),
      onKeys: (listener) => void (this.#onKeys = listener),
      settled: (options) => this.settled(options),
      until: (condition, signal) => this.changes.until(condition, signal),
      text: (options) => screen.text(options),
      cursorLine: () => screen.cursorLine(),
      unwrappedText: (rows) => screen.unwrappedText(rows),
      startPrintout: (from) => screen.startPrintout(from),
    };
  }

  /**
   * Whether these keys should interrupt the turn. If they were passed on, some agents' terminals would quit instead.
   */
  isInterrupt(keys: string): boolean {
    const { capabilities, journal } = this.#session;
    return capabilities.events && journal.view.turn !== null && isCtrlC(keys);
  }

  /** Passes a person's keys to the program. */
  write(bytes: string): Promise<void> {
    return this.#pty!.write(this.#acceptKeys(bytes));
  }

  /** Passes on the keys of an attached person, who is waiting to see their echo. */
  async type(keys: string): Promise<void> {
    const { turns, spec, log } = this.#session;
    if (this.isInterrupt(keys)) {
      turns.abort({ by: spec.agent, frontend: "terminal" }).catch((error) => log(messageOf(error)));
    } else if (this.#running) await this.#pty!.type(this.#acceptKeys(keys));
  }

  /** Runs `typing` after all earlier calls to this method have finished, so that two commands never interleave. */
  runExclusive(typing: () => Promise<void>): Promise<void> {
    return this.#queue.run(typing);
  }

  resize({ cols, rows }: Size): void {
    const { size } = this.screen;
    if (this.#session.ending || (cols === size.cols && rows === size.rows)) return;
    this.screen.resize({ cols, rows });
    this.#pty?.resize(cols, rows);
    this.#recorder.record("r", `${cols}x${rows}`);
    this.changes.notify();
  }

  /** Takes over the colours of a viewer's terminal, for this session and for those that start later. */
  setColours(colours: Colours): void {
    this.screen.setColours(colours);
    rememberColours(this.#session.home, colours);
  }

  /** Puts a marker in the recording, which a player can jump to. */
  markRecording(label: string): void {
    if (this.#running) this.#recorder.record("m", label);
  }

  async settled({ firstMs, quietMs, limitMs }: SettleOptions): Promise<boolean> {
    const deadline = performance.now() + limitMs;
    for (let waitMs = firstMs; performance.now() < deadline; waitMs = quietMs) {
      const seen = this.printed;
      if (!await this.changes.within(waitMs, () => this.printed > seen) && !this.#flood.isBehind) return true;
    }
    return false;
  }

  /**
   * Saves the screen of a full-screen program before it exits. Such a program clears its screen on exit, and that
   * screen is what the user wants to see later.
   */
  saveAlternateScreen(): void {
    if (this.screen.modes.alternate) this.#recorder.freezeScreen();
  }

  /** Closes the terminal, and records the remaining output. */
  async close(): Promise<void> {
    await this.#pty?.close();
    await this.#handleOutput(this.#decoder.decode());
    await this.#flood.flush();
    await this.#recorder.close();
  }

  async #handleOutput(text: string): Promise<void> {
    if (!text) return;
    await this.#flood.add(text);
    await this.#recorder.record("o", text);
  }

  async #emulate(text: string, isFlood: boolean): Promise<void> {
    await this.screen[isFlood ? "feedFlood" : "feed"](text, () => {
      this.changes.notify();
      return !this.#session.ending || ++this.#pausesAtEnd <= MAX_PAUSES_AT_END;
    });
    this.printed += text.length;
    this.changes.notify();
    if (isFlood) this.#recorder.scheduleSave();
  }

  /**
   * Counts a person's keys, and returns those to pass on. Ctrl-Z is withheld from an agent, because there is no shell
   * behind it to bring it back to the foreground.
   */
  #acceptKeys(keys: string): string {
    const passed = this.isPlainProgram ? keys : withoutCtrlZ(keys);
    if (!passed) return "";
    this.inputCount++;
    this.#onKeys?.(passed);
    return passed;
  }

  #reply(text: string): void {
    if (this.#unsentReplies >= MAX_UNSENT_REPLIES) return;
    this.#unsentReplies++;
    this.#pty!.write(text).then(() => this.#unsentReplies--);
  }
}
