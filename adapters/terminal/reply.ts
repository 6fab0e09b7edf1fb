// What a turn left in the transcript. Pure.
import type { TurnError } from "../../lib/core/events.ts";
import { atBottom, type Finder, gist, lastMatch, remover } from "../screen/patterns.ts";
import type { Profile } from "../screen/profile.ts";
import { unframed } from "../screen/rows.ts";
import { isDraftOf } from "../screen/type_message.ts";
import { CUT } from "./scrollback.ts";

export const LOGGED_OUT = /not logged in|authentication (required|failed)|invalid api key|please (run \S+ )?log ?in/i;
const LIMIT = /\b429\b|(usage|rate).limit|hit your .*limit|quota/i;
const BULLET = /^( *)[●•✦◆⏺]\ufe0e? /gm;
/** Fewer letters could end both a message and a row of its reply by chance. */
const TELLING_LETTERS = 20;

/** What the terminal holds beside the transcript that is on its screen. */
export interface Beyond {
  /** The lines that have scrolled off. Null on the alternate screen, which keeps none. */
  scrollback: string | null;
  rows: number;
}

/** The rows that were not there before, given that the screen may have scrolled. Null when none of the old is left. */
function addedRows(before: string, after: string): string | null {
  const old = before.split("\n");
  const rows = after.split("\n");
  for (let kept = Math.min(old.length, rows.length); kept > 0; kept--) {
    if (old.slice(-kept).every((row, index) => row === rows[index])) return rows.slice(kept).join("\n");
  }
  return null;
}

/** For a profile that does not say how messages are shown. */
function withoutEcho(rows: string, message: string): string {
  const [first = "", ...rest] = rows.replace(/^\n+/, "").split("\n");
  return message && first.endsWith(message.trim()) ? rest.join("\n") : rows;
}

/** What follows the last row that ends in the message. */
function afterLastEcho(text: string, message: string): string | null {
  const rows = text.split("\n");
  const index = message.trim() ? rows.findLastIndex((row) => row.endsWith(message.trim())) : -1;
  return index < 0 ? null : rows.slice(index + 1).join("\n");
}

/** What follows the end of a message whose own start has scrolled off. */
function afterEndOf(text: string, message: string): string | null {
  const [rows, whole] = [text.split("\n"), gist(message)];
  let [seen, end] = ["", -1];
  for (const [index, row] of rows.entries()) {
    if (!whole.includes(seen += gist(row))) break;
    if (seen.length >= TELLING_LETTERS && gist(row) && whole.endsWith(seen)) end = index;
  }
  return end < 0 ? null : rows.slice(end + 1).join("\n");
}

function tidy(text: string): string {
  return unframed(text.replace(BULLET, "$1  ")).replace(/\n{3,}/g, "\n\n");
}

export class TranscriptReader {
  #echo: Finder | null;
  #failed: Finder | null;
  #withoutNoise: (text: string) => string;

  constructor({ echo, failed, noise }: Profile) {
    this.#echo = echo ? lastMatch(echo) : null;
    this.#failed = failed ? atBottom(failed) : null;
    this.#withoutNoise = remover(noise);
  }

  lastMessage(transcript: string): string | undefined {
    return this.#echo?.(transcript)?.groups.text?.text.replace(/\n +/g, "\n").trim();
  }

  /** A reply whose start cannot be found says so. */
  reply(
    { text: message, before }: { text: string; before: string },
    after: string,
    { scrollback, rows }: Beyond,
  ): string {
    if (after === before) return "";
    const echo = this.#echo?.(after);
    const isTall = after.split("\n").length > rows / 2;
    // codex pins a message to the top row while its reply scrolls by beneath.
    const isPinned = scrollback === null && echo?.start === 0 && isTall;
    if (echo && !isPinned) return tidy(after.slice(echo.end));
    const added = isPinned ? null : addedRows(before, after);
    // Where an echo is due and missing, rows that seem to be old may be the reply's own.
    if (added !== null && !(this.#echo && message && isTall)) return tidy(withoutEcho(added, message));

    const shown = isPinned ? after.slice(after.indexOf("\n") + 1) : after;
    const kept = this.#withoutNoise(scrollback ?? "") + shown;
    const whole = this.#afterEcho(kept, message) ?? afterEndOf(kept, message);
    if (whole !== null) return tidy(whole);
    // On a screen that is far from full, the program has only cleared what came before.
    if (!isTall) return tidy(after);
    const isOneTurn = this.#echo && !this.#echo(kept);
    return `${CUT}\n${tidy(added ?? (isOneTurn ? kept : shown))}`;
  }

  error(transcript: string): TurnError | undefined {
    const found = this.#failed?.(transcript);
    if (!found) return undefined;
    const message = transcript.slice(found.start).replace(/^[^\p{L}\p{N}[{]+/u, "").replace(/\s+/g, " ");
    const isAuth = LOGGED_OUT.test(message) || /\b401\b/.test(message);
    return { kind: LIMIT.test(message) ? "limit" : isAuth ? "auth" : "other", message };
  }

  /** A program that redraws in place leaves this message out of the scrollback, and an earlier one in it. */
  #afterEcho(text: string, message: string): string | null {
    if (!this.#echo) return afterLastEcho(text, message);
    const echo = this.#echo(text);
    return echo && isDraftOf(echo.groups.text?.text ?? "", message) ? text.slice(echo.end) : null;
  }
}
