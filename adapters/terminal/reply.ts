// Extracts a turn's reply, or its error, from the transcript. The functions here are pure.
import type { TurnError } from "../../lib/core/session/events.ts";
import { clip } from "../../lib/core/text/escape.ts";
import { bottomFinder, createRemover, type Finder, type PatternMatch } from "../screen/patterns.ts";
import type { Profile } from "../screen/profile.ts";
import { stripBorder } from "../screen/rows.ts";
import { BULLET, EchoFinder, endOfMessage, textAfterMessage, textAfterPrompt } from "./echo.ts";

export const LOGGED_OUT = /not logged in|authentication (required|failed)|invalid api key|please (run \S+ )?log ?in/i;
const LIMIT = /\b429\b|(usage|rate).limit|hit your .*limit|quota/i;
const ERROR_LENGTH = 1000;

/** What is known about a turn, apart from what the screen currently shows. */
export interface TurnProgress {
  /** The message. If a person typed it, this may be only a part of it, or empty. */
  text: string;
  /** Whether CodeMonkey typed the message, in which case `text` is exact. */
  isOurs: boolean;
  /** The transcript at the start of the turn. */
  before: string;
  /** Whether the agent has been seen working. */
  worked: boolean;
  /** Whether the message has been seen at the end of the transcript. */
  echoed: boolean;
}

/** The state of the terminal, apart from the transcript on its screen. */
interface TerminalState {
  /** The lines that have scrolled off during the turn. */
  scrolledOff: string;
  /** Whether some of those lines were not kept. */
  isCut: boolean;
  alternate: boolean;
  size: { cols: number; rows: number };
}

export interface Reply {
  text: string;
  /** Whether part of the reply may be missing. */
  isCut: boolean;
  /** The text is new, but it does not follow anything that looks like the message. */
  isDoubtful?: true;
}

/** Returns the rows that were added, allowing for scrolling. Returns null if none of the old rows are left. */
function addedRows(before: string, after: string): string | null {
  const old = before.split("\n");
  const rows = after.split("\n");
  for (let kept = Math.min(old.length, rows.length); kept > 0; kept--) {
    if (old.slice(-kept).every((row, index) => row === rows[index])) return rows.slice(kept).join("\n");
  }
  return null;
}

/** Whether the transcript fills more than half the screen. If it does not, nothing can have scrolled off. */
export function mayHaveScrolled(transcript: string, { cols, rows }: TerminalState["size"]): boolean {
  return transcript.split("\n").reduce((sum, line) => sum + (Math.ceil(line.length / cols) || 1), 0) > rows / 2;
}

export class TranscriptReader {
  #echoes: EchoFinder | null;
  #failed: Finder | null;
  #withoutNoise: (text: string) => string;
  #hasNoise: boolean;

  constructor({ echo, failed, noise }: Profile) {
    this.#echoes = echo ? new EchoFinder(echo) : null;
    this.#failed = failed ? bottomFinder(failed) : null;
    this.#withoutNoise = createRemover(noise);
    this.#hasNoise = Boolean(noise);
  }

  lastMessage(transcript: string): string | undefined {
    return this.#echoes?.findAll(transcript).at(-1)?.groups.text?.text.replace(/\n +/g, "\n").trim();
  }

  /** Whether the last message in the transcript is this turn's message. */
  showsMessage({ text, before }: TurnProgress, transcript: string, size: TerminalState["size"]): boolean {
    const echoes = this.#echoes?.findAll(transcript) ?? [];
    return echoes.length > 0 && endOfMessage(transcript, echoes.at(-1)!, text) !== null &&
      this.#echoes!.isLastEchoNew(before, transcript, echoes, mayHaveScrolled(transcript, size));
  }

  /** Returns the reply, or null while nothing on the screen is known to have come after the message. */
  reply(turn: TurnProgress, after: string, terminalState: TerminalState): Reply | null {
    const whole = this.#withoutNoise(terminalState.scrolledOff) + after;
    const echoes = this.#echoes?.findAll(whole) ?? [];
    const isFull = mayHaveScrolled(after, terminalState.size);
    const reply = echoes.length
      ? this.#afterEcho(turn, whole, echoes, isFull, terminalState.alternate)
      : this.#withoutEcho(turn, whole, isFull);
    return reply && { ...reply, text: this.#tidy(reply.text), isCut: reply.isCut || terminalState.isCut };
  }

  error(transcript: string): TurnError | undefined {
    const found = this.#failed?.(transcript);
    if (!found) return undefined;
    const message = clip(transcript.slice(found.start), ERROR_LENGTH).replace(/^[^\p{L}\p{N}[{]+/u, "").replace(
      /\s+/g,
      " ",
    );
    const isAuth = LOGGED_OUT.test(message) || /\b401\b/.test(message);
    return { kind: LIMIT.test(message) ? "limit" : isAuth ? "auth" : "other", message };
  }

  #afterEcho(
    turn: TurnProgress,
    text: string,
    echoes: PatternMatch[],
    isFull: boolean,
    alternate: boolean,
  ): Reply | null {
    const last = echoes.at(-1)!;
    const end = turn.text ? endOfMessage(text, last, turn.text) : null;
    // If the same message and reply repeat until they fill the screen, the screen looks the same after each turn.
    const isRepeat = end !== null && (turn.echoed || (isFull && turn.worked));
    if (!isRepeat && !this.#echoes!.isLastEchoNew(turn.before, text, echoes, isFull)) {
      return turn.isOurs ? null : { text: addedRows(turn.before, text) ?? "", isCut: false };
    }
    // If our message was echoed, a different message below it is one that a person added to the turn.
    const doubt = end === null && turn.isOurs && !turn.echoed && { isDoubtful: true as const };
    // codex pins a message to the top row while its reply scrolls underneath.
    const isPinned = alternate && last.start === 0 && isFull;
    return { text: text.slice(isPinned ? text.indexOf("\n") : end ?? last.end), isCut: isPinned, ...doubt };
  }

  #withoutEcho(
    { text: message, before, isOurs, worked, echoed }: TurnProgress,
    text: string,
    isFull: boolean,
  ): Reply | null {
    const isEchoDue = this.#echoes !== null && message !== "";
    if (text === before && !(isFull && message && (worked || echoed))) {
      return isEchoDue && isOurs ? null : { text: "", isCut: false };
    }
    const added = text === before ? null : addedRows(before, text);
    // Until the message is echoed, what an agent prints is a banner or a notice.
    const doubt = isEchoDue && isOurs && !echoed && !isFull && { isDoubtful: true as const };
    // If an echo is expected but missing from a full screen, rows that look old may be part of the reply.
    if (added !== null && !(isEchoDue && isFull)) {
      const below = textAfterPrompt(added, message);
      return below === null ? { text: added, isCut: false, ...doubt } : { text: below, isCut: false };
    }
    const whole = textAfterMessage(text, message) ?? (this.#echoes ? null : textAfterPrompt(text, message));
    // If the screen is far from full, nothing was cut off. The program has only cleared the earlier text.
    return whole === null ? { text: added || text, isCut: isFull, ...doubt } : { text: whole, isCut: false };
  }

  /** Removes bullets and borders, and closes the gaps that removing the noise leaves. */
  #tidy(text: string): string {
    const plain = stripBorder(text.replace(BULLET, "$1  "));
    return this.#hasNoise ? plain.replace(/\n{3,}/g, "\n\n") : plain;
  }
}
