// Finds the baseline that a session's files are compared with: the commit that it started from, plus whatever it has
// taken from the user's branch since.
import { git, type RunOptions } from "../../os/git.ts";
import { userBranchTips } from "../git/refs.ts";
import { type Checkout, repositoryOptions } from "../git/repository.ts";
import { ownCommits } from "../branch/own_commits.ts";
import { mergeInTempDir } from "../merge/trial_merge.ts";
import type { GitOptions, Worktree } from "../types.ts";

async function listCommits(worktree: Worktree, range: string[], options: GitOptions): Promise<string[]> {
  const args = ["rev-list", "--date-order", ...range, "--"];
  return (await git(worktree.gitDir, args, repositoryOptions(worktree, options))).split("\n").filter(Boolean);
}

/** Returns the commits since the session's start, the newest first, and those of them that count as its work. */
async function historyOf(
  worktree: Worktree,
  { tree, tips }: { tree: Checkout | null; tips: string[] },
  options: GitOptions,
): Promise<{ history: string[]; own: Set<string> }> {
  const range = [...tips, "--not", worktree.base];
  const history = await listCommits(worktree, range, options);
  if (!history.length) return { history, own: new Set() };
  const own = new Set(await listCommits(worktree, [...range, ...await userBranchTips(worktree, options)], options));
  if (own.size === history.length) return { history, own };
  return { history, own: own.union(await ownCommits(worktree, { tree, tips }, options)) };
}

/** Returns the commits that merging `theirs` would add to a history although the session's diff does not show them. */
export async function foreignCommits(
  worktree: Worktree,
  { tree, theirs, history }: { tree: Checkout | null; theirs: string; history: string[] },
  options: GitOptions,
): Promise<string[]> {
  const [{ own }, added] = await Promise.all([
    historyOf(worktree, { tree, tips: [theirs] }, options),
    listCommits(worktree, [theirs, "--not", ...history], options),
  ]);
  return added.filter((commit) => !own.has(commit));
}

/**
 * Returns the baseline as a commit or a tree. Only commits that the user also has are excluded from the session's work.
 * `storeOptions` determines where new objects are written.
 */
export async function baselineOf(
  worktree: Worktree,
  place: { tree: Checkout | null; tips: string[] },
  storeOptions: RunOptions,
): Promise<string> {
  const { gitDir, base } = worktree;
  const options = { env: storeOptions.env };
  const commitsSinceBase = (commit: string): Promise<string[]> => listCommits(worktree, [commit, `^${base}`], options);
  const { history, own } = await historyOf(worktree, place, options);

  const baselineFor = async (commits: string[]): Promise<string> => {
    const taken = commits.find((commit) => !own.has(commit));
    if (!taken) return base;
    const merged = (await commitsSinceBase(taken)).find((commit) => own.has(commit));
    if (!merged) return taken;
    // The commit taken from the user contains earlier work of this session, which is reverted in the baseline.
    const undoing = {
      bases: [merged],
      ours: taken,
      theirs: await baselineFor(await commitsSinceBase(merged)),
      favoursTheirs: true,
    };
    const result = await mergeInTempDir(gitDir, undoing, storeOptions);
    return result.status === "clean" ? result.tree : taken;
  };
  return await baselineFor(history);
}
