// The types for a session's changes to a repository, and for the results of merging, undoing and pruning them.
import type { Session } from "../core/session/session.ts";
import type { CheckState, MergeRecord } from "../core/session/work.ts";

export interface FileChange {
  path: string;
  change: "added" | "modified" | "deleted" | "renamed";
  /** The former path of a renamed file. */
  from: string | null;
  /** Null for a binary file. */
  added: number | null;
  removed: number | null;
}

export interface ChangeSet {
  status: "ok";
  patch: string;
  files: FileChange[];
  /** Whether the patch or a list was cut at its limit. */
  truncated: boolean;
  /**
   * The files that were not compared: those too large, too many or unreadable, nested repositories, and new secrets.
   */
  skipped: string[];
}

export interface Merged extends MergeRecord {
  status: "merged";
  fastForward: boolean;
  live: boolean;
  leftOut: string[];
  /**
   * Set if the checkout was left as it is, for another machine to fast-forward from `ours` to the commit. `theirs` is the
   * session's work in it, and `missing` the work that it lacks.
   */
  proposal?: { ours: string; theirs: string; missing: string[] };
}

export type MergeProposal = { sessionId: string; branch: string } & (Merged | { status: "nothing"; leftOut: string[] });

/** The commit to push, with the default title and the description of its pull request. */
export interface PullRequestProposal {
  commit: string;
  subject: string;
  description: string;
}

export type MergeResult =
  | Merged
  | { status: "nothing"; leftOut: string[] }
  /** Some of the work was not merged. `commit` has the rest, or is null when the checkout was not changed. */
  | { status: "incomplete"; commit: string | null; missing: string[] }
  | { status: "conflict"; files: string[]; into: string | null }
  | { status: "checkout-dirty" | "secrets" | "unresolved"; files: string[] }
  /** The merge would add commits that are not the session's. `commits` describes the latest of them. */
  | { status: "foreign-commits"; into: string | null; commits: string[]; count: number }
  /** The session's files are not those that the caller expects. */
  | { status: "unexpected"; tree: string }
  | { status: "checkout-busy"; operation: GitOperation }
  | { status: "session-busy"; operation: GitOperation }
  | { status: "no-checkout" | "no-branch" | "unrelated" };

export interface Synced {
  status: "up-to-date" | "synced" | "conflicts";
  /** The branch that was brought in, and its commit. */
  branch: string;
  commit: string;
  conflicts: string[];
  /** The git tree of the session's files afterwards. */
  tree: string;
}

export interface Undone {
  /** The first turn that was undone, or null if an undo was. */
  turn: number | null;
  files: string[];
  /** The files that no checkpoint has, and that stay as they are. */
  skipped: string[];
  /** The git tree of the session's files afterwards. */
  tree: string;
}

export interface LineComment {
  path: string;
  line: number;
  removed?: boolean;
  code: string;
  text: string;
}

/** A session's row in a comparison. */
export interface Compared extends Pick<Session, "id" | "name" | "agent" | "model" | "state" | "usage"> {
  files: number;
  added: number;
  removed: number;
  tree: string;
  check: CheckState | null;
  /** The time that its turns took. */
  workedMs: number;
}

/** What the forge says about a pull request. */
export interface PullRequestStatus {
  state: string;
  checks: { name: string; status: "passed" | "failed" | "pending" }[];
}

export type GitOperation = "merge" | "rebase" | "cherry-pick" | "revert" | "bisect" | "conflict" | "lock";

export type UnmergedWork =
  | { kind: "tree-in-place" | "no-repository" }
  | { kind: "branch"; branch: string }
  | { kind: "ignored-files" };

export interface PruneResult {
  id: string;
  /** Why the session's files are kept, or null when they are deleted. */
  kept: UnmergedWork["kind"] | "running" | "error" | null;
  detail: string | null;
  bytes: number;
}
