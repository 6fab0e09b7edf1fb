import type { Client } from "../client/client.ts";
import { callsEndedBy, type OpenCalls, type TimelineCall } from "../core/session/timeline.ts";

/** Yields all of a session's tool calls in batches, in the order in which they ended. */
export async function* timeline(client: Client, id: string): AsyncGenerator<TimelineCall[]> {
  const open: OpenCalls = new Map();
  for await (const events of client.events(id, { types: ["tool.started", "tool.finished", "turn.finished"] })) {
    yield events.flatMap((event) => callsEndedBy(event, open));
  }
  yield [...open.values()];
}
