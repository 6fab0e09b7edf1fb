// Finds, removes and restores a session's branch. A branch that is removed is kept as a hidden ref until `prune`, so that
// `diff` and `resume` still have its work.
import { git } from "../../os/git.ts";
import {
  BRANCH_PREFIX,
  checkoutsOf,
  commitAt,
  hiddenRef,
  isAncestor,
  refsMatching,
  sessionIdOf,
  tipOf,
  updateRefs,
} from "../git/refs.ts";
import { hasRepository, repositoryOptions } from "../git/repository.ts";
import type { GitOptions, Worktree } from "../types.ts";

function removedRef(worktree: Worktree): string {
  return hiddenRef(sessionIdOf(worktree), "removed");
}

/** The start of the names of the session's rescue branches. It does not depend on the name of its own branch. */
export function rescuePrefix(worktree: Worktree): string {
  return `${BRANCH_PREFIX}${sessionIdOf(worktree)}-rescued-`;
}

/** Returns the commit that the session's branch had when it was removed, or null if it has not been. */
export function removedTip(worktree: Worktree, options: GitOptions): Promise<string | null> {
  return commitAt(worktree.gitDir, removedRef(worktree), repositoryOptions(worktree, options));
}

/** Returns the session's last commit, or null if somebody else has deleted its branch. */
export async function sessionTip(worktree: Worktree, options: GitOptions): Promise<string | null> {
  return await removedTip(worktree, options) ?? await tipOf(worktree, worktree.branch, options);
}

/** Returns the worktree with the name that its branch has now. Git moves a branch's reflog along, and notes the rename. */
export async function followRename(worktree: Worktree, options: GitOptions): Promise<Worktree> {
  const { gitDir, branch, namedAt = 0 } = worktree;
  if (!hasRepository(worktree) || await sessionTip(worktree, options)) return worktree;
  const args = ["log", "--walk-reflogs", "--branches", "--no-show-signature", "--date=unix", "--format=%gD", "-F"];
  const search = `--grep-reflog=renamed refs/heads/${branch} to `;
  const entries = await git(gitDir, [...args, search, "--"], repositoryOptions(worktree, options));
  const [first] = Array.from(entries.matchAll(/^(?:refs\/heads\/)?(.+)@\{(\d+)\}$/gm))
    .filter(([, , at]) => Number(at) >= namedAt).sort((a, b) => Number(a[2]) - Number(b[2]));
  return first ? { ...worktree, branch: first[1]! } : worktree;
}

/** Returns the path of a checkout that has one of the session's branches checked out, other than its own worktree. */
export async function otherCheckoutOf(worktree: Worktree, options: GitOptions): Promise<string | undefined> {
  const rescued = await refsMatching(worktree, [`refs/heads/${rescuePrefix(worktree)}*`], options);
  for (const branch of [worktree.branch, ...rescued.keys().map((ref) => ref.slice("refs/heads/".length))]) {
    const other = (await checkoutsOf(worktree, branch, options)).find((path) => path !== worktree.path);
    if (other) return other;
  }
}

/**
 * Removes the branch of a session whose worktree is gone, and its rescue branches. A branch that existed before the
 * session is moved back to where the session found it.
 */
export async function removeBranch(worktree: Worktree, options: GitOptions): Promise<void> {
  const { gitDir, branch, base, start = base, continues } = worktree;
  const tip = await tipOf(worktree, branch, options);
  if (!tip || await removedTip(worktree, options)) return;
  const rescued = await refsMatching(worktree, [`refs/heads/${rescuePrefix(worktree)}*`], options);
  const commands = [
    `create ${removedRef(worktree)} ${tip}`,
    continues ? `update refs/heads/${branch} ${start} ${tip}` : `delete refs/heads/${branch} ${tip}`,
    ...[...rescued].flatMap(([ref, id]) => [`update ${ref.replace("heads/", "")} ${id}`, `delete ${ref} ${id}`]),
  ];
  await updateRefs(gitDir, commands, "remove", repositoryOptions(worktree, options));
}

/** Undoes `removeBranch`. If the branch's name has been used for other work since, the worktree gets another name. */
export async function restoreBranch(worktree: Worktree, gitOptions: GitOptions): Promise<Worktree> {
  const { gitDir, continues } = worktree;
  const options = repositoryOptions(worktree, gitOptions);
  const removed = hasRepository(worktree) && await removedTip(worktree, gitOptions);
  if (!removed) return worktree;
  const tip = await tipOf(worktree, worktree.branch, gitOptions);
  const isFree = !tip || continues && await isAncestor(gitDir, tip, removed, options) &&
      !(await checkoutsOf(worktree, worktree.branch, gitOptions)).length;
  const branch = isFree ? worktree.branch : BRANCH_PREFIX + sessionIdOf(worktree);
  const rescued = await refsMatching(worktree, [`refs/${rescuePrefix(worktree)}*`], gitOptions);
  // A git that was killed while it removed or restored the branch can have left both refs.
  const from = isFree ? tip : await tipOf(worktree, branch, gitOptions) === removed && removed;
  const commands = [
    `delete ${removedRef(worktree)} ${removed}`,
    from ? `update refs/heads/${branch} ${removed} ${from}` : `create refs/heads/${branch} ${removed}`,
    ...[...rescued].flatMap(([ref, id]) => [`update ${ref.replace("refs/", "refs/heads/")} ${id}`, `delete ${ref}`]),
  ];
  await updateRefs(gitDir, commands, "restore", { ...options, settings: ["core.logAllRefUpdates=true"] });
  return { ...worktree, branch };
}

/** Removes the branch of a session that has no commit of its own. Returns whether it is removed. */
export async function removeIfUnchanged(worktree: Worktree, options: GitOptions): Promise<boolean> {
  const { base, start = base, takesOver, continues } = worktree;
  if (continues || await sessionTip(worktree, options) !== (takesOver ? base : start)) return false;
  if (await otherCheckoutOf(worktree, options)) return false;
  await removeBranch(worktree, options);
  return true;
}
