import type { EventBody, EventOf, SessionEvent, ToolKind } from "./events.ts";
import { type Actor, hasEnded, type Phase, type Question, type Request, type Session, type State } from "./session.ts";

/** All that is known of a session after the event `seq`: the fold of its log. */
export interface View {
  seq: number;
  session: Session;
  requests: Request[];
  questions: Question[];
  /** The running turn. */
  turn: string | null;
  queue: string[];
}

/** Stands for a person where nobody decided, as when a session ends with a request open. */
export const NOBODY: Actor = { by: "codemonkey", frontend: "host" };

const TOOL_PHASES: Record<ToolKind, Phase> = {
  read: "investigating",
  fetch: "investigating",
  task: "investigating",
  search: "searching",
  edit: "editing",
  execute: "running",
  other: "running",
};

export function firstView({ seq, ts, sessionId, type: _type, ...origin }: EventOf<"session.created">): View {
  const session: Session = {
    id: sessionId,
    ...origin,
    state: "starting",
    phase: "starting",
    pending: 0,
    queued: 0,
    question: null,
    error: null,
    agentGrants: [],
    pid: null,
    startedAt: ts,
    endedAt: null,
    exitCode: null,
    signal: null,
    usage: { input: 0, cached: 0, cacheCreation: 0, output: 0, reasoning: 0, cost: 0 },
  };
  return { seq, session, requests: [], questions: [], turn: null, queue: [] };
}

/** Folds one event into the view, in place. */
export function apply(view: View, event: SessionEvent): void {
  const { session } = view;
  switch (event.type) {
    case "session.ready":
      session.pid = event.pid;
      session.phase = null;
      break;
    case "session.state":
      session.state = event.state;
      session.endedAt = hasEnded(event) ? event.ts : null;
      break;
    case "session.exited":
      session.exitCode = event.exitCode;
      session.signal = event.signal;
      break;
    case "session.error":
      if (event.fatal) session.error = event.message;
      break;
    case "message.user":
      if (event.queued) view.queue.push(event.turnId);
      break;
    case "turn.started":
      view.turn = event.turnId;
      view.queue = view.queue.filter((id) => id !== event.turnId);
      session.phase = "thinking";
      session.error = null;
      break;
    case "turn.finished":
      view.queue = view.queue.filter((id) => id !== event.turnId);
      if (view.turn !== event.turnId) break;
      view.turn = null;
      session.phase = event.status === "failed" || event.status === "cancelled" ? "failed" : "completed";
      session.error = event.error?.message ?? session.error;
      break;
    case "message.assistant.delta":
      if (view.turn) session.phase = "writing";
      break;
    case "tool.started":
      if (view.turn) session.phase = TOOL_PHASES[event.kind];
      break;
    case "tool.finished":
      if (view.turn) session.phase = "thinking";
      break;
    case "usage.added":
      for (const key of Object.keys(session.usage) as (keyof Session["usage"])[]) {
        session.usage[key] += event.usage[key];
      }
      break;
    case "permission.asked":
      view.requests.push(event.request);
      break;
    case "permission.resolved":
      view.requests = view.requests.filter(({ id }) => id !== event.requestId);
      session.agentGrants = [...new Set([...session.agentGrants, ...event.agentGrants ?? []])];
      break;
    case "input.needed":
      view.questions.push(event.question);
      break;
    case "input.resolved":
      view.questions = view.questions.filter(({ id }) => id !== event.questionId);
      break;
  }
  view.seq = event.seq;
  session.pending = view.requests.length;
  session.queued = view.queue.length;
  session.question = view.questions[0] ?? null;
}

/** The state that the view's facts add up to. */
export function deriveState({ session, requests, questions, turn, queue }: View): State {
  if (hasEnded(session)) return session.state;
  if (session.pid === null) return "starting";
  if (requests.length) return "awaiting";
  if (questions.length) return "input";
  if (turn || queue.length) return "busy";
  return session.error === null ? "idle" : "error";
}

/** The events that end a session: everything still open is closed, unanswered. */
export function closingEvents(view: View, state: "exited" | "orphaned"): EventBody[] {
  const turns = view.turn ? [view.turn, ...view.queue] : view.queue;
  return [
    ...view.requests.map(({ id }): EventBody => ({
      type: "permission.resolved",
      requestId: id,
      decision: "cancelled",
      reason: `the session is ${state}`,
      ...NOBODY,
    })),
    ...view.questions.map(({ id }): EventBody => ({ type: "input.resolved", questionId: id, answer: null, ...NOBODY })),
    ...turns.map((turnId): EventBody => ({ type: "turn.finished", turnId, status: "cancelled" })),
    { type: "session.state", state },
  ];
}
