import { messageOf } from "../../core/async.ts";
import type { Session } from "../../core/session/session.ts";
import { namesIn } from "../../os/files.ts";
import type { Params } from "../../protocol/method.ts";
import type { DaemonApi } from "../../protocol/mod.ts";
import type { PruneResult } from "../../protocol/repo_changes.ts";
import type { Home } from "../../store/home.ts";
import { createHeldLock } from "../../store/lock.ts";
import { dropBranch } from "../../worktree/branch/drop_branch.ts";
import { unmergedWork } from "../../worktree/branch/unmerged.ts";
import { makeFoldersWritable } from "../../worktree/git/disk.ts";
import { hasRepository } from "../../worktree/git/repository.ts";
import { sessionsWorkingIn } from "../../worktree/save/in_use.ts";
import type { Sessions } from "../hosts/sessions.ts";

/** How long to wait for the host of a session that has only just ended to exit. */
const HOST_EXIT_MS = 3000;

type PruneParams = Params<DaemonApi, "prune">;

function sizeOf(path: string): number {
  const { isDirectory, size } = Deno.lstatSync(path);
  return isDirectory ? namesIn(path).reduce((sum, name) => sum + sizeOf(`${path}/${name}`), 0) : size;
}

async function pruneOne(
  home: Home,
  { id, worktree, discarded }: Session,
  { env, dryRun }: PruneParams,
): Promise<PruneResult> {
  const paths = home.session(id);
  const kept = (because: PruneResult["kept"], detail: string | null): PruneResult => ({
    id,
    kept: because,
    detail,
    bytes: 0,
  });
  const [work] = worktree && !discarded ? await unmergedWork(worktree, { keptDir: paths.ignored }, { env }) : [];
  if (work) {
    const where = { "tree-in-place": paths.worktree, "ignored-files": paths.ignored, "no-repository": worktree!.repo };
    return kept(work.kind, work.kind === "branch" ? work.branch : where[work.kind]);
  }
  const users = sessionsWorkingIn(home, id);
  if (users.length) return kept("running", users.join(", "));
  const bytes = sizeOf(paths.dir);
  if (dryRun) return { id, kept: null, detail: null, bytes };

  // Hold the session's lock, so that no resume can start on files that are about to be deleted.
  using lock = createHeldLock(paths.lock);
  if (!lock) return kept("running", null);
  try {
    const { status } = worktree && (!discarded || hasRepository(worktree))
      ? await dropBranch(worktree, { env })
      : { status: "absent" };
    if (status === "unmerged" || status === "checked-out") return kept("branch", worktree!.branch);
    makeFoldersWritable(paths.dir);
    Deno.removeSync(paths.dir, { recursive: true });
    return { id, kept: null, detail: null, bytes };
  } finally {
    Deno.removeSync(paths.lock);
  }
}

/** Deletes the files of sessions that ended long enough ago, unless they contain work that exists nowhere else. */
export async function prune(sessions: Sessions, params: PruneParams): Promise<PruneResult[]> {
  const results: PruneResult[] = [];
  for (const { session } of await sessions.ended()) {
    if (Date.now() - Date.parse(session.endedAt ?? session.startedAt) < params.olderThanMs) continue;
    const link = (await sessions.get(session.id))?.link;
    await link?.changes.within(HOST_EXIT_MS, () => link.gone);
    results.push(
      await pruneOne(sessions.home, session, params).catch((error) => (
        { id: session.id, kept: "error", detail: messageOf(error), bytes: 0 }
      )),
    );
  }
  return results;
}
