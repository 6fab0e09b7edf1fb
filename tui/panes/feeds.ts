// The sources of lines for a `TextPane`: a session's transcript, or the last screen of an ended session.
import { delay } from "../../lib/core/async.ts";
import type { SessionEvent } from "../../lib/core/session/events.ts";
import type { Session } from "../../lib/core/session/session.ts";
import { type Line, Transcript, TRANSCRIPT_TYPES } from "../../lib/core/session/transcript.ts";
import { TYPES_WITHOUT_DELTAS } from "../../lib/show/transcript.ts";
import type { ConsoleContext } from "../context.ts";
import { escapedLines } from "../text/row.ts";
import type { Feed } from "./text_pane.ts";

const MAX_LINES = 2000;
/** Enough events to fill `MAX_LINES` lines, since a finished reply is a single event. */
const MAX_EVENTS = 600;
/**
 * The shortest time between updates. Text that streams faster is shown in fewer, larger steps, which leaves time to
 * handle keys.
 */
const FRAME_MS = 30;

export function transcriptFeed({ passiveClient, t, words }: ConsoleContext, { id: session, dir }: Session): Feed {
  return async (show, signal) => {
    const transcript = new Transcript(t, MAX_LINES, dir);
    // A pending request is shown in the approval area. It is added to the transcript only when its answer arrives.
    const waiting = new Map<string, SessionEvent>();
    const add = (event: SessionEvent): void => {
      if (event.type === "permission.asked") return void waiting.set(event.request.id, event);
      if (event.type === "permission.resolved" && waiting.has(event.requestId)) {
        transcript.add(waiting.get(event.requestId)!);
        waiting.delete(event.requestId);
      }
      transcript.add(event);
    };
    const showAll = (): void => {
      const { lines } = transcript;
      show(lines.length ? lines : [{ tone: "faint", text: words.nothingSaid }]);
    };
    let after = 0;
    for await (
      const events of passiveClient.events(session, { types: TYPES_WITHOUT_DELTAS, tail: MAX_EVENTS, signal })
    ) {
      events.forEach(add);
      after = events.at(-1)?.seq ?? after;
    }
    showAll();

    let shownAt = 0;
    for await (
      const events of passiveClient.events(session, { after, types: TRANSCRIPT_TYPES, follow: true, signal })
    ) {
      if (!events.length) continue;
      events.forEach(add);
      showAll();
      await delay(Math.max(0, shownAt + FRAME_MS - performance.now()));
      shownAt = performance.now();
    }
  };
}

export function lastScreenFeed({ passiveClient }: ConsoleContext, session: string): Feed {
  return async (show, signal) => {
    const { screen } = await passiveClient.call("screen", { session }, signal);
    show(escapedLines(screen?.trimEnd() ?? "").map((text): Line => ({ tone: "agent", text })));
  };
}
