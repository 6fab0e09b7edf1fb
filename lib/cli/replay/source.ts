// Produces the asciicast events that `replay` plays, from a session's recording or from its transcript.
import type { Client } from "../../client/client.ts";
import type { SessionEvent } from "../../core/session/events.ts";
import type { Session } from "../../core/session/session.ts";
import { type Tone, transcriptLinesOf } from "../../core/session/transcript.ts";
import type { Size } from "../../core/terminal/frame.ts";
import type { Catalogue } from "../../i18n/en/mod.ts";
import { TYPES_WITHOUT_DELTAS } from "../../show/transcript.ts";

/** An asciicast event: output, a resize or a marker, at a time in seconds. */
export type CastEvent = [time: number, code: string, data: string];

const STYLES: Record<Tone, string> = {
  user: "1",
  agent: "0",
  tool: "36",
  faint: "2",
  added: "32",
  removed: "31",
  attention: "33",
  error: "31",
};

async function* castFromRecording(client: Client, session: string): AsyncGenerator<CastEvent> {
  for (let offset = 0, batch; (batch = await client.call("cast", { session, offset })); offset = batch.next) {
    for (const record of batch.records) {
      yield Array.isArray(record) ? record : [0, "r", `${record.width}x${record.height}`];
    }
  }
}

/** Plays a session that has no terminal as its transcript, with the timing of its events. */
async function* castFromTranscript(
  client: Client,
  { id, startedAt }: Session,
  t: Catalogue,
  { cols, rows }: Size,
): AsyncGenerator<CastEvent> {
  const timeOf = ({ ts }: SessionEvent): number => (Date.parse(ts) - Date.parse(startedAt)) / 1000;
  yield [0, "r", `${cols}x${rows}`];
  for await (const events of client.events(id, { types: TYPES_WITHOUT_DELTAS })) {
    for (const event of events) {
      const text = transcriptLinesOf(event, t).map(({ tone, text }) => `\x1b[${STYLES[tone]}m${text}\x1b[0m\r\n`).join(
        "",
      );
      if (text) yield [timeOf(event), "o", text];
      if (event.type === "permission.asked" && !event.automatic) {
        yield [timeOf(event), "m", event.request.command ?? event.request.paths.join(" ")];
      }
    }
  }
}

/** Yields a session's recording from the start, reading it in batches. Pauses are shortened to `idleLimit` seconds. */
export async function* castOf(
  client: Client,
  session: Session,
  options: { t: Catalogue; size: Size; idleLimit: number },
): AsyncGenerator<CastEvent> {
  let last = 0;
  let shown = 0;
  for await (
    const [time, code, data] of session.mode === "native"
      ? castFromTranscript(client, session, options.t, options.size)
      : castFromRecording(client, session.id)
  ) {
    shown += Math.max(0, Math.min(time - last, options.idleLimit));
    last = time;
    yield [Number(shown.toFixed(6)), code, data];
  }
}
