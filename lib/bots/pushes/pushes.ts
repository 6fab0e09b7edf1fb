// Decides which session events are pushed (sent to a chat without being asked for), and to which chats.
import type { EventOf, EventType, SessionEvent } from "../../core/session/events.ts";
import type { Session } from "../../core/session/session.ts";
import { checkResultText } from "../../core/session/work_text.ts";
import { escapeLine } from "../../core/text/escape.ts";
import { failure } from "../../i18n/failure.ts";
import { exitText } from "../../show/session.ts";
import type { RunningBot } from "../running_bot.ts";
import type { Cursor, Subject } from "../stored_state.ts";
import { sessionLabel } from "./cards.ts";
import { errorText, questionText } from "./push_text.ts";
import { canDeferPush, unpushedTurnsText } from "./turn_ends.ts";

export const FOLLOWED_EVENT_TYPES: EventType[] = [
  "permission.asked",
  "permission.resolved",
  "input.needed",
  "input.resolved",
  "message.wake",
  "turn.started",
  "turn.finished",
  "check.finished",
  "session.error",
  "session.stalled",
  "session.state",
  "session.exited",
];
/** Turn ends and errors older than this are not pushed. A pending request or question is pushed whatever its age. */
const MAX_PUSH_AGE_MS = 24 * 3600_000;

export interface FollowedSession {
  bot: RunningBot;
  cursor: Cursor;
  /** The ids of the session and its ancestors. */
  lineage: string[];
  /** Sends a message to the session's own thread. */
  inThread: Subject;
}

/**
 * What to do for an event. It runs in the same synchronous step that moves the cursor, so that no push is repeated or
 * lost.
 */
export type PushStep = (() => void) | null;

export function isRecent({ store }: RunningBot, timestamp: string): boolean {
  const [since, now] = [store.state.since ?? 0, Date.now()];
  // If the bot first ran while the clock was ahead, it must not stay silent until the clock catches up.
  return Date.parse(timestamp) >= Math.max(since > now ? 0 : since, now - MAX_PUSH_AGE_MS);
}

export function subscribedChats({ bot: { settings, store }, lineage }: FollowedSession): Set<string> {
  const drivers = store.state.drivers.filter(({ session, user }) =>
    lineage.includes(session) && settings.allowedUsers.includes(user)
  );
  return new Set([...settings.subscribers, ...drivers.map(({ chat }) => chat)]);
}

function push(followed: FollowedSession, text: string): void {
  for (const chat of subscribedChats(followed)) followed.bot.outbox.postText(chat, text, followed.inThread);
}

export async function planUnpushedTurns(followed: FollowedSession, untold = followed.cursor.untold): Promise<PushStep> {
  if (!untold) return null;
  const { bot, cursor } = followed;
  const text = await unpushedTurnsText(bot, untold);
  return () => {
    delete cursor.untold;
    cursor.woken = { pushes: (cursor.woken?.pushes ?? 0) + 1, at: Date.now(), failed: untold.end.status === "failed" };
    push(followed, text);
  };
}

async function planTurnEnd(
  followed: FollowedSession,
  end: EventOf<"turn.finished">,
  shouldPush: boolean,
): Promise<PushStep> {
  const { bot, cursor } = followed;
  const { turn } = cursor;
  if (turn?.id !== end.turnId) return null;
  const untold = { after: cursor.untold?.after ?? turn.seq, end };
  const isDeferred = shouldPush && turn.woken && await canDeferPush(bot, end, cursor);
  const pushTurns = shouldPush && !isDeferred ? await planUnpushedTurns(followed, untold) : null;
  return () => {
    cursor.turn = null;
    cursor.untold = isDeferred ? untold : undefined;
    pushTurns?.();
    if (!turn.woken) delete cursor.woken;
  };
}

/**
 * Fetches what is needed to handle an event, and returns the step that handles it, or null if there is nothing to do.
 */
export async function planPush(followed: FollowedSession, event: SessionEvent): Promise<PushStep> {
  const { bot, cursor } = followed;
  const { client, store, approvals } = bot;
  const id = event.sessionId;
  const status = (): Promise<Session> => client.call("status", { session: id });
  const shouldPush = isRecent(bot, event.ts) && subscribedChats(followed).size > 0;
  const planErrorPush = async (message: string): Promise<() => void> => {
    const text = errorText(bot, sessionLabel(await status()), message);
    return () => push(followed, text);
  };

  switch (event.type) {
    case "permission.asked": {
      if (event.automatic) return null;
      const [session, pending] = await Promise.all([status(), client.call("perms", { session: id })]);
      if (!pending.some((request) => request.id === event.request.id)) return null;
      return () => subscribedChats(followed).forEach((chat) => approvals.sendCard(chat, event.request, session));
    }
    case "permission.resolved":
      return event.frontend === "policy" && !store.state.cards[event.requestId]
        ? null
        : () => approvals.onResolved(event);
    case "input.needed":
    case "input.resolved": {
      // A message answers the oldest question, so a question is pushed only once it is the oldest.
      const session = await status();
      const { question } = session;
      if (!question || question.id === cursor.question) return null;
      return () => {
        cursor.question = question.id;
        push(followed, questionText(bot, session, question));
      };
    }
    case "message.wake":
      return event.steered ? null : () => cursor.turn = { id: event.turnId, seq: event.seq - 1, woken: true };
    case "turn.started":
      return cursor.turn?.id === event.turnId ? null : () => cursor.turn = { id: event.turnId, seq: event.seq };
    case "turn.finished":
      return await planTurnEnd(followed, event, shouldPush);
    case "check.finished": {
      // Whoever asks for a check gets its result as the reply.
      if (!shouldPush || !event.turnId || event.status === "cancelled") return null;
      const text = `${event.status === "passed" ? "✓" : "×"} ${sessionLabel(await status())}: ${
        escapeLine(bot.redact(checkResultText(bot.t, event)))
      }`;
      return () => push(followed, text);
    }
    case "session.stalled":
      // A run can time out between turns while it waits for a job. No turn's end would report that, so it is pushed
      // here.
      return shouldPush && !cursor.turn
        ? await planErrorPush(failure("timeout", "runStalled", (await status()).agent, event, "").translate(bot.t))
        : null;
    case "session.error":
      return shouldPush && event.fatal ? await planErrorPush(event.message) : null;
    case "session.state":
      return shouldPush && event.state === "orphaned" ? await planErrorPush(bot.t.summary.orphaned) : null;
    case "session.exited":
      return shouldPush && event.reason === "exited" && event.exitCode !== 0
        ? await planErrorPush(bot.words.crashed(exitText(event)))
        : null;
    default:
      return null;
  }
}
