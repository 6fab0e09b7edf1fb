// lib/core holds the basic types and helpers that the other folders build on, and imports from none of them. `session/`
// has a session's events and the state that is computed from them, `terminal/` has keys and screen frames, and `text/`
// has escaping, widths and patterns. The files directly in lib/core are small utilities.
// This file defines the events in a session's log.
import type { Budget, BudgetStop } from "./budget.ts";
import type { JobEnd, JobStart, Matches } from "./job.ts";
import type { PermissionMode } from "./permission_mode.ts";
import type {
  Actor,
  Attachment,
  Exit,
  LaunchSpec,
  Question,
  Request,
  SessionOrigin,
  State,
  UnaskedAction,
  Usage,
} from "./session.ts";
import type { Stall } from "./stall.ts";
import type { WorkEvent } from "./work.ts";

export type ToolKind = "read" | "search" | "edit" | "execute" | "fetch" | "task" | "other";

export interface TurnError {
  kind: "limit" | "auth" | "other";
  message: string;
  /** When the usage limit resets, if the agent reports it. */
  resetsAt?: string;
}

export interface TurnOutcome {
  /** `cancelled` means that the session ended before the turn did. */
  status: "completed" | "aborted" | "failed" | "cancelled";
  error?: TurnError;
}

export interface Resolution extends Actor {
  requestId: string;
  /** `cancelled` means that the request was closed without an answer, and nothing ran. */
  decision: "allow" | "deny" | "cancelled";
  reason?: string;
  /** The grants that `allow --always` stored. */
  grants?: { id: string; kind: Request["kind"]; pattern: string; project: string }[];
  /** The rule or grant that already covered the request, so that `allow --always` had nothing to store. */
  coveredBy?: string;
  /** What the agent will not ask about again, because of an answer given in its own terminal. */
  agentGrants?: string[];
}

/** A person's change of a session's permission mode. */
export interface ModeChange extends Actor {
  permissionMode: PermissionMode;
  previous: PermissionMode;
}

/** What an agent does within a turn. Adapters report these, and the host adds the turn's id. */
export type Activity =
  & { subagent?: true }
  & (
    | { type: "message.assistant.delta"; messageId: string; text: string }
    /** `partial` means that the message is too long for one event, so only its deltas contain all of it. */
    | { type: "message.assistant.done"; messageId: string; text: string; partial?: true }
    | { type: "tool.started"; callId: string; tool: string; kind: ToolKind; title: string }
    | { type: "tool.finished"; callId: string; tool: string; ok: boolean; output: string; exitCode?: number }
    | { type: "file.changed"; path: string }
    | { type: "turn.retrying"; attempt: number; message: string; retryAt: string | null; limit: boolean; auth?: true }
    | { type: "usage.added"; usage: Usage }
  );

export type EventBody =
  | ({ type: "session.created"; launch: LaunchSpec } & SessionOrigin)
  | { type: "session.resumed"; hostPid: number; confined?: boolean }
  | { type: "session.ready"; pid: number; agentSessionId: string | null; restored?: boolean; leftOut?: string[] }
  | { type: "session.identified"; agentSessionId: string }
  | ({ type: "session.configured"; key: string; value: string } & Actor)
  | { type: "session.state"; state: State }
  | ({ type: "session.exited"; reason: "exited" | "killed" | "failed" | "done" } & Exit)
  | ({ type: "session.stalled" } & Stall)
  /** The session continues a conversation that began outside CodeMonkey. Its earlier messages follow this event. */
  | { type: "session.imported"; agentSessionId: string }
  | { type: "budget.set"; budget: Budget }
  | { type: "budget.reached"; stop: BudgetStop }
  | { type: "session.error"; message: string; fatal: boolean }
  /** `now` marks a message that was sent with `--now`: it joined the running turn, or went to the front of the queue. */
  | (
    & { type: "message.user"; turnId: string; text: string; queued: boolean; attachments?: Attachment[]; now?: true }
    & Actor
  )
  | ({ type: "message.withdrawn"; turnId: string } & Actor)
  /**
   * A notification to the agent from the jobs and child sessions in `sources`. `text` is exactly what the agent was
   * sent, including the wrapper around it.
   */
  | { type: "message.wake"; turnId: string; sources: string[]; steered: boolean; text: string }
  /** `number` counts from 1. `told` means that the notes of earlier events went along with the message. */
  | { type: "turn.started"; turnId: string; number?: number; told?: true }
  /** `unread` means that nobody was watching. */
  | ({ type: "turn.finished"; turnId: string; unread?: true } & TurnOutcome)
  | (Activity & { turnId: string | null })
  | { type: "permission.asked"; request: Request; automatic?: true }
  | ({ type: "permission.resolved" } & Resolution)
  | { type: "permission.skipped"; unasked: UnaskedAction }
  | ({ type: "permission.changed" } & ModeChange)
  | { type: "input.needed"; question: Question }
  | ({ type: "input.resolved"; questionId: string; answer: string[] | null } & Actor)
  | ({ type: "monitor.started" } & JobStart)
  | ({ type: "monitor.matched"; jobId: string; label: string | null } & Matches)
  | ({ type: "monitor.exited"; jobId: string; label: string | null } & JobEnd)
  | { type: "child.started"; childId: string; agent: string; branch: string | null }
  | { type: "child.answered"; childId: string; status: TurnOutcome["status"] }
  /** What a child, or a child of that child, has just spent. */
  | { type: "child.spent"; childId: string; usage: Usage }
  | { type: "child.exited"; childId: string; error: string | null }
  | WorkEvent
  | { type: "screen.updated" }
  | { type: "recording.trimmed"; droppedBytes: number; droppedSeconds: number };

export type SessionEvent = { seq: number; ts: string; sessionId: string } & EventBody;
export type EventType = EventBody["type"];
export type EventOf<T extends EventType> = Extract<SessionEvent, { type: T }>;

export const EVENT_TYPES = Object.keys(
  {
    "session.created": 0,
    "session.resumed": 0,
    "session.ready": 0,
    "session.identified": 0,
    "session.configured": 0,
    "session.state": 0,
    "session.exited": 0,
    "session.error": 0,
    "session.stalled": 0,
    "session.read": 0,
    "session.imported": 0,
    "budget.set": 0,
    "budget.reached": 0,
    "message.user": 0,
    "message.withdrawn": 0,
    "message.wake": 0,
    "message.assistant.delta": 0,
    "message.assistant.done": 0,
    "turn.started": 0,
    "turn.retrying": 0,
    "turn.finished": 0,
    "tool.started": 0,
    "tool.finished": 0,
    "file.changed": 0,
    "usage.added": 0,
    "permission.asked": 0,
    "permission.resolved": 0,
    "permission.skipped": 0,
    "permission.changed": 0,
    "input.needed": 0,
    "input.resolved": 0,
    "monitor.started": 0,
    "monitor.matched": 0,
    "monitor.exited": 0,
    "child.started": 0,
    "child.answered": 0,
    "child.spent": 0,
    "child.exited": 0,
    "session.briefed": 0,
    "check.started": 0,
    "check.finished": 0,
    "work.changed": 0,
    "work.undone": 0,
    "work.synced": 0,
    "work.merged": 0,
    "work.conflicted": 0,
    "work.published": 0,
    "work.discarded": 0,
    "worktree.branch": 0,
    "worktree.saved": 0,
    "screen.updated": 0,
    "recording.trimmed": 0,
  } satisfies Record<EventType, 0>,
) as EventType[];

/** Returns the event types that a filter selects: one type, or a family such as `tool` or `tool.*`. */
export function typesMatching(filter: string): EventType[] {
  const family = filter.replace(/\.\*?$/, "");
  return EVENT_TYPES.filter((type) => type === family || type.startsWith(`${family}.`));
}
