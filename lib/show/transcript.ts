import type { Client } from "../client/client.ts";
import type { SessionEvent } from "../core/session/events.ts";
import { Transcript, TRANSCRIPT_TYPES } from "../core/session/transcript.ts";
import type { Catalogue } from "../i18n/en/mod.ts";

const MAX_LINES = 200;
/** Enough events to fill `MAX_LINES` lines, since a finished reply is a single event. */
const MAX_EVENTS = 400;

/** For reading past events. A reply can have thousands of deltas, and the finished reply repeats their text. */
export const TYPES_WITHOUT_DELTAS = TRANSCRIPT_TYPES.filter((type) => type !== "message.assistant.delta");

/** Returns the end of a session's transcript. `redact` can remove from each event what the reader must not see. */
export async function transcriptOf(
  { client, t }: { client: Client; t: Catalogue },
  id: string,
  redact = (event: SessionEvent): SessionEvent => event,
): Promise<string> {
  const transcript = new Transcript(t, MAX_LINES, (await client.call("status", { session: id })).dir);
  const { events: [first] } = await client.call("events", {
    session: id,
    after: 0,
    types: TYPES_WITHOUT_DELTAS,
    tail: MAX_EVENTS,
  });
  for await (const events of client.events(id, { after: (first?.seq ?? 1) - 1, types: TRANSCRIPT_TYPES })) {
    for (const event of events) transcript.add(redact(event));
  }
  return transcript.lines.map(({ text }) => `${text.trimEnd()}\n`).join("");
}
