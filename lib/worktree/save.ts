import { dirname, join } from "node:path";
import { messageOf } from "../core/async.ts";
import { git, GitError } from "../os/git.ts";
import { namesIn } from "../store/files.ts";
import type { Capture } from "./capture.ts";
import { infoOf, linesIn } from "./disk.ts";
import { withFolderLock } from "./folder_lock.ts";
import { keep, statusOf } from "./ignored.ts";
import { complete, relink } from "./incomplete.ts";
import { commitLeftovers } from "./leftovers.ts";
import { decoded } from "./names.ts";
import { nestedWork } from "./nested.ts";
import { noteOwnCommits } from "./own_commits.ts";
import { isRebuildable } from "./rebuildable.ts";
import { removeTree } from "./remove.ts";
import { type Checkout, hasRepository, ownTree, recordOf } from "./repository.ts";
import { rescuedBranches, rescueStrays } from "./rescue.ts";
import type { GitOptions, LeftInPlace, Saved, Worktree } from "./types.ts";

const MAX_REPORTED_PATHS = 100;

/** Filled in step by step, so that a failure still reports what had been done. */
type Progress = Pick<Saved, "commit" | "rescued" | "switchedTo" | "movedIgnored">;

/**
 * Commits an ended session's leftovers, moves its ignored files to `keptDir` and has git remove the tree. If anything
 * cannot be saved, the tree stays. It can be run again at any point. The session's processes must have ended.
 */
export async function saveWorktree(
  worktree: Worktree,
  { keptDir }: { keptDir: string },
  options: GitOptions,
): Promise<Saved> {
  const progress: Progress = { commit: null, rescued: [], switchedTo: null, movedIgnored: [] };
  const save = async (): Promise<LeftInPlace | "removed" | "absent"> => {
    if (!infoOf(worktree.path)) return await saveVanished(worktree, options).then(() => "absent" as const);
    if (!hasRepository(worktree)) return leftFor("no-repository");
    try {
      return await saveAndRemove(worktree, { keptDir, progress }, options) ?? "removed";
    } catch (error) {
      if (error instanceof GitError) return leftFor("git-refused", [], error.lastWords);
      return leftFor("unsaved-files", [], messageOf(error));
    }
  };
  const sessionDir = dirname(worktree.path);
  const outcome = await (infoOf(sessionDir) ? withFolderLock(sessionDir, save) : save());
  const refused = typeof outcome !== "string" && outcome.reason === "git-refused";
  if (hasRepository(worktree)) {
    progress.rescued = await rescuedBranches(worktree, options).catch((error) => {
      // The refusal has already been reported, along with the more important news that the tree is still there.
      if (refused) return [];
      throw error;
    });
  }
  if (typeof outcome === "string") return { ...progress, status: outcome };
  return { ...progress, status: "left-in-place", left: outcome };
}

function leftFor(reason: LeftInPlace["reason"], paths: string[] = [], detail: string | null = null): LeftInPlace {
  return { reason, paths: paths.slice(0, MAX_REPORTED_PATHS), detail };
}

async function saveAndRemove(
  worktree: Worktree,
  { keptDir, progress }: { keptDir: string; progress: Progress },
  options: GitOptions,
): Promise<LeftInPlace | null> {
  // Otherwise a git that cannot run at all would pass for a tree that is not ours.
  await git("/", ["version"], options);
  relink(worktree);
  const tree = await ownTree(worktree, options);
  if (!tree) return leftFor("not-our-worktree");
  const { commit, switchedTo, captured } = await commitLeftovers(worktree, tree, options);
  Object.assign(progress, { commit, switchedTo });
  if (captured.skipped.length) return leftFor("unsaved-files", captured.skipped.map(decoded));

  const { ignored, changed, missing } = await statusOf(tree.root, options);
  const obstacle = await obstacleIn(tree, { captured, ignored, changed }, options);
  if (obstacle) return obstacle;
  for (const path of ignored.filter((path) => !isRebuildable(tree.root, path))) {
    progress.movedIgnored.push(keep(tree.root, path, keptDir));
  }
  // Files are missing here only after a checkout or a removal that was cut short. Git takes that for a change.
  if (missing.length) await complete(tree, options);
  const force = captured.submodules.some((path) => namesIn(join(tree.root, decoded(path))).length);
  await noteOwnCommits(worktree, tree, options);
  await removeTree(tree, force, options);
  return null;
}

async function obstacleIn(
  tree: Checkout,
  { captured, ignored, changed }: { captured: Capture; ignored: string[]; changed: string[] },
  options: GitOptions,
): Promise<LeftInPlace | null> {
  const nested = await nestedWork(tree, { submodules: captured.submodules.map(decoded), ignored }, options);
  if (nested.length) return leftFor("nested-repository", nested);
  if (changed.length) return leftFor("unsaved-files", changed);
  const lock = join(tree.ownDir, "locked");
  return infoOf(lock) ? leftFor("locked", [], linesIn(lock)[0]) : null;
}

/** Git's record of the tree stays: a tree that was moved by hand, not deleted, still depends on it. */
async function saveVanished(worktree: Worktree, options: GitOptions): Promise<void> {
  const ownDir = recordOf(worktree);
  if (ownDir) await rescueStrays(worktree, ownDir, options);
}
