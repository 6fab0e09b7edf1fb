import type { Worktree } from "../core/session/worktree.ts";
import type { ChangeSet, UnmergedWork } from "../protocol/repo_changes.ts";

export type { LeftInPlace, SaveDetails, SaveResult, Worktree } from "../core/session/worktree.ts";

export interface GitOptions {
  /** The environment to run git with. PATH and HOME are enough. */
  env: Record<string, string>;
}

export type WorktreePlan =
  | { kind: "worktree"; worktree: Worktree; dir: string; dirty: boolean; emptySubmodules: string[] }
  | { kind: "fallback"; reason: "no-repository" | "no-commits" };

/** `tree` is the git tree of the files that the changes lead to. */
export type Diff = ChangeSet & { tree: string } | { status: "no-repository" | "no-branch" | "no-snapshot" };

export type DropResult = { status: "dropped" | "absent" | "checked-out" } | {
  status: "unmerged";
  work: UnmergedWork[];
};

/** The state of a checkout at one moment. */
export interface Snapshot {
  repo: string;
  gitDir?: string;
  /** The folder that contains the snapshot's git objects. */
  store: string;
  tree: string;
  /** The file in the store that lists what was not recorded, or null when everything was. */
  skippedList: string | null;
  /** The commit that was checked out, and any that were being merged into it. */
  tips?: string[];
}
