// The handlers that check, undo, sync, comment on and publish a session's work, and that give a person its folder.
import { resolveConfig } from "../../config/resolve.ts";
import { hasEnded } from "../../core/session/session.ts";
import { failure } from "../../i18n/failure.ts";
import { commentsMessage, conflictMessage } from "../../landing/agent_notes.ts";
import { pathExists } from "../../os/files.ts";
import type { Call, Params, Result } from "../../protocol/method.ts";
import type { DaemonApi } from "../../protocol/mod.ts";
import { resolveAgent } from "../agents/configured_agent.ts";
import { changeSession } from "../hosts/forward.ts";
import type { Sessions } from "../hosts/sessions.ts";
import { resume } from "../sessions/resume.ts";
import { say } from "../sessions/say.ts";
import { findWork, requireWorktree } from "./find_work.ts";
import { recount } from "./changes.ts";
import { checkSpecOf, operate } from "./operate.ts";

/** How many calls of `useTree` are open for each session. */
const treeUsers = new Map<string, number>();

export async function path(sessions: Sessions, params: Params<DaemonApi, "path">): Promise<Result<DaemonApi, "path">> {
  const { id, dir, worktree } = (await sessions.find(params.session)).view.session;
  if (!pathExists(dir)) throw worktree ? failure("failed", "treeRemoved", id) : failure("usage", "noSuchDir", dir);
  return { sessionId: id, path: dir };
}

export async function useTree(
  sessions: Sessions,
  params: Params<DaemonApi, "useTree">,
  { signal, send, receive }: Call<DaemonApi["useTree"]["item"], "done">,
): Promise<null> {
  const { session } = (await sessions.find(params.session)).view;
  const { id, worktree } = session;
  // A worktree that a save had to leave in place stays, too.
  const reopens = worktree !== null && hasEnded(session) && session.saved?.status !== "left-in-place";
  treeUsers.set(id, (treeUsers.get(id) ?? 0) + 1);
  try {
    if (reopens) await operate(sessions, session, { ...params, signal }, "openTree", null);
    await send(await path(sessions, { session: id }));
    await receive();
    return null;
  } finally {
    const others = treeUsers.get(id)! - 1;
    if (others) treeUsers.set(id, others);
    else treeUsers.delete(id);
    // A daemon that stops closes its calls, and the next one gets this call again.
    if (reopens && !others && !sessions.isStopping) {
      await operate(sessions, session, { ...params, signal: new AbortController().signal }, "closeTree", null);
    }
  }
}

export async function check(
  sessions: Sessions,
  params: Params<DaemonApi, "check">,
  signal: AbortSignal,
): Promise<Result<DaemonApi, "check">> {
  const call = { ...params, signal };
  const session = await findWork(sessions, params.session, call);
  const spec = checkSpecOf(sessions.home, session);
  if (!spec) {
    const ignored = resolveConfig(sessions.home, session.project).project;
    const isUntrusted = ignored?.ignored.some(({ path }) => path[0] === "check");
    throw isUntrusted ? failure("config", "checkUntrusted", ignored!.file) : failure("config", "noCheck");
  }
  const result = hasEnded(session)
    ? await operate(sessions, session, call, "check", spec)
    : await changeSession(await sessions.find(session.id), (host) => host.call("check", spec, signal));
  return { sessionId: session.id, ...result };
}

export async function undo(
  sessions: Sessions,
  params: Params<DaemonApi, "undo">,
  signal: AbortSignal,
): Promise<Result<DaemonApi, "undo">> {
  const call = { ...params, signal };
  const session = await findWork(sessions, params.session, call);
  const undone = await operate(sessions, session, call, "undo", { to: params.to });
  await recount(sessions, session.id, call);
  return { sessionId: session.id, ...undone };
}

export async function sync(
  sessions: Sessions,
  params: Params<DaemonApi, "sync">,
  daemonCall: Call,
): Promise<Result<DaemonApi, "sync">> {
  const call = { ...params, signal: daemonCall.signal };
  const session = await findWork(sessions, params.session, call);
  requireWorktree(session);
  const { id, agent, project } = session;
  const { launch } = (await sessions.find(id)).view;
  // A plain program would execute the message, so its conflicts are left to a person.
  const hasAgent = !resolveAgent(resolveConfig(sessions.home, project).config, agent, launch).adapter.runsItsArguments;
  const needsAgent = hasAgent && hasEnded(session);
  const synced = await operate(sessions, session, call, "sync", { branch: params.branch, needsAgent });
  await recount(sessions, id, call);
  const result = { sessionId: id, ...synced, turnId: null, notices: [] };
  if (synced.status !== "conflicts" || !hasAgent) return result;
  if (needsAgent) {
    const { notices } = await resume(sessions, { ...params, session: id }, daemonCall);
    return { ...await sync(sessions, { ...params, session: id }, daemonCall), notices };
  }
  const { turnId } = await say(sessions, { ...params, session: id, text: conflictMessage(synced) }, daemonCall, {
    answersNothing: true,
  });
  return { ...result, turnId };
}

export function comment(
  sessions: Sessions,
  params: Params<DaemonApi, "comment">,
  call: Call,
): Promise<Result<DaemonApi, "comment">> {
  return say(sessions, { ...params, text: commentsMessage(params.comments) }, call, { answersNothing: true });
}

export async function pr(
  sessions: Sessions,
  params: Params<DaemonApi, "pr">,
  signal: AbortSignal,
): Promise<Result<DaemonApi, "pr">> {
  const { draft = false, title } = params;
  const call = { ...params, signal };
  const session = await findWork(sessions, params.session, call);
  requireWorktree(session);
  return { sessionId: session.id, ...await operate(sessions, session, call, "publish", { draft, title }) };
}
