import { resolveConfig } from "../../config/resolve.ts";
import { randomHex } from "../../core/ids.ts";
import { isWider } from "../../core/session/permission_mode.ts";
import { hasEnded } from "../../core/session/session.ts";
import { budgetOf } from "../../core/session/spending.ts";
import { failure } from "../../i18n/failure.ts";
import { notice } from "../../i18n/notice.ts";
import { ifPresent } from "../../os/files.ts";
import { hasRulesBeyond, requirePerson } from "../../protocol/access.ts";
import type { Call, Params } from "../../protocol/method.ts";
import type { DaemonApi } from "../../protocol/mod.ts";
import type { StartedSession } from "../../protocol/results.ts";
import { locateProgram, requireInstalled, resolveAgent } from "../agents/configured_agent.ts";
import type { Sessions } from "../hosts/sessions.ts";
import { requireMeasurable, resumedBudget } from "./budget.ts";
import { confinementSpec, requireConfinable } from "./confinement.ts";
import { kill } from "./kill.ts";
import { configNotices, hostSpecFromConfig, launchHost, whenReady } from "./launch.ts";
import { setPermissionMode } from "./permission_mode.ts";

/** Restarts an ended session under the same id, with this caller's environment. A running session is left as it is. */
async function restart(
  sessions: Sessions,
  params: Params<DaemonApi, "resume">,
  { caller, signal }: Call,
): Promise<StartedSession> {
  const { home, resuming } = sessions;
  const { env, umask, actor, permissionMode } = params;
  const found = await sessions.find(params.session);
  const { link } = found;
  if (link?.closeError) await kill(found, signal);
  const { session, launch } = link?.view ?? found.view;
  const { id, agent, mode, dir } = session;
  if (!hasEnded(session) && budgetOf(params)) throw failure("usage", "budgetWhileRunning", id);
  if (!hasEnded(session)) return { ...await whenReady(sessions, id, signal), notices: [notice("notEnded", id)] };

  // Fall back to the repository: a worktree's branch has the folder even if it is gone from the user's checkout.
  const project = [session.project, session.worktree?.repo].find((path) =>
    path && ifPresent(() => Deno.statSync(path))
  );
  if (!project) throw failure("usage", "workspaceGone", id, session.project);
  const resolved = resolveConfig(home, project);
  const { config } = resolved;
  if (isWider(session.permissionMode, config.permission.mode) || hasRulesBeyond(session, caller)) {
    requirePerson(caller, "resume");
  }
  const known = resolveAgent(config, agent, launch);
  if (!known.adapter.modes[mode]) {
    throw failure("usage", "noSuchMode", agent, mode, Object.keys(known.adapter.modes).join(", "));
  }
  if (params.implied && known.adapter.runsItsArguments && launch.args.length) {
    throw failure("failed", "wouldRunAgain", id);
  }
  const budget = resumedBudget(session, params);
  const budgetNotices = requireMeasurable(known.adapter, mode, budget);
  // Only a person's choice of another mode ends the confinement.
  const confined = permissionMode ? permissionMode === "auto" : session.confined || session.permissionMode === "auto";
  if (confined) requireConfinable(known.adapter, mode, launch);
  const program = requireInstalled(known, locateProgram(known, mode, launch, { config, dir: project, env }));
  const spec = {
    id,
    ...program,
    dir,
    ...hostSpecFromConfig(config, launch),
    origin: null,
    resumes: true,
    budget,
    confinement: confined ? await confinementSpec(sessions, session, config) : undefined,
    permissionMode,
    umask,
    prompt: null,
    run: null,
    actor,
  };

  const relaunch = async (): Promise<void> => {
    // Wait for the old host to release the session's lock. The link may also be to a new host that the previous daemon
    // started.
    await link?.changes.until(() => link.gone || link.running);
    if (!link?.running) await launchHost(sessions, spec, session.name);
  };
  if (!resuming.has(id)) resuming.set(id, relaunch().finally(() => resuming.delete(id)));
  await resuming.get(id);
  const ready = await whenReady(sessions, id, signal);
  return {
    ...ready,
    notices: [
      notice(ready.restored ? "resumed" : "resumedWithoutContext", id, agent),
      ...configNotices(resolved, ready),
      ...budgetNotices,
    ],
  };
}

/** Resumes a session. If it is running already, or another caller resumes it first, it still gets the mode asked for. */
export async function resume(
  sessions: Sessions,
  params: Params<DaemonApi, "resume">,
  call: Call,
): Promise<StartedSession> {
  const { permissionMode, actor } = params;
  const resumed = await restart(sessions, params, call);
  if (!permissionMode || permissionMode === resumed.permissionMode) return resumed;
  const change = { session: resumed.id, permissionMode, callId: randomHex(16), actor };
  const { previous, notices } = await setPermissionMode(sessions, change);
  return {
    ...(await sessions.find(resumed.id)).view.session,
    notices: [...resumed.notices, notice("modeChanged", resumed.id, previous, permissionMode), ...notices],
  };
}
