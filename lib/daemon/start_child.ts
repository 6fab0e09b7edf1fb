import { hasEnded } from "../core/session.ts";
import { failure } from "../i18n/failure.ts";
import type { Params } from "../rpc/connection.ts";
import type { DaemonApi, Started } from "../rpc/daemon_api.ts";
import type { Caller } from "../rpc/server.ts";
import type { Sessions } from "./sessions.ts";
import { start } from "./start.ts";

/**
 * Starts a session for another's agent. Only that session's host may ask, once its policy has approved.
 * The child has its parent's config, and works in its parent's folder or in a worktree of that project.
 */
export async function startChild(
  sessions: Sessions,
  { parent: id, worktree, unattended, ...params }: Params<DaemonApi, "startChild">,
  caller: Caller,
): Promise<Started> {
  const { session: parent } = (await sessions.find(id)).view;
  if (hasEnded(parent) || caller.pid !== parent.hostPid) throw failure("failed", "notOwnSession", parent.id);
  const run = { timeout: 0, unattended, endsOnLimit: false, after: parent.id };
  return await start(
    sessions,
    { ...params, dir: parent.project, sandbox: worktree ? "worktree" : "none", run },
    caller,
    {
      parent,
    },
  );
}
