export interface GitOptions {
  /** The environment to run git with. PATH and HOME are enough. */
  env: Record<string, string>;
}

/** All that a later operation needs to know. */
export interface Worktree {
  /** The root of the checkout that it was made from. */
  repo: string;
  /** Where the branches are. It outlives `repo` when that is itself a linked worktree. */
  gitDir: string;
  path: string;
  branch: string;
  base: string;
}

export type Plan =
  | { kind: "worktree"; worktree: Worktree; dir: string; dirty: boolean }
  | { kind: "fallback"; reason: "no-git" | "no-repository" | "no-commits" };

export interface LeftInPlace {
  reason: "not-our-worktree" | "no-repository" | "locked" | "nested-repository" | "unsaved-files" | "git-refused";
  paths: string[];
  /** The words of git or of the system, if there are any. */
  detail: string | null;
}

export type Saved =
  & {
    /** The commit made of the leftover changes: on the session's branch, or else on a rescued one. */
    commit: string | null;
    /** Branches made for work that does not continue the session's branch. */
    rescued: string[];
    /** The branch that the agent had switched to. It was not moved. */
    switchedTo: string | null;
    /** Relative to the kept folder. */
    movedIgnored: string[];
  }
  & ({ status: "removed" | "absent" } | { status: "left-in-place"; left: LeftInPlace });

export interface FileChange {
  path: string;
  change: "added" | "modified" | "deleted" | "renamed";
  /** The former path of a renamed file. */
  from: string | null;
  /** Null for a binary file. */
  added: number | null;
  removed: number | null;
}

export interface Changes {
  status: "ok";
  patch: string;
  files: FileChange[];
  /** Whether the patch or a list was cut at its limit. */
  truncated: boolean;
  /** What was not compared: files too large, too many or unreadable, and nested repositories. */
  skipped: string[];
}

export type Diff = Changes | { status: "no-repository" | "no-branch" | "no-snapshot" };

export type Merge =
  | { status: "merged"; commit: string; into: string | null; fastForward: boolean; live: boolean; leftOut: string[] }
  | { status: "nothing"; leftOut: string[] }
  | { status: "conflict" | "checkout-dirty"; files: string[] }
  | { status: "checkout-busy"; operation: Operation }
  | { status: "session-busy"; operation: Operation }
  | { status: "no-checkout" | "no-branch" | "unrelated" };

export type Operation = "merge" | "rebase" | "cherry-pick" | "revert" | "bisect" | "conflict" | "lock";

export type Unmerged =
  | { kind: "tree-in-place" | "no-repository" }
  | { kind: "branch"; branch: string }
  | { kind: "ignored-files" };

export type Dropped = { status: "dropped" | "absent" | "checked-out" } | { status: "unmerged"; work: Unmerged[] };

/** The state of a checkout at one moment. */
export interface Snapshot {
  repo: string;
  /** The folder that holds its objects. Snapshots that are compared must share it. */
  store: string;
  tree: string;
  /** The file in the store that lists what was not recorded, or null when everything was. */
  skippedList: string | null;
}
