import { join } from "node:path";
import { findGit, git, gitOrNull, type RunOptions } from "../../os/git.ts";
import { sha256 } from "../../os/hash.ts";
import { lstatOrNull, withTempDir } from "../git/disk.ts";
import { joinRaw, splitRaw } from "../git/names.ts";
import { withObjectStore } from "../git/object_store.ts";
import { type Checkout, checkoutAt } from "../git/repository.ts";
import { withIndexFile } from "../git/scratch_index.ts";
import type { Diff, GitOptions, Snapshot, Worktree } from "../types.ts";
import { capture, uncapturedPaths } from "./capture.ts";
import { compareTrees } from "./compare.ts";

/** The time limit for each git command of a snapshot. It is short because a session's start waits for the snapshot. */
export const SNAPSHOT_GIT_MS = 20_000;

export interface CheckoutState {
  tree: string;
  /** The raw paths that the tree lacks although git does not ignore them. */
  skipped: string[];
  tips?: string[];
}

export function storeSnapshot(
  { root, gitDir }: Checkout,
  store: string,
  { tree, skipped, tips }: CheckoutState,
): Snapshot {
  const skippedList = skipped.length ? `skipped-${sha256(skipped.join("\0"))}` : null;
  if (skippedList) Deno.writeFileSync(join(store, skippedList), joinRaw(skipped), { mode: 0o600 });
  return { repo: root, gitDir, store, tree, skippedList, tips };
}

export function skippedIn({ store, skippedList }: Snapshot): string[] {
  return skippedList ? splitRaw(Deno.readFileSync(join(store, skippedList))) : [];
}

/**
 * Takes a snapshot of the checkout that contains `dir`, and writes only below `store`. Returns null outside a
 * repository, or if git is not installed.
 */
export async function snapshotOf(
  dir: string,
  { store, worktree }: { store: string; worktree?: Worktree },
  options: GitOptions,
): Promise<Snapshot | null> {
  const checkout = findGit(options.env) && await checkoutAt(dir, options);
  if (!checkout) return null;
  return await withTempDir(async (scratch) => {
    const request = { index: join(scratch, "index"), bounded: true, worktree };
    const storeOptions = { ...withObjectStore(store, checkout.gitDir, options), timeoutMs: SNAPSHOT_GIT_MS };
    const captured = await capture(checkout, request, storeOptions);
    return storeSnapshot(checkout, store, { tree: captured.tree, skipped: uncapturedPaths(captured) });
  });
}

/** Returns the changes from one snapshot to another of the same repository. */
export async function compareSnapshots(start: Snapshot, end: Snapshot, options: GitOptions): Promise<Diff> {
  const found = await checkoutAt(end.repo, options);
  const checkout = found?.root === end.repo ? found : null;
  // Comparing two snapshots needs no checkout. The session may have run in a worktree that has been removed since.
  const gitDir = checkout?.gitDir ?? end.gitDir;
  if (!gitDir || !lstatOrNull(gitDir)) return { status: "no-repository" };
  if (!lstatOrNull(start.store) || !lstatOrNull(end.store)) return { status: "no-snapshot" };
  const root = checkout?.root ?? gitDir;
  return await withTempDir(async (scratch): Promise<Diff> => {
    const storeOptions = withObjectStore(scratch, gitDir, options, [start.store, end.store]);
    if (!checkout) storeOptions.variables = { ...storeOptions.variables, GIT_DIR: gitDir };
    for (const { tree } of [start, end]) {
      if (await gitOrNull(root, ["cat-file", "-e", tree], storeOptions) === null) return { status: "no-snapshot" };
    }
    // A file that only one snapshot recorded would look like a change made by the session.
    const skipped = [...new Set([...skippedIn(start), ...skippedIn(end)])];
    const from = await treeWithoutSkipped(root, { tree: start.tree, skipped }, storeOptions);
    const to = await treeWithoutSkipped(root, { tree: end.tree, skipped }, storeOptions);
    return { ...await compareTrees(root, { from, to, skipped }, storeOptions), tree: end.tree };
  });
}

async function treeWithoutSkipped(
  root: string,
  { tree, skipped }: CheckoutState,
  options: RunOptions,
): Promise<string> {
  if (!skipped.length) return tree;
  return await withTempDir(async (dir) => {
    const scratch = withIndexFile(join(dir, "index"), options);
    await git(root, ["read-tree", tree], scratch);
    await git(root, ["update-index", "-z", "--force-remove", "--stdin"], { ...scratch, input: joinRaw(skipped) });
    return git(root, ["write-tree"], scratch);
  });
}
