// The results of calls about sessions and the config.
import type { PermissionMode } from "../core/session/permission_mode.ts";
import type { SessionEvent } from "../core/session/events.ts";
import type { DevServer, Request, Session, Usage } from "../core/session/session.ts";
import type { PullRequest } from "../core/session/work.ts";
import type { Notice } from "../i18n/notice.ts";
import type { PullRequestStatus } from "./repo_changes.ts";

export interface StartedSession extends Session {
  notices: Notice[];
}

export interface SessionStatus extends Session {
  servers?: DevServer[];
  /** `error` says why the forge could not be asked. */
  pullRequest?: PullRequest & Partial<PullRequestStatus> & { error?: string };
}

export interface Receipt {
  sessionId: string;
  /** Null for an answer to a question that was asked outside any turn. */
  turnId: string | null;
  /** With `now`, a message is `steered` into the running turn, or has `interrupted` it. */
  status: "accepted" | "queued" | "answered" | "steered" | "interrupted";
  /** The `seq` of the last event before this message. The turn's events come after it. */
  after: number;
}

export interface AbortResult {
  sessionId: string;
  aborted: boolean;
  rejected: number;
  queued: number;
}

export interface EventBatch {
  sessionId: string;
  events: SessionEvent[];
  /** The value to pass as `after` in the next call. */
  after: number;
  /** The `seq` of the session's newest event. */
  head: number;
  /** Whether the session has ended, so that `head` is its last event. */
  ended: boolean;
}

export interface Batch<T> {
  records: T[];
  /** The offset at which the next batch begins. */
  next: number;
}

/** Every running session and pending request. */
export interface Overview {
  sessions: Session[];
  requests: Request[];
}

export interface OverviewUpdate extends Overview {
  /** A counter that increases whenever a queued run ends, even a run that never had a session. */
  runsEnded: number;
  /** The ids of the sessions started or resumed since the last update. One that is not in `sessions` has ended. */
  started: string[];
}

export interface ShownSetting {
  key: string;
  value: unknown;
  source: string;
}

export interface TrustResult {
  /** `file` and `settings` describe the project's `.codemonkey.json`. */
  file: string | null;
  trusted: boolean;
  settings: ShownSetting[];
  agentFiles: string[];
}

export interface ConfigReport {
  file: string;
  /** The merged settings, with secrets masked. Frontends rely only on the keys declared here. */
  config: { sandbox: "none" | "worktree"; permission: { mode: PermissionMode } };
  settings: ShownSetting[];
  project: { file: string; trusted: boolean; ignored: string[] } | null;
  notices: Notice[];
}

export interface QueuedMessage {
  turnId: string;
  text: string;
}

export const USAGE_GROUPS = ["agent", "project", "day"] as const;

export interface UsageRow {
  /** The agent, the project's folder, or the day in the daemon's time zone. */
  key: string;
  sessions: number;
  usage: Usage;
  /** How many of the sessions used tokens whose cost is not known, and so not in `usage.cost`. */
  withoutCost: number;
}
