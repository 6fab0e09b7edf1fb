// Pairs the start and the end of each tool call.
import type { SessionEvent, ToolKind } from "./events.ts";

const MAX_OPEN_CALLS = 1000;

export interface TimelineCall {
  startedAt: string;
  tool: string;
  kind: ToolKind;
  title: string;
  /** `durationMs` and `ok` are null for a call that is still running or was interrupted. */
  durationMs: number | null;
  ok: boolean | null;
}

/** The calls that have started and not ended, in order, by call id. */
export type OpenCalls = Map<string, TimelineCall>;

/** Updates `open`, and returns the calls that the event ends. */
export function callsEndedBy(event: SessionEvent, open: OpenCalls): TimelineCall[] {
  if (event.type === "tool.finished") {
    const call = open.get(event.callId);
    open.delete(event.callId);
    return call ? [{ ...call, durationMs: Date.parse(event.ts) - Date.parse(call.startedAt), ok: event.ok }] : [];
  }
  if (event.type === "tool.started") {
    const { ts: startedAt, tool, kind, title } = event;
    open.set(event.callId, { startedAt, tool, kind, title, durationMs: null, ok: null });
  }
  if (event.type !== "turn.finished" && open.size <= MAX_OPEN_CALLS) return [];
  const interrupted = [...open.values()];
  open.clear();
  return interrupted;
}
