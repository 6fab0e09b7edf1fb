// Follows every session's log, from where the bot left off, and tells the chats what needs a person.
import { delay, messageOf } from "../core/async.ts";
import type { EventOf, EventType, SessionEvent } from "../core/events.ts";
import { hasEnded, type Session } from "../core/session.ts";
import { count, emptyTally, type Tally } from "../core/tally.ts";
import { Failure } from "../i18n/failure.ts";
import { exitText } from "../show/session.ts";
import type { Cursor } from "./memory.ts";
import { errorText, questionText, turnText } from "./notices.ts";
import type { Running } from "./running.ts";
import { Recent } from "./transport/recent.ts";

const TYPES: EventType[] = [
  "permission.asked",
  "permission.resolved",
  "input.needed",
  "input.resolved",
  "turn.started",
  "turn.finished",
  "session.error",
  "session.state",
  "session.exited",
];
const WORK: EventType[] = ["tool.started", "tool.finished", "file.changed"];
/** The end of a turn that is older is no longer news. What still waits for a person is pushed whatever its age. */
const NEWS_MS = 24 * 3600_000;
const RETRY_MS = 2000;

function chatsOf({ settings, memory }: Running, sessionId: string): Set<string> {
  const drivers = memory.state.drivers.filter(({ session, user }) =>
    session === sessionId && settings.allowedUsers.includes(user)
  );
  return new Set([...settings.subscribers, ...drivers.map(({ chat }) => chat)]);
}

async function workOf(
  { client }: Running,
  { sessionId, seq }: EventOf<"turn.finished">,
  after: number,
): Promise<Tally> {
  const tally = emptyTally();
  for await (const events of client.events(sessionId, { after, types: WORK })) {
    for (const event of events) {
      if (event.seq > seq) return tally;
      count(tally, event);
    }
  }
  return tally;
}

/** Looks up what the event calls for. The function that it returns does it, in one step with moving the cursor. */
async function plan(bot: Running, event: SessionEvent, cursor: Cursor): Promise<(() => void) | null> {
  const { client, memory, approvals } = bot;
  const id = event.sessionId;
  const status = (): Promise<Session> => client.call("status", { session: id });
  const push = (text: string): void => chatsOf(bot, id).forEach((chat) => bot.outbox.say(chat, text));
  const isNews = Date.parse(event.ts) >= Math.max(memory.state.since ?? 0, Date.now() - NEWS_MS) &&
    chatsOf(bot, id).size > 0;
  const fatal = async (message: string): Promise<() => void> => {
    const text = errorText(bot, await status(), message);
    return () => push(text);
  };

  switch (event.type) {
    case "permission.asked": {
      if (event.automatic) return null;
      const [session, pending] = await Promise.all([status(), client.call("perms", { session: id })]);
      if (!pending.some((request) => request.id === event.request.id)) return null;
      return () => chatsOf(bot, id).forEach((chat) => approvals.show(chat, event.request, session));
    }
    case "permission.resolved":
      return event.frontend === "policy" && !memory.state.cards[event.requestId]
        ? null
        : () => approvals.onResolved(event);
    case "input.needed":
    case "input.resolved": {
      // A message answers the oldest question, so the next is pushed only when its turn has come.
      const session = await status();
      const { question } = session;
      if (!question || question.id === cursor.question) return null;
      return () => {
        cursor.question = question.id;
        push(questionText(bot, session, question));
      };
    }
    case "turn.started":
      return () => cursor.turn = { id: event.turnId, seq: event.seq };
    case "turn.finished": {
      if (!isNews || cursor.turn?.id !== event.turnId) return null;
      const text = turnText(bot, await status(), event, await workOf(bot, event, cursor.turn.seq));
      return () => push(text);
    }
    case "session.error":
      return isNews && event.fatal ? await fatal(event.message) : null;
    case "session.state":
      return isNews && event.state === "orphaned" ? await fatal(bot.t.summary.orphaned) : null;
    case "session.exited":
      return isNews && event.reason === "exited" && event.exitCode !== 0
        ? await fatal(bot.words.crashed(exitText(event)))
        : null;
    default:
      return null;
  }
}

/** Goes on until the session ends. Without a cursor it begins at the last start or resume, or at `told` if later. */
async function follow(bot: Running, id: string, told: number, signal: AbortSignal): Promise<void> {
  const { client, memory } = bot;
  const { cursors } = memory.state;
  if (!cursors[id]) {
    const types: EventType[] = ["session.created", "session.resumed"];
    const { events: [start] } = await client.call("events", { session: id, after: 0, types, tail: 1 }, signal);
    cursors[id] = { seq: Math.max(start?.seq ?? 0, told), turn: null, question: null };
    memory.save();
  }
  const cursor = cursors[id];
  for await (const events of client.events(id, { after: cursor.seq, types: TYPES, follow: true, signal })) {
    for (const event of events) {
      const act = await plan(bot, event, cursor);
      signal.throwIfAborted();
      act?.();
      cursor.seq = event.seq;
      if (act) memory.save();
    }
  }
}

export async function followSessions(bot: Running, signal: AbortSignal): Promise<void> {
  const { client, memory } = bot;
  const followed = new Set<string>();
  // An overview that was slow to put together can still list a session whose end has been read.
  const finished = new Recent<number>();
  const begin = async (id: string): Promise<void> => {
    if (followed.has(id)) return;
    followed.add(id);
    while (!signal.aborted) {
      try {
        await follow(bot, id, finished.get(id) ?? 0, signal);
        // It can have been resumed since its end was read.
        if (hasEnded(await client.call("status", { session: id }))) break;
      } catch (error) {
        if (signal.aborted || Failure.from(error).is("noSuchSession")) break;
        bot.log(`cannot follow ${id}: ${messageOf(error)}`);
        await delay(RETRY_MS);
      }
    }
    if (signal.aborted) return;
    followed.delete(id);
    finished.set(id, memory.state.cursors[id]?.seq ?? 0);
    delete memory.state.cursors[id];
    memory.save();
  };

  for (const id of Object.keys(memory.state.cursors)) begin(id);
  for (let known: string | null = null; !signal.aborted;) {
    try {
      const { digest, sessions }: { digest: string; sessions: Session[] } = await client.call(
        "overview",
        { known },
        signal,
      );
      known = digest;
      for (const { id } of sessions) begin(id);
    } catch (error) {
      if (signal.aborted) return;
      bot.log(`cannot list the sessions: ${messageOf(error)}`);
      await delay(RETRY_MS);
    }
  }
}
