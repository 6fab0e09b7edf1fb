import { join } from "node:path";
import { removeIfPresent } from "../../os/files.ts";
import { git } from "../../os/git.ts";
import { commitWork } from "../branch/commit_work.ts";
import { rescuePrefix } from "../branch/session_branch.ts";
import { type Capture, capture } from "../diff/capture.ts";
import { checkoutsOf, commitAt, currentBranch, isAncestor, tipOf, treeOf } from "../git/refs.ts";
import { type Checkout, mergeHeadsOf } from "../git/repository.ts";
import type { GitOptions, Worktree } from "../types.ts";
import { isIncomplete, markIncomplete, removeTruncatedFiles } from "./incomplete.ts";
import { lastHead, moveBranch, rescueCommit, rescueUnreachableCommits } from "./rescue.ts";

export interface Leftovers {
  commit: string | null;
  switchedTo: string | null;
  captured: Capture;
}

/**
 * Commits everything that git can store to a branch, and leaves the worktree's HEAD and index consistent with its
 * files.
 */
export async function commitLeftovers(
  worktree: Worktree,
  { tree, title }: { tree: Checkout; title?: string },
  options: GitOptions,
): Promise<Leftovers> {
  const { root, privateGitDir } = tree;
  const index = join(privateGitDir, "codemonkey-index");
  for (const stale of [index, `${index}.lock`]) removeIfPresent(stale);
  // The marker is written now because the worktree is about to get an index, and the missing index may be the only sign
  // that it is incomplete.
  if (isIncomplete(tree)) {
    markIncomplete(tree, true);
    await removeTruncatedFiles(tree, options);
  }
  const captured = await capture(tree, { index, worktree }, options);

  const current = await currentBranch(root, options);
  const head = await commitAt(root, "HEAD", options) ??
    await commitAt(root, lastHead(privateGitDir) ?? worktree.base, options) ?? worktree.base;
  const last = await commitOnto(worktree, { head, tree, captured, title }, options);
  const holder = await putOnBranch(worktree, last, options);
  await rescueUnreachableCommits(worktree, privateGitDir, options);

  for (const stale of ["HEAD.lock", "index.lock"]) removeIfPresent(join(privateGitDir, stale));
  if (holder && holder !== current) await git(root, ["symbolic-ref", "HEAD", `refs/heads/${holder}`], options);
  if (!holder) await git(root, ["update-ref", "--no-deref", "HEAD", last], options);
  Deno.renameSync(index, join(privateGitDir, "index"));
  // The merge has been committed. If the worktree is left in place, git must not offer to commit it again.
  removeIfPresent(join(privateGitDir, "MERGE_HEAD"));
  const switchedTo = current === worktree.branch || current?.startsWith(rescuePrefix(worktree)) ? null : current;
  return { commit: last === head ? null : last, switchedTo, captured };
}

/** Returns a commit on top of `head` that has the captured files, or `head` if it has them already. No ref is moved. */
export async function commitOnto(
  worktree: Worktree,
  { head, tree, captured, title }: { head: string; tree: Checkout; captured: Capture; title: string | undefined },
  options: GitOptions,
): Promise<string> {
  let last = head;
  let lastTree = await treeOf(tree.root, head, options);
  const merging = mergeHeadsOf(tree);
  // A file that was staged and then changed again has two versions. Both are committed, because the user may want
  // either. During a merge, it is git that has staged the files.
  if (captured.staged !== lastTree && captured.staged !== captured.tree && !merging.length) {
    lastTree = captured.staged;
    last = await commitWork(worktree, { tree: lastTree, parents: [last], title, remark: "as staged" }, options);
  }
  if (captured.tree === lastTree && !merging.length) return last;
  const remark = merging.length ? "with a merge" : undefined;
  return commitWork(worktree, { tree: captured.tree, parents: [last, ...merging], title, remark }, options);
}

/**
 * Returns the session branch or rescue branch that now points at the commit, or null if another ref already contains
 * it.
 */
async function putOnBranch(worktree: Worktree, commit: string, options: GitOptions): Promise<string | null> {
  const { branch, path } = worktree;
  const tip = await tipOf(worktree, branch, options);
  if (tip === commit) return branch;
  const continues = !tip || await isAncestor(path, tip, commit, options);
  const users = await checkoutsOf(worktree, branch, options);
  if (!continues || users.some((user) => Deno.realPathSync(user) !== Deno.realPathSync(path))) {
    return rescueCommit(worktree, commit, options);
  }
  await moveBranch(worktree, { branch, from: tip, to: commit }, options);
  return branch;
}
