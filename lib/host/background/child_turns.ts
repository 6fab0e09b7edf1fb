// Follows a child session's turns, and builds the notifications that tell its parent about them.
import type { Client } from "../../client/client.ts";
import type { EventType, SessionEvent, TurnOutcome } from "../../core/session/events.ts";
import { clip } from "../../core/text/escape.ts";
import { stalled } from "../../i18n/en/runs.ts";
import { type AgentNotification, idAndTime, parentElement, textElement } from "../../monitor/agent_message.ts";

const SPENDING = ["usage.added", "child.spent"] as const;
const FOLLOWED_EVENTS: EventType[] = ["message.assistant.done", "permission.resolved", "turn.finished", ...SPENDING];
/** How many characters of an answer a notification includes. The SessionRead tool returns more. */
const ANSWER_SHOWN = 16_000;

/** Whether an event reports what a session or one of its own children has spent. */
export function isSpending(event: SessionEvent): event is Extract<SessionEvent, { type: (typeof SPENDING)[number] }> {
  return SPENDING.some((type) => type === event.type);
}

export interface ChildTurn extends TurnOutcome {
  turnId: string;
  answer: string;
  /** How many of the child's requests were denied in this turn. */
  denied: number;
}

/** Yields each of a session's turns as it finishes, until the session ends. */
export async function* turnsOf(
  client: Client,
  id: string,
  signal: AbortSignal,
  onEvent: (event: SessionEvent) => void,
): AsyncGenerator<ChildTurn> {
  let [answer, denied] = ["", 0];
  for await (const events of client.events(id, { types: FOLLOWED_EVENTS, follow: true, signal })) {
    for (const event of events) {
      onEvent(event);
      if (event.type === "message.assistant.done" && !event.subagent) answer = event.text.trim() || answer;
      else if (event.type === "permission.resolved" && event.decision === "deny") denied++;
      else if (event.type === "turn.finished" && event.status !== "cancelled") {
        yield { ...event, answer, denied };
        [answer, denied] = ["", 0];
      }
    }
  }
}

/**
 * Returns a description of the stall that ended a child, or null. The stall is read from the events, because the turn
 * is interrupted first and the child's status then does not show it.
 */
export async function stallOf(client: Client, session: string, signal: AbortSignal): Promise<string | null> {
  const { events: [last] } = await client.call(
    "events",
    { session, after: 0, types: ["session.stalled"], tail: 1 },
    signal,
  );
  return last?.type === "session.stalled" ? `It stalled: ${stalled(last)}` : null;
}

export function answerNotification(
  id: string,
  { status, error, answer, denied }: ChildTurn,
  working: boolean,
): AgentNotification {
  const attributes = { ...idAndTime(id), event: "answer", status, deniedRequests: denied > 0 && denied };
  const xml = parentElement("session", attributes, [
    answer && textElement("answer", {}, clip(answer, ANSWER_SHOWN)),
    error && textElement("error", {}, clip(error.message, ANSWER_SHOWN)),
    working && status !== "failed" && "<more>It has more to do, and will wake you again.</more>",
  ]);
  return { source: id, xml };
}
