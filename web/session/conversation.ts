// Keeps the part of a session's conversation that is on the page. It starts at the end of the log, follows new events
// from its `seq`, and reads earlier ones when asked, so a long log opens as fast as a short one.
import type { EventOf, SessionEvent } from "../../lib/core/session/events.ts";
import { TRANSCRIPT_TYPES } from "../../lib/core/session/transcript.ts";
import { TYPES_WITHOUT_DELTAS } from "../../lib/show/transcript.ts";
import { client } from "../connection/daemon.ts";
import { Value } from "../parts/value.ts";

/** How many events to begin with, not counting the pieces of streamed text. */
const FIRST_EVENTS = 120;
const EARLIER_EVENTS = 200;
/** While the reader stays at the end, the oldest entries beyond this many leave the page. */
const MAX_ENTRIES = 600;

/** One thing in the conversation. `seq` is that of its first event. */
export type Entry =
  & { seq: number }
  & (
    | { kind: "reply"; text: string; subagent?: true }
    | { kind: "tool"; started?: EventOf<"tool.started">; finished?: EventOf<"tool.finished">; isOver?: true }
    | { kind: "event"; event: SessionEvent }
  );

class Entries {
  readonly list: Entry[] = [];
  /** The positions of the replies and tool calls that have not ended. */
  #open = new Map<string, number>();
  #automaticRequests = new Set<string>();

  add(event: SessionEvent): void {
    const { seq } = event;
    switch (event.type) {
      case "message.assistant.delta":
      case "message.assistant.done": {
        const isDone = event.type === "message.assistant.done";
        return this.#update(`reply ${event.messageId}`, isDone, (old) => {
          const before = old?.kind === "reply" ? old.text : "";
          const text = !isDone ? before + event.text : event.partial && before || event.text;
          return { kind: "reply", seq: old?.seq ?? seq, text, subagent: event.subagent };
        });
      }
      case "tool.started":
        return this.#update(
          `tool ${event.callId}`,
          false,
          (old) => ({ kind: "tool", seq: old?.seq ?? seq, started: event }),
        );
      case "tool.finished":
        return this.#update(`tool ${event.callId}`, true, (old) => ({ seq, ...old, kind: "tool", finished: event }));
      case "permission.asked":
        if (event.automatic) this.#automaticRequests.add(event.request.id);
        if (event.automatic && !event.request.diff) return;
        break;
      case "permission.resolved":
        // That the policy allowed something by itself is for the audit log.
        if (this.#automaticRequests.delete(event.requestId) && event.decision === "allow") return;
        break;
      case "turn.finished":
        for (const at of this.#open.values()) {
          const entry = this.list[at]!;
          if (entry.kind === "tool") this.list[at] = { ...entry, isOver: true };
        }
        this.#open.clear();
        if (event.status === "completed") return;
    }
    this.list.push({ kind: "event", seq, event });
  }

  #update(key: string, isLast: boolean, next: (old?: Entry) => Entry): void {
    const at = this.#open.get(key) ?? this.list.length;
    this.list[at] = next(this.list[at]);
    if (isLast) this.#open.delete(key);
    else this.#open.set(key, at);
  }
}

/** Returns the values that change whenever the entry looks different, so that a view can skip what it has drawn. */
export function versionOf(entry: Entry): unknown[] {
  if (entry.kind === "tool") return [entry.started, entry.finished, entry.isOver];
  return [entry.kind === "reply" ? entry.text : entry.event];
}

export class Conversation {
  readonly shown = new Value<{ data?: Entry[]; error?: unknown }>({});
  /** The view sets this. */
  isAtEnd = true;
  #events: SessionEvent[] = [];
  #entries = new Entries();
  /** The events that are held come after `#start`, and go up to `#end`. */
  #start = 0;
  #end: number | null = null;

  constructor(readonly sessionId: string) {}

  get hasEarlier(): boolean {
    return this.#start > 0;
  }

  /** Shows new events until the session ends or the signal aborts. A later call goes on where this one stopped. */
  async follow(signal: AbortSignal): Promise<void> {
    try {
      this.#end ??= this.#start = await this.#findStart(signal);
      const options = { after: this.#end, types: TRANSCRIPT_TYPES, follow: true, signal };
      for await (const events of client.events(this.sessionId, options)) {
        signal.throwIfAborted();
        if (!events.length && this.shown.get().data) continue;
        for (const event of events) {
          this.#events.push(event);
          this.#entries.add(event);
          this.#end = event.seq;
        }
        if (this.isAtEnd && this.#entries.list.length > MAX_ENTRIES) this.#dropOldest();
        this.#publish();
      }
    } catch (error) {
      if (!signal.aborted) this.shown.set({ error });
    }
  }

  async readEarlier(): Promise<void> {
    const until = this.#start;
    let [start, found] = [until, [] as SessionEvent[]];
    for (let span = EARLIER_EVENTS; start > 0 && found.length < EARLIER_EVENTS / 2; span *= 2) {
      const after = Math.max(0, start - span);
      found = [...await this.#read(after, start), ...found];
      start = after;
    }
    if (this.#start !== until) return;
    this.#rebuild(start, [...found, ...this.#events]);
    this.#publish();
  }

  async #findStart(signal: AbortSignal): Promise<number> {
    const params = { session: this.sessionId, after: 0, types: TYPES_WITHOUT_DELTAS, tail: FIRST_EVENTS };
    const { events, after, head } = await client.call("events", params, signal);
    const isWholeLog = after >= head && events.length < FIRST_EVENTS;
    return isWholeLog || !events[0] ? 0 : events[0].seq - 1;
  }

  async #read(after: number, until: number): Promise<SessionEvent[]> {
    const events: SessionEvent[] = [];
    while (after < until) {
      const batch = await client.call("events", { session: this.sessionId, after, types: TRANSCRIPT_TYPES });
      events.push(...batch.events.filter(({ seq }) => seq <= until));
      after = batch.after > after ? batch.after : until;
    }
    return events;
  }

  #dropOldest(): void {
    const start = this.#entries.list.at(-MAX_ENTRIES / 2)!.seq - 1;
    this.#rebuild(start, this.#events.filter(({ seq }) => seq > start));
  }

  #rebuild(start: number, events: SessionEvent[]): void {
    [this.#start, this.#events, this.#entries] = [start, events, new Entries()];
    for (const event of events) this.#entries.add(event);
  }

  #publish(): void {
    this.shown.set({ data: [...this.#entries.list] });
  }
}
