import { hiddenRef, refsMatching, sessionIdOf, tipOf, updateRefs } from "../git/refs.ts";
import { hasRepository, repositoryOptions } from "../git/repository.ts";
import type { DropResult, GitOptions, Worktree } from "../types.ts";
import { otherCheckoutOf, removedTip, rescuePrefix } from "./session_branch.ts";
import { unmergedInGit } from "./unmerged.ts";

/**
 * Deletes the session's branch, its rescue branches and its hidden refs for good. If any of the branches has unmerged
 * work, nothing is deleted. A branch that existed before the session stays.
 */
export async function dropBranch(worktree: Worktree, options: GitOptions): Promise<DropResult> {
  if (!hasRepository(worktree)) return { status: "unmerged", work: [{ kind: "no-repository" }] };
  // The tips are read first, so that git refuses to delete a branch that has moved since it was checked.
  const branches = await refsMatching(worktree, [`refs/heads/${rescuePrefix(worktree)}*`], options);
  const isOwn = !worktree.continues && !await removedTip(worktree, options);
  const tip = isOwn && await tipOf(worktree, worktree.branch, options);
  if (tip) branches.set(`refs/heads/${worktree.branch}`, tip);
  const work = await unmergedInGit(worktree, options);
  if (work.length) return { status: "unmerged", work };
  if (branches.size && await otherCheckoutOf(worktree, options)) return { status: "checked-out" };
  const hidden = await refsMatching(worktree, [hiddenRef(sessionIdOf(worktree), "*")], options);
  const deletions = [...branches, ...hidden].map(([ref, id]) => `delete ${ref} ${id}`);
  await updateRefs(worktree.gitDir, deletions, "prune", repositoryOptions(worktree, options));
  return { status: branches.size ? "dropped" : "absent" };
}
