// What the daemon and the landing process tell each other.
import type { Actor } from "../core/session/session.ts";
import type { CheckResult, CheckSpec, MergeRecord, PullRequest, WorkEvent } from "../core/session/work.ts";
import type { WireError } from "../i18n/failure.ts";
import type { Notice } from "../i18n/notice.ts";
import type { MergeResult, PullRequestProposal, Synced, Undone } from "../protocol/repo_changes.ts";

export interface Operations {
  merge: {
    params: {
      squash: boolean;
      message?: string;
      expect?: string;
      now: boolean;
      check: CheckSpec | null;
      proposes?: boolean;
    };
    result: MergeResult;
  };
  undo: { params: { to?: number }; result: Undone };
  /** With `needsAgent`, a sync that has conflicts only reports them, because the session has to be resumed first. */
  sync: { params: { branch?: string; needsAgent: boolean }; result: Synced };
  /** Checks the work of a session that has ended. A running session's host does that itself. */
  check: { params: CheckSpec; result: CheckResult };
  publish: {
    params: { draft: boolean; title?: string };
    result: PullRequest & { created: boolean; notices: Notice[] };
  };
  /** The two ends of a landing on another machine: what it is to push, and the record of what it has done. */
  proposePr: { params: null; result: PullRequestProposal };
  record: { params: { merged?: MergeRecord & { theirs: string }; published?: PullRequest }; result: null };
  /** Brings back the worktree of a session that has ended, and saves it again. */
  openTree: { params: null; result: null };
  closeTree: { params: null; result: null };
  /** Finishes or rolls back what a landing process was doing when it was killed. */
  recover: { params: null; result: null };
}

export type OperationName = keyof Operations;

/** How the project's own commands are run for a session. */
export interface CommandSettings {
  setup: string | null;
  graceMs: number;
  /** Null if the session's commands are not confined. */
  confine: Record<"read" | "write" | "env" | "hosts", string[]> | null;
}

export interface LandingSpec<Name extends OperationName = OperationName> extends CommandSettings {
  sessionId: string;
  callId: string;
  env: Record<string, string>;
  umask: number;
  actor: Actor;
  name: Name;
  params: Operations[Name]["params"];
}

/** The record of an operation that has taken effect. A call that is repeated gets its result from here. */
export interface Receipt {
  callId: string;
  result: unknown;
  /** The events that the daemon has yet to add to the session's log. */
  events: WorkEvent[];
}

/** The one line that the landing process prints. */
export interface LandingOutcome {
  result?: unknown;
  error?: WireError;
}
