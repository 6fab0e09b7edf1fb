// Remembers what has been merged from a session where git's history does not show it: uncommitted work, and squashes.
// Without that, every line that the session changes again would conflict with its own earlier version.
import { git } from "../../os/git.ts";
import { commitWork } from "../branch/commit_work.ts";
import { commitAt, hiddenRef, isAncestor, makeCommit, sessionIdOf, treeOf } from "../git/refs.ts";
import { repositoryOptions } from "../git/repository.ts";
import type { GitOptions, Worktree } from "../types.ts";

/** Points at the last commit that was merged from the session, which need not be on its branch. */
const MERGED = "merged";
/** Points at a commit whose parents are the last squash commit, and the commit that it was made from. */
const SQUASHED = "squashed";

/** Returns the commands of `update-ref` that record that `theirs` has landed, as the commit `squash` if there is one. */
export async function landingRefs(
  worktree: Worktree,
  { theirs, squash }: { theirs: string; squash: string | null },
  options: GitOptions,
): Promise<string[]> {
  const id = sessionIdOf(worktree);
  const link = squash && await makeCommit(
    worktree.gitDir,
    { tree: `${squash}^{tree}`, parents: [squash, theirs], message: `Record the squash of ${id}` },
    repositoryOptions(worktree, options),
  );
  return [`update ${hiddenRef(id, MERGED)} ${theirs}`, ...link ? [`update ${hiddenRef(id, SQUASHED)} ${link}`] : []];
}

/** Returns the files that were last merged from the session, and a commit that the user's branch got with them. */
export async function lastLanding(
  worktree: Worktree,
  gitOptions: GitOptions,
): Promise<{ tree: string; commit: string } | null> {
  const [id, options] = [sessionIdOf(worktree), repositoryOptions(worktree, gitOptions)];
  const names = [hiddenRef(id, MERGED), `${hiddenRef(id, SQUASHED)}^1`, `${hiddenRef(id, SQUASHED)}^2`];
  const [merged, squash, squashed] = await Promise.all(names.map((name) => commitAt(worktree.gitDir, name, options)));
  if (!merged) return null;
  return { tree: await treeOf(worktree.gitDir, merged, options), commit: squashed === merged ? squash! : merged };
}

/**
 * Returns commits to count as part of the history of `ours`. Each stands for a squash that it has, of this session or of
 * one that this session builds on.
 */
export async function squashesIn(worktree: Worktree, ours: string, gitOptions: GitOptions): Promise<string[]> {
  const options = repositoryOptions(worktree, gitOptions);
  const links = await Promise.all([sessionIdOf(worktree), ...worktree.after ?? []].map(async (id) => {
    const link = await commitAt(worktree.gitDir, hiddenRef(id, SQUASHED), options);
    return link && await isAncestor(worktree.gitDir, `${link}^1`, ours, options) ? [link] : [];
  }));
  return links.flat();
}

export async function isInHistory(
  worktree: Worktree,
  commit: string,
  history: string[],
  options: GitOptions,
): Promise<boolean> {
  const args = ["rev-list", "--max-count=1", commit, "--not", ...history, "--"];
  return await git(worktree.gitDir, args, repositoryOptions(worktree, options)) === "";
}

export interface WorkToMerge {
  /** The commit to merge into, and the squashes that it has. */
  history: string[];
  /** The session's last commit, and any that it is in the middle of merging. */
  tips: string[];
  /** The session's files. Without this, they are those of its last commit. */
  tree?: string;
  title?: string;
  message?: string;
}

/** Returns a commit that has the session's files, and descends from whatever has been merged from it before. */
export async function commitToMerge(worktree: Worktree, work: WorkToMerge, gitOptions: GitOptions): Promise<string> {
  const { gitDir } = worktree;
  const { history, tips, title, message } = work;
  const options = repositoryOptions(worktree, gitOptions);
  const earlier = await commitAt(gitDir, hiddenRef(sessionIdOf(worktree), MERGED), options);
  const all = [...tips, ...earlier && await isInHistory(worktree, earlier, history, gitOptions) ? [earlier] : []];
  const heads = all.length > 1 ? await git(gitDir, ["merge-base", "--independent", ...all], options) : tips[0]!;
  const parents = [...new Set(all)].filter((commit) => heads.includes(commit));
  const tree = work.tree ?? await treeOf(gitDir, tips[0]!, options);
  if (parents.length === 1 && tree === await treeOf(gitDir, parents[0]!, options)) return parents[0]!;
  return commitWork(worktree, { tree, parents, title, message }, gitOptions);
}
