// A session's own git worktree, as its log records it.

/** Everything that later operations on the worktree need to know. */
export interface Worktree {
  /** The root of the checkout that the worktree was made from. */
  repo: string;
  /** The git directory that holds the branches. It outlives `repo` when `repo` is itself a linked worktree. */
  gitDir: string;
  path: string;
  branch: string;
  base: string;
  /** The branch that `base` was taken from, if any. */
  from?: string;
  /** Set if `from` is a remote-tracking branch, such as `origin/main`. */
  fromRemote?: true;
  /** The commit that the branch started from, if not `base`. It has the work of another session, or of a person. */
  start?: string;
  /** The sessions whose work `start` has, the latest first. */
  after?: string[];
  /** Set if the work in `start` is this session's to deliver, as it is for a run's fallback agent. */
  takesOver?: true;
  /** Set if the branch existed before the session, in which case it is never removed. */
  continues?: true;
  /** When a person chose the branch's name, in seconds since the epoch. Another branch may have had it before. */
  namedAt?: number;
}

export interface LeftInPlace {
  reason:
    | "not-our-worktree"
    | "no-repository"
    | "locked"
    | "in-use"
    | "nested-repository"
    | "unsaved-files"
    | "git-refused";
  paths: string[];
  /** The error message from git or the operating system, if there is one. */
  detail: string | null;
}

/** The details that only some saves have to report. A list that would be empty is omitted. */
export interface SaveDetails {
  /** Other branches, and stashes, in which the agent put work that the session's branch lacks. */
  elsewhere?: string[];
  /**
   * Files that git does not ignore but that were not committed: new secrets, and the files added by the worktree's
   * setup.
   */
  withheld?: string[];
  /** Files with secrets that the agent itself committed. */
  committedSecrets?: string[];
  /** Files that git stores incompletely, as with a clean filter. Full copies are in the session's `ignored` folder. */
  unfiltered?: string[];
  /** Files that were deleted because a tool or the setup can recreate them. */
  deleted?: string[];
  /** The sessions that still work in the worktree. It is saved again and removed when the last of them ends. */
  usedBy?: string[];
  /** Set if the session changed nothing, so that its branch was removed. */
  unchanged?: true;
}

export type SaveResult =
  & SaveDetails
  & {
    /**
     * The commit made from the uncommitted changes. It is on the session's branch, or else on a branch in `rescued`.
     */
    commit: string | null;
    /** Branches made for work that does not continue the session's branch. */
    rescued: string[];
    /** The branch that the agent had switched to. The save did not move that branch. */
    switchedTo: string | null;
    /** The ignored files that were moved to the session's `ignored` folder, as paths relative to it. */
    movedIgnored: string[];
  }
  & ({ status: "removed" | "absent" } | { status: "left-in-place"; left: LeftInPlace });

/** Whether all of the session's work that belongs in git is on its branch, as far as is known. */
export function branchHasWork(saved: SaveResult): boolean {
  if (saved.rescued.length || saved.elsewhere) return false;
  return saved.status !== "left-in-place" || saved.left.reason === "locked" || saved.left.reason === "in-use";
}

/** Whether the branch has all of the session's work, and the save has nothing else to report. */
export function isAllOnBranch(saved: SaveResult): boolean {
  const { status, switchedTo, movedIgnored, withheld, committedSecrets, unfiltered, deleted } = saved;
  return status === "removed" && branchHasWork(saved) && !movedIgnored.length &&
    !(switchedTo || withheld || committedSecrets || unfiltered || deleted);
}

/** Converts a path in the worktree to the matching path in the user's checkout. */
export function toCheckoutPath(path: string, worktree: Worktree | null): string {
  return worktree && path.startsWith(`${worktree.path}/`) ? worktree.repo + path.slice(worktree.path.length) : path;
}
