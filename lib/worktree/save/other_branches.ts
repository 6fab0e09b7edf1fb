// Finds work that an agent put outside its session's branch, either on a branch that it created or in a stash.
import { git } from "../../os/git.ts";
import { joinLines } from "../git/names.ts";
import { BRANCH_PREFIX, commitAt, isAncestor, refNames } from "../git/refs.ts";
import { type Checkout, repositoryOptions } from "../git/repository.ts";
import { commitsMadeIn } from "../branch/own_commits.ts";
import { trialMerge } from "../merge/trial_merge.ts";
import type { GitOptions, Worktree } from "../types.ts";

/** Returns whether `commit` contains neither the commits of `other` nor their changes. */
export async function lacksWorkOf(
  worktree: Worktree,
  commit: string,
  other: string,
  options: GitOptions,
): Promise<boolean> {
  const { gitDir } = worktree;
  const theirs = await commitAt(gitDir, other, repositoryOptions(worktree, options));
  if (!theirs || await isAncestor(gitDir, theirs, commit, repositoryOptions(worktree, options))) return false;
  return (await trialMerge(gitDir, { ours: commit, theirs }, options)).status !== "absorbed";
}

async function otherBranches(
  worktree: Worktree,
  { tree, commit }: { tree: Checkout | null; commit: string },
  options: GitOptions,
): Promise<string[]> {
  const made = await commitsMadeIn(worktree, tree, options);
  if (!made.size) return [];
  const input = joinLines([...made, `^${commit}`]);
  const listing = ["rev-list", "--ignore-missing", "--stdin"];
  const listed = await git(worktree.gitDir, listing, { ...repositoryOptions(worktree, options), input });
  const strays = listed.split("\n").filter((id) => made.has(id));
  if (!strays.length) return [];
  const names = await refNames(worktree, [...strays.map((id) => `--contains=${id}`), "refs/heads"], options);
  // The branch that the session started from contains these commits only because they were merged into it.
  return names.filter((name) => !name.startsWith(BRANCH_PREFIX) && name !== worktree.from && name !== worktree.branch);
}

async function stashesOf(worktree: Worktree, gitOptions: GitOptions): Promise<string[]> {
  const { gitDir, branch } = worktree;
  const options = repositoryOptions(worktree, gitOptions);
  if (!await commitAt(gitDir, "refs/stash", options)) return [];
  const listing = ["log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "refs/stash", "--"];
  return (await git(gitDir, listing, options)).split("\n").flatMap((line) => {
    const [, id, madeOn] = /^(\S+) (?:WIP on|On) (\S+):/.exec(line) ?? [];
    return madeOn === branch ? [id!] : [];
  });
}

/** Returns the branches and stashes that contain work of the agent which `commit` lacks. */
export async function workOutsideBranch(
  worktree: Worktree,
  place: { tree: Checkout | null; commit: string },
  options: GitOptions,
): Promise<string[]> {
  const found: string[] = [];
  for (const name of await otherBranches(worktree, place, options)) {
    if (await lacksWorkOf(worktree, place.commit, `refs/heads/${name}`, options)) found.push(name);
  }
  for (const id of await stashesOf(worktree, options)) {
    if (await lacksWorkOf(worktree, place.commit, id, options)) found.push(`stash ${id.slice(0, 12)}`);
  }
  return found;
}
