import { isWider } from "../../core/session/permission_mode.ts";
import { budgetLeft, spentBy } from "../../core/session/spending.ts";
import { SYSTEM_ACTOR } from "../../core/session/view.ts";
import { failure } from "../../i18n/failure.ts";
import type { Call, Params } from "../../protocol/method.ts";
import type { DaemonApi } from "../../protocol/mod.ts";
import type { StartedSession } from "../../protocol/results.ts";
import type { Sessions } from "../hosts/sessions.ts";
import { narrowChildren } from "./permission_mode.ts";
import { start } from "./start.ts";

/**
 * Starts a child session for another session's agent. Only the parent's host may call this, after its policy has
 * approved. The child uses its parent's config and `--allow` rules, and works in its parent's folder or in a worktree
 * of the same project.
 */
export async function startChild(
  sessions: Sessions,
  { parent: id, worktree, unattended, ...params }: Params<DaemonApi, "startChild">,
  call: Call,
): Promise<StartedSession> {
  const { session: parent } = (await sessions.find(id)).view;
  // The parent's mode may have been narrowed while its request for the child waited.
  if (isWider(params.permissionMode, parent.permissionMode)) {
    throw failure("usage", "childTooWide", params.permissionMode, parent.permissionMode);
  }
  if (parent.budgetStop) throw failure("budget", "budgetReached", parent.id, parent.budgetStop);
  const run = { timeout: 0, unattended, endsOnLimit: false, after: parent.id };
  const child = await start(
    sessions,
    {
      ...params,
      ...parent.budget && budgetLeft(parent.budget, spentBy(parent)),
      dir: parent.project,
      allow: parent.allow,
      allowHosts: parent.confined ? parent.allowHosts : undefined,
      sandbox: worktree ? "worktree" : "none",
      run,
    },
    call,
    { parent },
  );
  // It may also have been narrowed before the child's host could be found.
  const { session: now } = (await sessions.find(parent.id)).view;
  if (now.permissionMode !== parent.permissionMode) await narrowChildren(sessions, now, SYSTEM_ACTOR, child.id);
  return child;
}
