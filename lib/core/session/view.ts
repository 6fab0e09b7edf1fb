// Computes a session's state from the events in its log.
import { clip } from "../text/escape.ts";
import type { EventBody, EventOf, SessionEvent } from "./events.ts";
import { ENDED_JOBS_KEPT, type JobEnd, type JobIndex } from "./job.ts";
import { nextPhase } from "./phase.ts";
import {
  type Actor,
  addUsage,
  emptyUsage,
  hasEnded,
  type LaunchSpec,
  type Question,
  type Request,
  type Session,
  type State,
} from "./session.ts";
import { addToTally, emptyTally, type Tally } from "./tally.ts";
import { UNFINISHED_CHECK } from "./work.ts";
import { applyWorkEvent, type WorkView } from "./work_fold.ts";

/** Everything that is known about a session after the event `seq`, computed by applying its events in order. */
export interface View extends WorkView {
  seq: number;
  requests: Request[];
  questions: Question[];
  queue: string[];
  /** Whether the running turn has changed a file. */
  edited: boolean;
  /** The id of the conversation that was started because a resume could not find the session's own conversation. */
  standIn: string | null;
  jobs: JobIndex;
  /** Every session that this session's agent has started. */
  children: string[];
  tally: Tally;
  launch: LaunchSpec;
}

/** The actor that is recorded when nobody decided, as when a session ends while a request is pending. */
export const SYSTEM_ACTOR: Actor = { by: "codemonkey", frontend: "host" };

/** The actor that is recorded when no person was there to answer. */
export const UNATTENDED_ACTOR: Actor = { by: "unattended", frontend: "policy" };

const MAX_UNASKED_ACTIONS = 10;
const MAX_OUTSIDE_COMMANDS = 5;
const COMMAND_KEPT = 200;

const LOST_JOB_END: JobEnd = {
  reason: "lost",
  exitCode: null,
  signal: null,
  lastLines: [],
  omitted: 0,
  droppedBytes: 0,
};

export function initialView({ seq, ts, sessionId, type: _type, launch, ...origin }: EventOf<"session.created">): View {
  const session: Session = {
    id: sessionId,
    ...origin,
    state: "starting",
    phase: "starting",
    pending: 0,
    queued: 0,
    jobs: 0,
    question: null,
    error: null,
    stalled: null,
    agentGrants: [],
    unasked: [],
    leftOut: [],
    agentSessionId: null,
    restored: null,
    saved: null,
    pid: null,
    startedAt: ts,
    endedAt: null,
    exitCode: null,
    signal: null,
    usage: emptyUsage(),
  };
  return {
    seq,
    session,
    requests: [],
    questions: [],
    turn: null,
    queue: [],
    edited: false,
    standIn: null,
    jobs: { started: { mon: 0, bg: 0 }, running: [], ended: [] },
    children: [],
    tally: emptyTally(),
    launch,
  };
}

/**
 * Records which conversation the agent is in. If a resume did not find the original conversation, it may only be
 * unreachable, for example under another login. Its id is therefore kept, and the new id is stored as `standIn` until
 * the session is back in the original.
 */
function recordConversationId(view: View, id: string): void {
  const { session } = view;
  const known = session.agentSessionId;
  const isMissing = session.restored === false || (session.restored === true && view.standIn !== null);
  // If there was no message, and no argument that could name a conversation, the original was empty and can be
  // replaced.
  const mayHaveContent = view.tally.prompt !== null || view.launch.args.length > 0;
  if (known !== null && id !== known && isMissing && mayHaveContent) view.standIn = id;
  else [session.agentSessionId, view.standIn] = [id, null];
}

function countCommand(session: Session, request: Request | undefined): void {
  if (request?.confined === undefined) return;
  const commands = session.commands ??= { confined: 0, outside: 0, lastOutside: [] };
  commands[request.confined ? "confined" : "outside"]++;
  if (request.confined) return;
  commands.lastOutside = [
    ...commands.lastOutside.slice(1 - MAX_OUTSIDE_COMMANDS),
    clip(request.command!, COMMAND_KEPT),
  ];
}

/** Applies one event to the view, in place. */
export function applyEvent(view: View, event: SessionEvent): void {
  const { session, jobs } = view;
  session.phase = nextPhase(view, event) ?? (event.type === "session.ready" ? null : session.phase);
  if (/^(tool\.|message\.assistant|turn\.(started|finished))/.test(event.type)) session.stalled = null;
  applyWorkEvent(view, event);
  switch (event.type) {
    case "session.stalled":
      session.stalled = { limit: event.limit, seconds: event.seconds, tools: event.tools };
      break;
    case "session.imported":
      session.agentSessionId = event.agentSessionId;
      break;
    case "budget.set":
      session.budget = event.budget;
      delete session.budgetStop;
      break;
    case "budget.reached":
      session.budgetStop = event.stop;
      break;
    case "session.resumed":
      Object.assign(session, { hostPid: event.hostPid, pid: null, exitCode: null, signal: null, error: null });
      if (session.confined || event.confined) session.confined = event.confined ?? false;
      session.agentGrants = [];
      session.saved = null;
      session.restored = false;
      break;
    case "session.ready":
      session.pid = event.pid;
      session.restored = event.restored ?? null;
      session.leftOut = event.leftOut ?? [];
      if (event.agentSessionId !== null) recordConversationId(view, event.agentSessionId);
      break;
    case "session.configured":
      if (event.key === "model") session.model = event.value;
      break;
    case "session.identified":
      recordConversationId(view, event.agentSessionId);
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
      if (event.queued) view.queue[event.now ? "unshift" : "push"](event.turnId);
      break;
    case "message.withdrawn":
      view.queue = view.queue.filter((id) => id !== event.turnId);
      break;
    case "session.read":
      delete session.unread;
      break;
    case "turn.started":
      delete session.unread;
      session.activeAt = event.ts;
      view.turn = event.turnId;
      view.queue = view.queue.filter((id) => id !== event.turnId);
      view.edited = false;
      session.error = null;
      break;
    case "turn.finished":
      view.queue = view.queue.filter((id) => id !== event.turnId);
      if (view.turn !== event.turnId) break;
      view.turn = null;
      session.activeAt = event.ts;
      if (event.unread) session.unread = true;
      if (!session.budgetStop) session.error = event.error?.message ?? session.error;
      break;
    case "file.changed":
      view.edited = true;
      break;
    case "usage.added":
      addUsage(session.usage, event.usage);
      break;
    case "permission.asked":
      view.requests.push(event.request);
      break;
    case "permission.resolved":
      if (event.decision === "allow") countCommand(session, view.requests.find(({ id }) => id === event.requestId));
      view.requests = view.requests.filter(({ id }) => id !== event.requestId);
      session.agentGrants = [...new Set([...session.agentGrants, ...event.agentGrants ?? []])];
      break;
    case "permission.skipped":
      session.unasked = [...session.unasked.slice(1 - MAX_UNASKED_ACTIONS), event.unasked];
      break;
    case "permission.changed":
      session.permissionMode = event.permissionMode;
      break;
    case "input.needed":
      view.questions.push(event.question);
      break;
    case "input.resolved":
      view.questions = view.questions.filter(({ id }) => id !== event.questionId);
      break;
    case "child.started":
      view.children.push(event.childId);
      break;
    case "child.spent":
      addUsage(session.childUsage ??= emptyUsage(), event.usage);
      break;
    case "monitor.started":
      jobs.started[event.watch ? "mon" : "bg"]++;
      jobs.running.push({ jobId: event.jobId, label: event.label, seq: event.seq });
      break;
    case "monitor.exited": {
      const job = jobs.running.find(({ jobId }) => jobId === event.jobId);
      jobs.running = jobs.running.filter((other) => other !== job);
      if (job) jobs.ended = [...jobs.ended.slice(1 - ENDED_JOBS_KEPT), [job.seq, event.seq]];
      break;
    }
  }
  addToTally(view.tally, event);
  view.seq = event.seq;
  session.pending = view.requests.length;
  session.queued = view.queue.length;
  session.jobs = jobs.running.length;
  session.question = view.questions[0] ?? null;
}

/** Whether the session's files may be changing, because a turn or its check is running or about to. */
export function isMidTurn({ session, turn, queue, checking }: View): boolean {
  return !hasEnded(session) && (session.state === "starting" || Boolean(turn || queue.length || checking));
}

/** Returns the session state that follows from the view. */
export function deriveState({ session, requests, questions, turn, queue, checking }: View): State {
  if (hasEnded(session)) return session.state;
  if (session.pid === null) return "starting";
  if (requests.length) return "awaiting";
  if (questions.length) return "input";
  if (turn || queue.length || checking) return "busy";
  return session.error === null ? "idle" : "error";
}

/** Returns the events that end a session. They close every open request, question, turn, job and check without an answer. */
export function closingEvents(view: View, state: "exited" | "orphaned"): EventBody[] {
  const turns = view.turn ? [view.turn, ...view.queue] : view.queue;
  const { check } = view.session;
  return [
    ...view.requests.map(({ id }): EventBody => ({
      type: "permission.resolved",
      requestId: id,
      decision: "cancelled",
      reason: `the session is ${state}`,
      ...SYSTEM_ACTOR,
    })),
    ...view.questions.map(({ id }): EventBody => ({
      type: "input.resolved",
      questionId: id,
      answer: null,
      ...SYSTEM_ACTOR,
    })),
    ...turns.map((turnId): EventBody => ({ type: "turn.finished", turnId, status: "cancelled" })),
    ...view.jobs.running.map(({ jobId, label }): EventBody => ({
      type: "monitor.exited",
      jobId,
      label,
      ...LOST_JOB_END,
    })),
    ...check?.status === "running"
      ? [{ type: "check.finished", command: check.command, ...UNFINISHED_CHECK } as const]
      : [],
    { type: "session.state", state },
  ];
}
