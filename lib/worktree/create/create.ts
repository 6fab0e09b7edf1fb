import { dirname, join } from "node:path";
import { failure } from "../../i18n/failure.ts";
import { namesIn } from "../../os/files.ts";
import { git } from "../../os/git.ts";
import { followRename, restoreBranch } from "../branch/session_branch.ts";
import { haveSameBytes, lstatOrNull } from "../git/disk.ts";
import { withFolderLock } from "../git/folder_lock.ts";
import { checkoutsOf, tipOf } from "../git/refs.ts";
import { type Checkout, originalCheckoutOf, sessionCheckoutOf } from "../git/repository.ts";
import { removeSessionLocks } from "../git/stale_locks.ts";
import { completeCheckout, isIncomplete, removeTruncatedFiles, restoreGitLink } from "../save/incomplete.ts";
import { markCheckedOut, restoreUnfiltered } from "../save/unfiltered.ts";
import type { GitOptions, Worktree } from "../types.ts";
import { copyGitCryptKeys } from "./git_crypt.ts";
import { copyIncluded } from "./include.ts";
import { cloneSubmodules, type SubmoduleFailure, uninitializedSubmodules } from "./submodules.ts";

export interface OpenedWorktree {
  /** False if the worktree still existed and was complete. */
  fresh: boolean;
  failedSubmodules: SubmoduleFailure[];
}

/**
 * Runs git under the repository's lock. Git reads the records of every worktree when it adds or removes one, and fails
 * on a record that is half written.
 */
function gitWithLock({ gitDir }: Worktree, args: string[], options: GitOptions): Promise<string> {
  return withFolderLock(gitDir, () => git(gitDir, args, options));
}

async function checkOut(worktree: Worktree, options: GitOptions): Promise<Checkout> {
  // Git keeps the record of a worktree that was deleted by hand, so `--force` is needed. It is not used if the branch
  // really is checked out somewhere.
  const users = await checkoutsOf(worktree, worktree.branch, options);
  const force = users.every((user) => !lstatOrNull(user)) ? ["--force"] : [];
  await gitWithLock(worktree, ["worktree", "add", ...force, "--no-checkout", worktree.path, worktree.branch], options);
  const [tree, origin] = await Promise.all([
    sessionCheckoutOf(worktree, options),
    originalCheckoutOf(worktree, options),
  ]);
  if (!tree) throw failure("failed", "worktreeInTheWay", worktree.path);
  copyGitCryptKeys([...origin ? [origin.privateGitDir] : [], worktree.gitDir], tree.privateGitDir);
  // This creates the reflog. Git keeps writing to an existing reflog even if the user has turned reflogs off.
  await git(worktree.path, ["reset", "--hard", "--quiet"], { ...options, settings: ["core.logAllRefUpdates=true"] });
  markCheckedOut(tree);
  return tree;
}

function branchFromBase({ gitDir, branch, base, start = base }: Worktree, options: GitOptions): Promise<string> {
  // The reflog is how a branch that is renamed is found again.
  const args = ["update-ref", "--create-reflog", "-m", "codemonkey: start", `refs/heads/${branch}`, start, ""];
  return git(gitDir, args, options);
}

/**
 * Creates the planned worktree, and the plan's `dir` inside it. On failure, both the worktree and the branch are
 * removed.
 */
export async function createWorktree(
  worktree: Worktree,
  dir: string,
  options: GitOptions,
): Promise<OpenedWorktree & { included: string[] }> {
  if (lstatOrNull(worktree.path)) throw new Error(`Cannot create a worktree: ${worktree.path} already exists`);
  if (!worktree.continues) await branchFromBase(worktree, options);
  try {
    const failedSubmodules = await cloneSubmodules(await checkOut(worktree, options), worktree.repo, options);
    const included = await copyIncluded(worktree, options);
    Deno.mkdirSync(dir, { recursive: true });
    return { fresh: true, failedSubmodules, included };
  } catch (error) {
    await discardWorktree(worktree, options);
    throw error;
  }
}

/**
 * Removes a worktree without saving it. Use this only if no agent has had a turn there, so that it contains only copies
 * and the output of the setup command.
 */
export async function discardWorktree(worktree: Worktree, options: GitOptions): Promise<void> {
  await removeSessionLocks(worktree);
  if (await sessionCheckoutOf(worktree, options)) {
    await gitWithLock(worktree, ["worktree", "remove", "--force", worktree.path], options);
  }
  // A branch that has moved has commits of its own, so it is kept.
  const start = worktree.start ?? worktree.base;
  if (worktree.continues || await tipOf(worktree, worktree.branch, options) !== start) return;
  await git(worktree.gitDir, ["update-ref", "-d", `refs/heads/${worktree.branch}`, start], options);
}

/** Moves the kept files back into the worktree, unless another file is in the way. */
function restoreKeptFiles(from: string, to: string): void {
  if (!lstatOrNull(to)) {
    Deno.mkdirSync(dirname(to), { recursive: true });
    return Deno.renameSync(from, to);
  }
  if (haveSameBytes(from, to)) return Deno.removeSync(from);
  if (!lstatOrNull(from)?.isDirectory || !lstatOrNull(to)?.isDirectory) return;
  for (const name of namesIn(from)) restoreKeptFiles(join(from, name), join(to, name));
  if (!namesIn(from).length) Deno.removeSync(from);
}

/** Restores the worktree of an ended session to the state in which it was saved. `branch` is the name that it has now. */
export async function reopenWorktree(
  recorded: Worktree,
  { dir, keptDir }: { dir: string; keptDir: string },
  options: GitOptions,
): Promise<OpenedWorktree & { branch: string }> {
  const renamed = await followRename(recorded, options);
  await removeSessionLocks(renamed);
  const worktree = await restoreBranch(renamed, options);
  restoreGitLink(worktree);
  const present = lstatOrNull(worktree.path) !== null;
  const tree = await sessionCheckoutOf(worktree, options);
  if (present && !tree) throw failure("failed", "worktreeInTheWay", worktree.path);
  if (!present && !await tipOf(worktree, worktree.branch, options)) {
    throw failure("failed", "branchGone", worktree.branch);
  }
  const fresh = !tree || isIncomplete(tree);
  if (tree && fresh) await removeTruncatedFiles(tree, options).then(() => completeCheckout(tree, options));
  // Submodules are cloned before the kept files are restored, because some of those may belong in a submodule's folder.
  const failedSubmodules = fresh
    ? await cloneSubmodules(tree ?? await checkOut(worktree, options), worktree.repo, options)
    : [];
  if (fresh) await restoreUnfiltered(worktree.path, keptDir, options);
  restoreKeptFiles(keptDir, worktree.path);
  await copyIncluded(worktree, options);
  Deno.mkdirSync(dir, { recursive: true });
  // On the first start, the plan's notice names the empty submodules. A resume has no plan, so they are reported here.
  for (const path of await uninitializedSubmodules(worktree.path, options)) {
    if (!failedSubmodules.some((entry) => entry.path === path)) {
      failedSubmodules.push({ path, reason: `${worktree.repo} does not have it checked out` });
    }
  }
  return { fresh, failedSubmodules, branch: worktree.branch };
}
