import { join } from "node:path";
import { namesIn } from "../../os/files.ts";
import type { UnmergedWork } from "../../protocol/repo_changes.ts";
import { haveSameBytes, lstatOrNull } from "../git/disk.ts";
import { BRANCH_PREFIX, currentBranch, refNames, tipOf, treeOf } from "../git/refs.ts";
import { hasRepository, originalCheckoutOf, repositoryOptions } from "../git/repository.ts";
import { rescuedBranches } from "../save/rescue.ts";
import type { GitOptions, Worktree } from "../types.ts";
import { commitToMerge, lastLanding, squashesIn } from "../merge/landings.ts";
import { trialMerge } from "../merge/trial_merge.ts";
import { removedTip } from "./session_branch.ts";

/** Returns the work that would be lost if the session's folder and branches were deleted. */
export async function unmergedWork(
  worktree: Worktree,
  { keptDir }: { keptDir: string },
  options: GitOptions,
): Promise<UnmergedWork[]> {
  const work = await unmergedInGit(worktree, options);
  return isCopy(keptDir, worktree.repo) ? work : [...work, { kind: "ignored-files" }];
}

export async function unmergedInGit(worktree: Worktree, options: GitOptions): Promise<UnmergedWork[]> {
  if (lstatOrNull(worktree.path)) return [{ kind: "tree-in-place" }];
  if (!hasRepository(worktree)) return [{ kind: "no-repository" }];
  const work: UnmergedWork[] = [];
  // A branch that existed before the session is never deleted, and the name of a removed one may be in use again.
  const isOwn = !worktree.continues && !await removedTip(worktree, options);
  for (const branch of [...isOwn ? [worktree.branch] : [], ...await rescuedBranches(worktree, options)]) {
    const tip = await tipOf(worktree, branch, options);
    if (tip && !await isMerged(worktree, tip, options)) work.push({ kind: "branch", branch });
  }
  return work;
}

async function isMerged(worktree: Worktree, tip: string, gitOptions: GitOptions): Promise<boolean> {
  const { gitDir } = worktree;
  const options = repositoryOptions(worktree, gitOptions);
  // Session branches do not count. Another session's branch may be pruned next, and one that was only pushed has not
  // been merged.
  const isUserBranch = (name: string): boolean =>
    !`/${name}`.includes(`/${BRANCH_PREFIX}`) && !`/${name}`.endsWith(`/${worktree.branch}`);
  const isOnUserBranch = async (commit: string): Promise<boolean> =>
    (await refNames(worktree, [`--contains=${commit}`, "refs/heads", "refs/remotes"], gitOptions)).some(isUserBranch);
  if (tip === worktree.base || await isOnUserBranch(tip)) return true;
  const landed = await lastLanding(worktree, gitOptions);
  if (landed && landed.tree === await treeOf(gitDir, tip, options) && await isOnUserBranch(landed.commit)) return true;

  const branch = await originalCheckoutOf(worktree, gitOptions) && await currentBranch(worktree.repo, gitOptions);
  const ours = branch && isUserBranch(branch) && await tipOf(worktree, branch, gitOptions);
  if (!ours) return false;
  const squashes = await squashesIn(worktree, ours, gitOptions);
  const theirs = await commitToMerge(worktree, { history: [ours, ...squashes], tips: [tip] }, gitOptions);
  return (await trialMerge(gitDir, { ours, theirs, squashes }, gitOptions)).status === "absorbed";
}

/**
 * Returns whether the user's checkout has a copy of everything that was kept. That is the case for files that
 * `.worktreeinclude` copied and nobody changed.
 */
function isCopy(kept: string, original: string): boolean {
  const [ours, theirs] = [lstatOrNull(kept), lstatOrNull(original)];
  if (!ours) return true;
  if (ours.isDirectory) return namesIn(kept).every((name) => isCopy(join(kept, name), join(original, name)));
  if (ours.isSymlink) {
    const target = Deno.readLinkSync(kept);
    return target === original || (theirs?.isSymlink === true && target === Deno.readLinkSync(original));
  }
  // A socket or a pipe has no content to lose.
  return !ours.isFile || haveSameBytes(kept, original);
}
