// Changes a running session's permission mode, and keeps its child sessions within it.
import { randomHex } from "../../core/ids.ts";
import { isWider, narrowerOf } from "../../core/session/permission_mode.ts";
import type { Actor, Session } from "../../core/session/session.ts";
import type { View } from "../../core/session/view.ts";
import { Failure, failure } from "../../i18n/failure.ts";
import { type Notice, notice } from "../../i18n/notice.ts";
import type { Params, Result } from "../../protocol/method.ts";
import type { DaemonApi } from "../../protocol/mod.ts";
import { changeSession } from "../hosts/forward.ts";
import type { Sessions } from "../hosts/sessions.ts";

/** Narrows each running child that is wider than `parent`, and its own children in turn. */
export async function narrowChildren(
  sessions: Sessions,
  parent: Pick<Session, "id" | "permissionMode">,
  actor: Actor,
  only?: string,
): Promise<Notice[]> {
  const children = (await sessions.live()).map(({ session }) => session)
    .filter((child) => child.parent === parent.id && (only ?? child.id) === child.id);
  const notices = await Promise.all(children.map(async ({ id, permissionMode: own }) => {
    const permissionMode = narrowerOf(own, parent.permissionMode);
    if (permissionMode === own) return [];
    try {
      const change = { session: id, permissionMode, callId: randomHex(16), actor };
      return [notice("childNarrowed", id, permissionMode), ...(await setPermissionMode(sessions, change)).notices];
    } catch (error) {
      if (Failure.from(error).is("sessionEnded")) return [];
      throw error;
    }
  }));
  return notices.flat();
}

/** Returns notices about what goes on although the mode has been narrowed, because it was approved earlier. */
function stillApproved({ session: { id, agentGrants }, jobs }: View): Notice[] {
  return [
    ...jobs.running.length ? [notice("jobsGoOn", id, jobs.running.map(({ jobId }) => jobId).join(", "))] : [],
    ...agentGrants.length ? [notice("agentGrantsStay", id, agentGrants.join(", "))] : [],
  ];
}

/** It cannot be cancelled, so that a caller who leaves does not leave a child wider than its parent. */
export async function setPermissionMode(
  sessions: Sessions,
  { session, ...change }: Params<DaemonApi, "setPermissionMode">,
): Promise<Result<DaemonApi, "setPermissionMode">> {
  const { permissionMode, actor } = change;
  const found = await sessions.find(session);
  const { id, confined } = found.view.session;
  if (permissionMode === "auto" && !confined) throw failure("usage", "notLaunchedConfined", id);
  const { previous, launchedReadOnly } = await changeSession(
    found,
    (host) => host.stream("setPermissionMode", change, {}),
  ).catch((error) => {
    throw Failure.from(error).is("otherProtocol") ? failure("failed", "hostKeepsMode", id, permissionMode) : error;
  });
  const narrows = isWider(previous, permissionMode);
  const notices = [
    ...confined && permissionMode !== "auto" ? [notice("staysConfined", id, permissionMode)] : [],
    ...launchedReadOnly && permissionMode !== "read-only" && permissionMode !== "deny-all"
      ? [notice("launchedReadOnly", id)]
      : [],
    ...!launchedReadOnly && permissionMode === "read-only" ? [notice("notLaunchedReadOnly", id)] : [],
    ...narrows ? stillApproved(found.link!.view ?? found.view) : [],
    ...narrows || previous === permissionMode ? await narrowChildren(sessions, { id, permissionMode }, actor) : [],
  ];
  return { sessionId: id, permissionMode, previous, notices };
}
