import { dirname, join } from "node:path";
import { messageOf } from "../../core/async.ts";
import { GitError, runGit, tryGit } from "../../os/git.ts";
import { removeIfUnchanged } from "../branch/session_branch.ts";
import { readProvided } from "../create/provided.ts";
import type { Capture } from "../diff/capture.ts";
import { committedSecrets } from "../diff/new_secret_files.ts";
import { lstatOrNull, makeFoldersWritable, readLines } from "../git/disk.ts";
import { finishInterruptedUpdate } from "../git/file_update.ts";
import { withFolderLock } from "../git/folder_lock.ts";
import { decodeName } from "../git/names.ts";
import { inspectNestedRepositories } from "../git/nested.ts";
import { currentBranch, tipOf } from "../git/refs.ts";
import { type Checkout, hasRepository, operationIn, registeredGitDirOf, sessionCheckoutOf } from "../git/repository.ts";
import { removeSessionLocks } from "../git/stale_locks.ts";
import { recordOwnCommits } from "../branch/own_commits.ts";
import type { GitOptions, LeftInPlace, SaveDetails, SaveResult, Worktree } from "../types.ts";
import { copyToKeptDir, moveToKeptDir, statusOf } from "./ignored.ts";
import { completeCheckout, markIncomplete, restoreGitLink } from "./incomplete.ts";
import { commitLeftovers } from "./leftovers.ts";
import { workOutsideBranch } from "./other_branches.ts";
import { splitKeptAndDeleted } from "./rebuildable.ts";
import { rescuedBranches, rescueUnreachableCommits } from "./rescue.ts";
import { filesStoredWithLoss } from "./unfiltered.ts";

const MAX_REPORTED_PATHS = 100;

/** This is filled in step by step, so that a failed save still reports what it had done. */
type Progress = SaveDetails & Pick<SaveResult, "commit" | "rescued" | "switchedTo" | "movedIgnored">;

/**
 * Has git remove a worktree whose work is saved. Git requires `force` if there is a submodule, even a clean one, or an
 * untracked link.
 */
async function removeTree(tree: Checkout, force: boolean, { env }: GitOptions): Promise<void> {
  const { root, gitDir } = tree;
  makeFoldersWritable(root);
  const options = { env, variables: { GIT_DIR: gitDir }, settings: ["status.showUntrackedFiles=normal"] };
  await withFolderLock(gitDir, async () => {
    markIncomplete(tree, true);
    try {
      await runGit(gitDir, ["worktree", "remove", ...force ? ["--force"] : [], root], options);
    } catch (error) {
      const deleted = lstatOrNull(join(root, ".git")) &&
        await tryGit(root, ["ls-files", "--deleted"], { env, maxBytes: 1 });
      if (deleted?.code === 0 && !deleted.stdout.length) markIncomplete(tree, false);
      throw error;
    }
  });
}

/**
 * Commits an ended session's uncommitted work, moves its ignored files to `keptDir` and has git remove the worktree.
 * The worktree stays if anything cannot be saved, or if `users` returns other sessions that work in it. A save can be
 * repeated after an interruption at any point. The session's processes must have ended.
 */
export async function saveWorktree(
  worktree: Worktree,
  { keptDir, users, title }: { keptDir: string; users?: () => string[]; title?: string },
  options: GitOptions,
): Promise<SaveResult> {
  const progress: Progress = { commit: null, rescued: [], switchedTo: null, movedIgnored: [] };
  const save = async (): Promise<LeftInPlace | "removed" | "absent"> => {
    // Whatever cannot be removed makes git fail below, which is reported.
    await removeSessionLocks(worktree).catch(() => null);
    if (!lstatOrNull(worktree.path)) return await saveMissingTree(worktree, options).then(() => "absent" as const);
    if (!hasRepository(worktree)) return leftInPlace("no-repository");
    try {
      setRemark(progress, "usedBy", users?.() ?? []);
      return await saveAndRemove(worktree, { keptDir, progress, title }, options) ?? "removed";
    } catch (error) {
      if (error instanceof GitError) return leftInPlace("git-refused", [], error.message);
      return leftInPlace("unsaved-files", [], messageOf(error));
    }
  };
  const sessionDir = dirname(worktree.path);
  const outcome = await (lstatOrNull(sessionDir) ? withFolderLock(sessionDir, save) : save());
  const refused = typeof outcome !== "string" && outcome.reason === "git-refused";
  if (hasRepository(worktree)) {
    progress.rescued = await rescuedBranches(worktree, options).catch((error) => {
      // The outcome already reports git's refusal and, more importantly, that the worktree still exists.
      if (refused) return [];
      throw error;
    });
  }
  const mayBeUnchanged = typeof outcome === "string" && hasRepository(worktree) && !progress.rescued.length &&
    !progress.elsewhere;
  // A branch that cannot be removed holds nothing, and `prune` tries again.
  if (mayBeUnchanged && await removeIfUnchanged(worktree, options).catch(() => false)) progress.unchanged = true;
  if (typeof outcome === "string") return { ...progress, status: outcome };
  return { ...progress, status: "left-in-place", left: outcome };
}

/** Combines the result of a second save with what the first save had already done. */
export function combineSaves(before: SaveResult, saved: SaveResult): SaveResult {
  const [commit, switchedTo] = [saved.commit ?? before.commit, saved.switchedTo ?? before.switchedTo];
  return { ...saved, commit, switchedTo, movedIgnored: [...before.movedIgnored, ...saved.movedIgnored] };
}

function setRemark(progress: Progress, kind: Exclude<keyof SaveDetails, "unchanged">, names: string[]): void {
  if (names.length) progress[kind] = names;
  else delete progress[kind];
}

function leftInPlace(reason: LeftInPlace["reason"], paths: string[] = [], detail: string | null = null): LeftInPlace {
  return { reason, paths: paths.slice(0, MAX_REPORTED_PATHS), detail };
}

async function saveAndRemove(
  worktree: Worktree,
  { keptDir, progress, title }: { keptDir: string; progress: Progress; title?: string },
  options: GitOptions,
): Promise<LeftInPlace | null> {
  restoreGitLink(worktree);
  const tree = await sessionCheckoutOf(worktree, options);
  if (!tree) return leftInPlace("not-our-worktree");
  await finishInterruptedUpdate(tree, options);
  if (progress.usedBy && await wouldDisturbOthers(worktree, tree, options)) return leftInPlace("unsaved-files");
  const { commit, switchedTo, captured } = await commitLeftovers(worktree, { tree, title }, options);
  Object.assign(progress, { commit, switchedTo });
  const withheld = captured.withheld.map(decodeName);
  setRemark(progress, "withheld", withheld.slice(0, MAX_REPORTED_PATHS));
  await addHistoryRemarks(worktree, { tree, progress }, options);
  if (captured.skipped.length) return leftInPlace("unsaved-files", captured.skipped.map(decodeName));

  const status = await statusOf(tree.root, options);
  const submodules = captured.submodules.map(decodeName);
  const nested = await inspectNestedRepositories(
    tree,
    { submodules, ignored: status.ignored, origin: worktree.repo },
    options,
  );
  if (nested.withOwnWork.length) return leftInPlace("nested-repository", nested.withOwnWork);
  const obstacle = reasonToLeaveTree(tree, captured, status.changed);
  if (obstacle || progress.usedBy) return obstacle ?? leftInPlace("in-use");
  // Files can only be missing here after an interrupted checkout or removal. They are restored, because git would see
  // them as changes.
  if (status.missing.length) await completeCheckout(tree, options);
  const unfiltered = await filesStoredWithLoss(tree, options);
  for (const path of unfiltered) copyToKeptDir(tree.root, path, keptDir);
  setRemark(progress, "unfiltered", unfiltered.slice(0, MAX_REPORTED_PATHS));

  // At this point, the only untracked files are those that were withheld.
  const outsideGit = [...status.ignored, ...nested.ignored, ...status.untracked];
  const { kept, deleted } = splitKeptAndDeleted(tree.root, outsideGit, readProvided(worktree));
  for (const path of kept) progress.movedIgnored.push(moveToKeptDir(tree.root, path, keptDir));
  const isKept = (path: string): boolean => lstatOrNull(join(keptDir, path)) !== null;
  setRemark(progress, "withheld", withheld.filter(isKept).slice(0, MAX_REPORTED_PATHS));
  const force = status.untracked.some((path) => lstatOrNull(join(tree.root, path))) ||
    lstatOrNull(join(tree.privateGitDir, "modules")) !== null;
  await recordOwnCommits(worktree, tree, options);
  await removeTree(tree, force, options);
  setRemark(progress, "deleted", deleted);
  return null;
}

/**
 * Returns whether a commit would interfere with another session's git operation in this worktree, or switch it off its
 * branch.
 */
async function wouldDisturbOthers({ branch }: Worktree, tree: Checkout, options: GitOptions): Promise<boolean> {
  return operationIn(tree) !== null || lstatOrNull(join(tree.privateGitDir, "index.lock")) !== null ||
    await currentBranch(tree.root, options) !== branch;
}

async function addHistoryRemarks(
  worktree: Worktree,
  { tree, progress }: { tree: Checkout; progress: Progress },
  options: GitOptions,
): Promise<void> {
  const commit = await tipOf(worktree, worktree.branch, options) ?? worktree.base;
  const rescued = (await rescuedBranches(worktree, options)).map((branch) => `refs/heads/${branch}`);
  setRemark(progress, "elsewhere", await workOutsideBranch(worktree, { tree, commit }, options));
  const secrets = await committedSecrets(worktree, [commit, ...rescued], options);
  setRemark(progress, "committedSecrets", secrets.slice(0, MAX_REPORTED_PATHS));
}

function reasonToLeaveTree(tree: Checkout, captured: Capture, changed: string[]): LeftInPlace | null {
  const expected = new Set([...captured.withheld, ...captured.staleSubmodules].map(decodeName));
  const unsaved = changed.filter((path) => !expected.has(path));
  if (unsaved.length) return leftInPlace("unsaved-files", unsaved);
  const lock = join(tree.privateGitDir, "locked");
  return lstatOrNull(lock) ? leftInPlace("locked", [], readLines(lock)[0]) : null;
}

/**
 * Rescues the commits of a worktree whose folder is gone. Git's record of it is kept, because the folder may have been
 * moved by hand and still depend on that record.
 */
async function saveMissingTree(worktree: Worktree, options: GitOptions): Promise<void> {
  const privateGitDir = registeredGitDirOf(worktree);
  if (privateGitDir) await rescueUnreachableCommits(worktree, privateGitDir, options);
}
