// Reads a session's work as it is now, uncommitted files included, without changing its worktree.
import { join } from "node:path";
import { git, gitOrNull } from "../../os/git.ts";
import type { GitOperation } from "../../protocol/repo_changes.ts";
import { sessionTip } from "../branch/session_branch.ts";
import { capture } from "../diff/capture.ts";
import { lstatOrNull, withTempDir } from "../git/disk.ts";
import { finishInterruptedUpdate } from "../git/file_update.ts";
import { decodeName } from "../git/names.ts";
import { inspectNestedRepositories } from "../git/nested.ts";
import { commitAt, treeOf } from "../git/refs.ts";
import { type Checkout, mergeHeadsOf, operationIn, repositoryOptions, sessionCheckoutOf } from "../git/repository.ts";
import { statusOf } from "../save/ignored.ts";
import type { GitOptions, Worktree } from "../types.ts";

export interface PresentWork {
  /** The session's last commit, and any that it is in the middle of merging. */
  tips: [string, ...string[]];
  live: Checkout | null;
  /** The git tree of the files. */
  tree: string;
  /** The paths that are deliberately left out. */
  withheld: string[];
  /** The paths in the worktree that contain work which cannot be committed. */
  unsaved: string[];
}

/** Returns null if the session's branch has been deleted. The caller must hold the lock of the session's folder. */
export async function presentWorkOf(worktree: Worktree, options: GitOptions): Promise<PresentWork | null> {
  const live = await sessionCheckoutOf(worktree, options);
  if (live) await finishInterruptedUpdate(live, options);
  const tip = live ? await commitAt(live.root, "HEAD", options) : await sessionTip(worktree, options);
  if (!tip) return null;
  if (!live) {
    const tree = await treeOf(worktree.gitDir, tip, repositoryOptions(worktree, options));
    // If the folder exists but is no longer the session's worktree, its content was never saved.
    return { tips: [tip], live, tree, withheld: [], unsaved: lstatOrNull(worktree.path) ? [worktree.path] : [] };
  }
  const captured = await withTempDir((scratch) => capture(live, { index: join(scratch, "index"), worktree }, options));
  const { ignored } = await statusOf(live.root, options);
  const submodules = captured.submodules.map(decodeName);
  const nested = await inspectNestedRepositories(live, { submodules, ignored, origin: worktree.repo }, options);
  const unsaved = [...nested.withOwnWork, ...captured.skipped.map(decodeName)];
  const withheld = captured.withheld.map(decodeName);
  return { tips: [tip, ...mergeHeadsOf(live)], live, tree: captured.tree, withheld, unsaved };
}

/** `conflicts` are the files in which a sync has left conflicts. That merge counts as finished once they are edited. */
export async function unfinishedOperationIn(
  checkout: Checkout,
  options: GitOptions,
  conflicts: string[] = [],
): Promise<GitOperation | null> {
  const operation = operationIn(checkout);
  if (operation === "merge" && conflicts.length) return null;
  return operation ?? (await git(checkout.root, ["ls-files", "--unmerged"], options) ? "conflict" : null);
}

/** Returns those of the files that still have conflict markers in a tree. */
export async function withConflictMarkers(
  worktree: Worktree,
  { tree, files }: { tree: string; files: string[] },
  options: GitOptions,
): Promise<string[]> {
  if (!files.length) return [];
  const args = [
    "grep",
    "-l",
    "-z",
    "-E",
    "-e",
    "^(<{7,}|>{7,}) [^ ]",
    tree,
    "--",
    ...files.map((path) => `:(literal)${path}`),
  ];
  const found = await gitOrNull(worktree.gitDir, args, repositoryOptions(worktree, options));
  return found?.split("\0").filter(Boolean).map((name) => name.slice(tree.length + 1)) ?? [];
}
