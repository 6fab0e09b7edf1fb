// What a turn left in the transcript. Pure.
import type { TurnError } from "../../lib/core/events.ts";
import { atBottom, type Finder, lastMatch } from "../screen/patterns.ts";
import type { Profile } from "../screen/profile.ts";
import { unframed } from "../screen/rows.ts";

export const LOGGED_OUT = /not logged in|authentication (required|failed)|invalid api key|please (run \S+ )?log ?in/i;
const LIMIT = /\b429\b|(usage|rate).limit|hit your .*limit|quota/i;
const BULLET = /^( *)[●•✦◆⏺]\ufe0e? /gm;

/** The rows that were not there before, given that the screen may have scrolled. */
function addedRows(before: string, after: string): string {
  const old = before.split("\n");
  const rows = after.split("\n");
  for (let kept = Math.min(old.length, rows.length); kept > 0; kept--) {
    if (old.slice(-kept).every((row, index) => row === rows[index])) return rows.slice(kept).join("\n");
  }
  return after;
}

/** For a profile that does not say how messages are shown. */
function withoutEcho(rows: string, message: string): string {
  const [first = "", ...rest] = rows.replace(/^\n+/, "").split("\n");
  return message && first.endsWith(message.trim()) ? rest.join("\n") : rows;
}

export class TranscriptReader {
  #echo: Finder | null;
  #failed: Finder | null;

  constructor({ echo, failed }: Profile) {
    this.#echo = echo ? lastMatch(echo) : null;
    this.#failed = failed ? atBottom(failed) : null;
  }

  lastMessage(transcript: string): string | undefined {
    return this.#echo?.(transcript)?.groups.text?.text.replace(/\n +/g, "\n").trim();
  }

  /** A reply that is taller than the screen has lost its beginning. */
  reply({ text: message, before }: { text: string; before: string }, after: string): string {
    if (after === before) return "";
    const echo = this.#echo?.(after);
    const text = echo ? after.slice(echo.end) : withoutEcho(addedRows(before, after), message);
    return unframed(text.replace(BULLET, "$1  ")).replace(/\n{3,}/g, "\n\n");
  }

  error(transcript: string): TurnError | undefined {
    const found = this.#failed?.(transcript);
    if (!found) return undefined;
    const message = transcript.slice(found.start).replace(/^[^\p{L}\p{N}[{]+/u, "").replace(/\s+/g, " ");
    const isAuth = LOGGED_OUT.test(message) || /\b401\b/.test(message);
    return { kind: LIMIT.test(message) ? "limit" : isAuth ? "auth" : "other", message };
  }
}
