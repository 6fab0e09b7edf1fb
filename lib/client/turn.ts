import type { EventType, SessionEvent, TurnOutcome } from "../core/events.ts";
import type { Receipt } from "../rpc/host_api.ts";
import type { Client } from "./client.ts";

const TYPES: EventType[] = [
  "message.assistant.delta",
  "message.assistant.done",
  "turn.finished",
  "turn.retrying",
  "permission.asked",
  "input.needed",
];

export interface TurnResult extends TurnOutcome {
  /** All that the agent said, as far as it got. */
  text: string;
}

/** Follows the turn that a message began or joined, to its end. `onEvent` hears of what holds it up. */
export async function awaitTurn(
  client: Client,
  { sessionId, turnId, after }: Receipt,
  onEvent?: (event: SessionEvent) => void,
): Promise<TurnResult> {
  if (turnId === null) return { status: "completed", text: "" };
  const parts = new Map<string, string>();
  const text = (): string => [...parts.values()].join("\n\n");
  for await (const events of client.events(sessionId, { after, types: TYPES, follow: true })) {
    for (const event of events) {
      if (!("turnId" in event) || event.type === "turn.retrying") onEvent?.(event);
      else if (event.turnId !== turnId) continue;
      else if (event.type === "turn.finished") return { status: event.status, error: event.error, text: text() };
      else if ("messageId" in event && !event.subagent) {
        const before = event.type === "message.assistant.delta" ? parts.get(event.messageId) ?? "" : "";
        parts.set(event.messageId, before + event.text);
      }
    }
  }
  return { status: "cancelled", text: text() };
}
