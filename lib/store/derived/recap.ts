// recap.json holds what `summary --full` and `progress` need from a long log, so that they read only the log's end. It
// is too large for the checkpoint, which is written far more often.
import { addToTally, emptyTally, type Tally } from "../../core/session/tally.ts";
import { callsEndedBy, type TimelineCall } from "../../core/session/timeline.ts";
import { readStoredJson, replaceFile } from "../../os/files.ts";
import type { SessionPaths } from "../home.ts";
import { eventsAfter } from "../read_events.ts";

export const MAX_RECAP_FILES = 2000;
/** The file is written again once it is this many events behind the log. */
export const RECAP_EVERY = 2000;
const MAX_CALLS = 200;

export interface Recap {
  /** The last event that was read. */
  seq: number;
  tally: Tally;
  /** The latest tool calls that have ended, and the number of those before them. */
  calls: TimelineCall[];
  earlierCalls: number;
  openCalls: [callId: string, TimelineCall][];
}

/** Returns the recap of the events up to `head`, and stores it if the stored one is far behind. */
export function recapOf(paths: SessionPaths, head: number): Recap {
  const path = `${paths.dir}/recap.json`;
  const stored = readStoredJson<Recap>(path);
  // A power cut can leave the file ahead of the log.
  const recap: Recap = stored && stored.seq <= head
    ? stored
    : { seq: 0, tally: emptyTally(), calls: [], earlierCalls: 0, openCalls: [] };
  const isFarBehind = head - recap.seq >= RECAP_EVERY;
  const open = new Map(recap.openCalls);
  for (const [event] of eventsAfter(paths.events, recap.seq)) {
    if (event.seq > head) break;
    recap.seq = event.seq;
    addToTally(recap.tally, event, MAX_RECAP_FILES);
    const excess = recap.calls.push(...callsEndedBy(event, open)) - MAX_CALLS;
    if (excess > 0) recap.earlierCalls += recap.calls.splice(0, excess).length;
  }
  recap.openCalls = [...open];
  try {
    if (isFarBehind) replaceFile(path, JSON.stringify(recap));
  } catch {
    // Nothing is lost: the next reader goes through more of the log.
  }
  return recap;
}
