// Checks the work of a session that has ended.
import type { CheckResult, CheckSpec } from "../../core/session/work.ts";
import { failure } from "../../i18n/failure.ts";
import { commitWork } from "../../worktree/branch/commit_work.ts";
import { snapshotOf } from "../../worktree/diff/snapshot.ts";
import { withFolderLock } from "../../worktree/git/folder_lock.ts";
import { hasRepository } from "../../worktree/git/repository.ts";
import { presentWorkOf } from "../../worktree/merge/present_work.ts";
import type { Landing } from "../context.ts";
import { checkCommit, runAndLog } from "./check_commit.ts";
import { withCommands } from "./commands.ts";

async function checkWork(landing: Landing, check: CheckSpec): Promise<CheckResult> {
  const { paths, session: { worktree, dir, title }, git } = landing;
  if (!worktree) {
    const snapshot = await snapshotOf(dir, { store: paths.snapshots }, git);
    return await withCommands(landing, null, (run) => runAndLog(landing, run, check, snapshot?.tree ?? null));
  }
  if (!hasRepository(worktree)) throw failure("failed", "repositoryGone", worktree.repo);
  const work = await withFolderLock(paths.dir, () => presentWorkOf(worktree, git));
  if (!work) throw failure("failed", "branchGone", worktree.branch);
  const { tips, tree, live } = work;
  const commit = live ? await commitWork(worktree, { tree, parents: tips, title }, git) : tips[0];
  return await checkCommit(landing, check, { commit, tree });
}

export async function checkEndedSession(landing: Landing, check: CheckSpec): Promise<CheckResult> {
  const result = await checkWork(landing, check);
  const { tree } = result;
  const changed = tree && tree !== landing.session.tree ? [{ type: "work.changed", tree } as const] : [];
  return landing.record(result, ...changed, { type: "check.finished", ...result });
}
