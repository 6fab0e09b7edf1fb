// Finds a session for a call about its work.
import { hasEnded, type Session } from "../../core/session/session.ts";
import { Failure, failure } from "../../i18n/failure.ts";
import { pathExists } from "../../os/files.ts";
import type { Worktree } from "../../worktree/types.ts";
import { changeSession } from "../hosts/forward.ts";
import { recordEvents } from "../hosts/record.ts";
import type { FoundSession, Sessions } from "../hosts/sessions.ts";

export interface CallerPlace {
  env: Record<string, string>;
  signal: AbortSignal;
}

/** Records it if somebody has renamed the session's branch. Git is asked only if the branch's own file is gone. */
export async function withCurrentBranch(
  sessions: Sessions,
  found: FoundSession,
  { env, signal }: CallerPlace,
): Promise<FoundSession> {
  const { id, worktree, branch, state } = found.view.session;
  if (!worktree || !branch || state === "starting" || pathExists(`${worktree.gitDir}/refs/heads/${branch}`)) {
    return found;
  }
  const { followRename } = await import("../../worktree/branch/session_branch.ts");
  // Whatever keeps git from answering is reported by the commands that need the branch.
  const renamed = await followRename(worktree, { env }).catch(() => worktree);
  if (renamed === worktree) return found;
  await recordEvents(sessions, id, [{ type: "worktree.branch", branch: renamed.branch }], signal);
  return await sessions.find(id);
}

/** Returns the session once its checkpoints, its branch and the state of its check are up to date with its files. */
export async function findWork(sessions: Sessions, selector: string, place: CallerPlace): Promise<Session> {
  const found = await withCurrentBranch(sessions, await sessions.find(selector), place);
  const { session } = found.view;
  if (hasEnded(session)) return session;
  await changeSession(found, (host) => host.call("refreshWork", {}, place.signal)).catch((error) => {
    if (!Failure.from(error).is("otherProtocol") && !Failure.from(error).is("sessionEnded")) throw error;
  });
  return (await sessions.find(session.id)).view.session;
}

export function requireWorktree({ id, dir, worktree, discarded }: Session): Worktree {
  if (!worktree) throw failure("usage", "nothingToMerge", id, dir);
  if (discarded) throw failure("failed", "wasDiscarded", id);
  return worktree;
}
