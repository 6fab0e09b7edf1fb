// A session's own git worktree, as its log records it.

/** All that a later operation needs to know. */
export interface Worktree {
  /** The root of the checkout that it was made from. */
  repo: string;
  /** Where the branches are. It outlives `repo` when that is itself a linked worktree. */
  gitDir: string;
  path: string;
  branch: string;
  base: string;
  /** The branch that `repo` had checked out, if any. */
  from?: string;
  /** Where the branch began, if that is not `base`: with the work of an agent that this one took over from. */
  start?: string;
}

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
