// Runs the check on a commit, in a temporary checkout of it.
import { dirname, join, relative } from "node:path";
import { type CheckResult, type CheckSpec, lastLineOf } from "../../core/session/work.ts";
import { failure } from "../../i18n/failure.ts";
import { replaceFile } from "../../os/files.ts";
import { createScratchTree, ignoredFilesOf, removeScratchTree } from "../../worktree/create/scratch_tree.ts";
import { lstatOrNull, realPathOf } from "../../worktree/git/disk.ts";
import type { Worktree } from "../../worktree/types.ts";
import type { Landing } from "../context.ts";
import { type RunCommand, setUp, withCommands } from "./commands.ts";
import { endLeftovers } from "./leftovers.ts";

/** Without a setup command, the checkout gets copies of the ignored files that the agent had, such as its packages. */
async function copyIgnoredFiles({ paths, session, git }: Landing, scratch: Worktree): Promise<void> {
  const request = { keptDir: paths.ignored, deleted: session.saved?.deleted ?? [], into: scratch.path };
  const { cpSync, constants } = process.getBuiltinModule("node:fs");
  const isCopyable = (path: string): boolean => !lstatOrNull(path)?.isSocket && !lstatOrNull(path)?.isFifo;
  for (const [path, source] of await ignoredFilesOf(session.worktree!, request, git)) {
    const target = join(scratch.path, path);
    // The commit could have a link on the way that leads out of the checkout.
    if (lstatOrNull(target) || realPathOf(dirname(target)) !== dirname(target)) continue;
    const how = { recursive: true, verbatimSymlinks: true, preserveTimestamps: true, mode: constants.COPYFILE_FICLONE };
    cpSync(source, target, { ...how, filter: isCopyable });
  }
}

export async function runAndLog(
  landing: Landing,
  run: RunCommand,
  check: CheckSpec,
  tree: string | null,
): Promise<CheckResult> {
  if (!lstatOrNull(check.dir)?.isDirectory) throw failure("failed", "noSuchDir", check.dir);
  const result = await run(check);
  landing.signal.throwIfAborted();
  replaceFile(landing.paths.checkLog, result.output);
  return { ...result, tree };
}

export async function checkCommit(
  landing: Landing,
  check: CheckSpec,
  { commit, tree }: { commit: string; tree: string },
): Promise<CheckResult> {
  const { paths, spec: { setup }, git } = landing;
  const worktree = landing.session.worktree!;
  const dir = `${paths.dir}/landing/check`;
  await endLeftovers(landing);
  removeScratchTree(dir);
  try {
    const scratch = await createScratchTree(worktree, { dir, commit }, git);
    if (!setup) await copyIgnoredFiles(landing, scratch);
    return await withCommands(landing, scratch, async (run) => {
      if (setup) await setUp(landing, scratch, run);
      return await runAndLog(
        landing,
        run,
        { ...check, dir: join(scratch.path, relative(worktree.path, check.dir)) },
        tree,
      );
    });
  } finally {
    removeScratchTree(dir);
  }
}

/** Throws unless the result of a merge passes the check. One that the session's own files have passed is not repeated. */
export async function checkMergedResult(
  landing: Landing,
  check: CheckSpec,
  merged: { commit: string; tree: string },
): Promise<void> {
  const { id, check: last } = landing.view.session;
  if (last?.status === "passed" && last.tree === merged.tree && last.command === check.command) return;
  const result = await checkCommit(landing, check, merged);
  if (result.status === "passed") return;
  throw failure(
    "check_failed",
    "mergeCheckFailed",
    id,
    check.command,
    lastLineOf(result.output),
    landing.paths.checkLog,
  );
}
