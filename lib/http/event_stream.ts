import type { Client } from "../client/client.ts";
import { settlesWithin } from "../core/async.ts";
import { type SessionEvent, typesMatching } from "../core/events.ts";
import { hasEnded } from "../core/session.ts";
import { failure } from "../i18n/failure.ts";

/** Keeps a proxy from taking a quiet session for a dead connection. */
const HEARTBEAT_MS = 15_000;

function frames(events: SessionEvent[]): string {
  return events.map((event) => `id: ${event.seq}\ndata: ${JSON.stringify(event)}\n\n`).join("");
}

/** A session's events as SSE, to its end. A batch is read only when the last has left, so a slow reader costs nothing. */
export async function eventStream(
  client: Client,
  session: string,
  { request, stopping }: { request: Request; stopping: AbortSignal },
): Promise<Response> {
  const query = new URL(request.url).searchParams;
  const last = request.headers.get("last-event-id") ?? query.get("after") ?? "0";
  if (!/^\d{1,15}$/.test(last)) throw failure("usage", "badCall", "Last-Event-ID must be an event's seq");
  const filters = query.getAll("type").map(typesMatching);
  if (filters.some(({ length }) => !length)) throw failure("usage", "badCall", "type must be an event type or family");

  const hangUp = new AbortController();
  const signal = AbortSignal.any([stopping, hangUp.signal]);
  const types = filters.length ? filters.flat() : undefined;
  const ended = hasEnded(await client.call("status", { session }));
  const batches = client.events(session, { after: Number(last), types, follow: true, signal });
  let batch = await batches.next();
  while (ended && !batch.done && !batch.value.length) batch = await batches.next();
  // This is how an EventSource is told not to connect again.
  if (batch.done) return new Response(null, { status: 204 });

  let next = Promise.resolve<typeof batch | IteratorResult<SessionEvent[]>>(batch);
  const body = new ReadableStream<string>({
    async pull(controller) {
      if (!await settlesWithin(next, HEARTBEAT_MS)) return controller.enqueue(":\n\n");
      const { done, value } = await next;
      if (hangUp.signal.aborted) return;
      if (done) return controller.close();
      controller.enqueue(frames(value) || ":\n\n");
      next = batches.next().catch(() => ({ done: true, value: undefined }));
    },
    cancel: () => hangUp.abort(),
  }).pipeThrough(new TextEncoderStream());
  return new Response(body, { headers: { "content-type": "text/event-stream", "cache-control": "no-store" } });
}
