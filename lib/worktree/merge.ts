import { dirname, join } from "node:path";
import { git } from "../os/git.ts";
import { advance } from "./advance.ts";
import { capture } from "./capture.ts";
import { infoOf, withScratch } from "./disk.ts";
import { withFolderLock } from "./folder_lock.ts";
import { commitToMerge, mergedRef } from "./live_merge.ts";
import { decoded } from "./names.ts";
import { commitAt, currentBranch, isAncestor, makeCommit, tipOf } from "./refs.ts";
import { type Checkout, operationIn, originOf, ownTree } from "./repository.ts";
import { rescuedBranches } from "./rescue.ts";
import { trialMerge } from "./trial_merge.ts";
import type { GitOptions, Merge, Operation, Worktree } from "./types.ts";

interface Source {
  tip: string;
  /** The files of a tree that is still there. */
  tree?: string;
  leftOut: string[];
}

/**
 * Merges the session's work into whatever its original checkout has checked out. The merge is made elsewhere, and the
 * checkout is only ever fast-forwarded to the result. A live session is read and not disturbed.
 */
export function mergeInto(worktree: Worktree, options: GitOptions): Promise<Merge> {
  // The session may be ending, and its tree being saved and removed.
  return withFolderLock(dirname(worktree.path), () => mergeSession(worktree, options));
}

async function mergeSession(worktree: Worktree, options: GitOptions): Promise<Merge> {
  const checkout = await originOf(worktree, options);
  if (!checkout) return { status: "no-checkout" };
  const live = await ownTree(worktree, options);
  const operation = live && await unfinishedIn(live, options);
  if (operation) return { status: "session-busy", operation };
  const tip = live ? await commitAt(live.root, "HEAD", options) : await tipOf(worktree, worktree.branch, options);
  if (!tip) return { status: "no-branch" };
  const source: Source = { tip, leftOut: await rescuedBranches(worktree, options) };
  if (live) {
    const captured = await withScratch((scratch) => capture(live, { index: join(scratch, "index") }, options));
    source.tree = captured.tree;
    source.leftOut.push(...[...captured.nested, ...captured.skipped].map(decoded));
  }
  return withFolderLock(checkout.gitDir, () => mergeSource(worktree, { checkout, source }, options));
}

async function mergeSource(
  worktree: Worktree,
  { checkout, source }: { checkout: Checkout; source: Source },
  options: GitOptions,
): Promise<Merge> {
  const { root, gitDir, ownDir } = checkout;
  const { tip, tree, leftOut } = source;
  const into = await currentBranch(root, options);
  const locks = [join(ownDir, "index"), join(ownDir, "HEAD"), join(gitDir, "refs/heads", into ?? "HEAD")];
  const operation = locks.some((path) => infoOf(`${path}.lock`)) ? "lock" : await unfinishedIn(checkout, options);
  if (operation) return { status: "checkout-busy", operation };
  const ours = await commitAt(root, "HEAD", options);
  if (!ours) return { status: "unrelated" };

  const theirs = await commitToMerge(worktree, { ours, tip, tree }, options);
  if (theirs === worktree.base || await isAncestor(root, theirs, ours, options)) return { status: "nothing", leftOut };
  const fastForward = await isAncestor(root, ours, theirs, options);
  let commit = theirs;
  if (!fastForward) {
    const trial = await trialMerge(gitDir, { ours, theirs }, options);
    if (trial.status === "absorbed") return { status: "nothing", leftOut };
    if (trial.status !== "clean") return trial;
    const message = `Merge branch '${worktree.branch}'`;
    commit = await makeCommit(root, { tree: trial.tree, parents: [ours, theirs], message }, options);
  }
  const files = await advance(root, { from: ours, to: commit, branch: into }, options);
  if (files.length) return { status: "checkout-dirty", files };
  if (theirs !== tip) await git(root, ["update-ref", mergedRef(worktree), theirs], options);
  return { status: "merged", commit, into, fastForward, live: tree !== undefined, leftOut };
}

async function unfinishedIn(checkout: Checkout, options: GitOptions): Promise<Operation | null> {
  return operationIn(checkout) ?? (await git(checkout.root, ["ls-files", "--unmerged"], options) ? "conflict" : null);
}
