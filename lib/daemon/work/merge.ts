// The handlers that land a session's work, or throw it away.
import { hasEnded, type Session } from "../../core/session/session.ts";
import { type Failure, failure } from "../../i18n/failure.ts";
import { pathExists } from "../../os/files.ts";
import type { Params, Result } from "../../protocol/method.ts";
import type { DaemonApi } from "../../protocol/mod.ts";
import type { MergeResult } from "../../protocol/repo_changes.ts";
import { commitsMadeFor, commitsMadeIn } from "../../worktree/branch/own_commits.ts";
import { otherCheckoutOf, removeBranch } from "../../worktree/branch/session_branch.ts";
import { unmergedInGit } from "../../worktree/branch/unmerged.ts";
import { tipOf } from "../../worktree/git/refs.ts";
import { hasRepository } from "../../worktree/git/repository.ts";
import { sessionsWorkingIn } from "../../worktree/save/in_use.ts";
import type { Worktree } from "../../worktree/types.ts";
import { recordEvents } from "../hosts/record.ts";
import type { Sessions } from "../hosts/sessions.ts";
import { kill } from "../sessions/kill.ts";
import { findWork, requireWorktree } from "./find_work.ts";
import { checkSpecOf, operate, type OperationCall } from "./operate.ts";

type Refusal = Exclude<MergeResult, { status: "merged" | "nothing" }>;

function failureOf(id: string, { branch, path, repo, from }: Worktree, result: Refusal): Failure {
  switch (result.status) {
    case "incomplete":
      return result.commit
        ? failure("failed", "mergedInPart", branch, result.commit.slice(0, 10), result.missing, path)
        : failure("failed", "workNotOnBranch", branch, result.missing, path);
    case "secrets":
      return failure("failed", "secretsCommitted", result.files, branch);
    case "conflict":
      return failure("failed", "mergeConflict", result.files, id, result.into === from ? null : result.into);
    case "unresolved":
      return failure("failed", "conflictsUnresolved", result.files);
    case "foreign-commits":
      return failure("failed", "foreignCommits", result.into ?? "HEAD", result.count, result.commits, from ?? null);
    case "unexpected":
      return failure("failed", "changedSinceDiff", id);
    case "checkout-dirty":
      return failure("failed", "checkoutDirty", result.files);
    case "checkout-busy":
      return failure("failed", "gitBusy", repo, result.operation);
    case "session-busy":
      return failure("failed", "gitBusy", path, result.operation);
    case "no-checkout":
      return failure("failed", "repositoryGone", repo);
    case "no-branch":
      return failure("failed", "branchGone", branch);
    case "unrelated":
      return failure("failed", "unrelatedHistory", branch, repo);
  }
}

/** Ends the session. Returns it, with a worktree that has been saved and removed if that is possible. */
async function endAndSave(sessions: Sessions, id: string, call: OperationCall): Promise<Session> {
  const wasEnded = hasEnded((await sessions.find(id)).view.session);
  const session = await kill(await sessions.find(id), call.signal);
  if (!wasEnded || !pathExists(session.worktree!.path)) return session;
  await operate(sessions, session, { ...call, callId: `${call.callId}-save` }, "closeTree", null);
  return (await sessions.find(id)).view.session;
}

/** Ends a session whose work has been merged. Its branch stays if it has anything more, or was the user's own. */
async function finish(sessions: Sessions, id: string, call: OperationCall): Promise<void> {
  const { worktree, branch } = await endAndSave(sessions, id, call);
  const git = { env: call.env };
  if (!branch || worktree!.continues) return;
  const [unmerged] = await unmergedInGit(worktree!, git);
  if (unmerged || await otherCheckoutOf(worktree!, git)) throw failure("failed", "mergedButKept", id, branch);
  await removeBranch(worktree!, git);
  await recordEvents(sessions, id, [{ type: "worktree.branch", branch: null }], call.signal);
}

export async function merge(
  sessions: Sessions,
  params: Params<DaemonApi, "merge">,
  signal: AbortSignal,
): Promise<Result<DaemonApi, "merge">> {
  const { squash = false, message, expect, now = false, skipCheck, done = false } = params;
  const call = { ...params, signal };
  const session = await findWork(sessions, params.session, call);
  const { id: sessionId, saved } = session;
  const worktree = requireWorktree(session);
  const check = skipCheck ? null : checkSpecOf(sessions.home, session);
  const result = await operate(sessions, session, call, "merge", { squash, message, expect, now, check });
  if (result.status === "conflict") {
    await recordEvents(sessions, sessionId, [{ type: "work.conflicted", files: result.files }], signal);
  }
  if (result.status !== "merged" && result.status !== "nothing") throw failureOf(sessionId, worktree, result);
  if (done) await finish(sessions, sessionId, call);
  const unfiltered = saved?.unfiltered?.map((path) => `${sessions.home.session(sessionId).ignored}/${path}`);
  const leftOut = new Set([...result.leftOut, ...saved?.withheld ?? [], ...unfiltered ?? []]);
  return { sessionId, branch: worktree.branch, ...result, leftOut: [...leftOut], done };
}

/** Throws if removing the branch would take something with it that is not the session's. */
async function requireRemovable(
  { home }: Sessions,
  { id, branch, state }: Session,
  worktree: Worktree,
  env: Record<string, string>,
): Promise<void> {
  const users = sessionsWorkingIn(home, id);
  if (users.length) throw failure("failed", "treeInUse", id, users.join(", "));
  if (!branch || !hasRepository(worktree)) return;
  const other = await otherCheckoutOf(worktree, { env });
  if (other) throw failure("failed", "branchInUse", branch, other);
  if (!worktree.continues || !hasEnded({ state })) return;
  const own = [worktree.start, ...commitsMadeFor(worktree), ...await commitsMadeIn(worktree, null, { env })];
  const tip = await tipOf(worktree, branch, { env });
  if (tip && !own.includes(tip)) throw failure("failed", "branchMovedOn", branch);
}

export async function discard(
  sessions: Sessions,
  params: Params<DaemonApi, "discard">,
  signal: AbortSignal,
): Promise<Session> {
  const { env, actor } = params;
  const call = { ...params, signal };
  const found = await findWork(sessions, params.session, call);
  if (found.discarded) return found;
  if (!found.worktree) throw failure("usage", "nothingToDiscard", found.id);
  await requireRemovable(sessions, found, found.worktree, env);
  const { id, worktree, saved } = await endAndSave(sessions, found.id, call);
  if (hasRepository(worktree!)) {
    if (saved?.status === "left-in-place") throw failure("failed", "notDiscarded", id, worktree!.path);
    await removeBranch(worktree!, { env });
  }
  await recordEvents(
    sessions,
    id,
    [{ type: "worktree.branch", branch: null }, { type: "work.discarded", ...actor }],
    signal,
  );
  return (await sessions.find(id)).view.session;
}
