// The handlers that show sessions' changes.
import type { Session } from "../../core/session/session.ts";
import type { ChangeCounts } from "../../core/session/work.ts";
import { failure } from "../../i18n/failure.ts";
import { replaceFile } from "../../os/files.ts";
import type { Params, Result } from "../../protocol/method.ts";
import type { DaemonApi } from "../../protocol/mod.ts";
import type { Compared, FileChange } from "../../protocol/repo_changes.ts";
import {
  changesBetweenSessions,
  changesOf,
  changesOfTurn,
  readSnapshot,
  type StoredSession,
} from "../../worktree/diff/session_diff.ts";
import { compareSnapshots } from "../../worktree/diff/snapshot.ts";
import type { Diff } from "../../worktree/types.ts";
import { recordEvents } from "../hosts/record.ts";
import type { Sessions } from "../hosts/sessions.ts";
import { type CallerPlace, findWork, withCurrentBranch } from "./find_work.ts";

/** Returns the changes, or throws why there are none to show. */
export function requireChanges<T extends Diff>(
  { id, dir, project, worktree }: Session,
  changes: T,
): T & { status: "ok" } {
  if (changes.status === "no-snapshot") throw failure("failed", "nothingToCompare", id, dir);
  if (changes.status === "no-branch") throw failure("failed", "branchGone", worktree?.branch ?? "");
  if (changes.status !== "ok") throw failure("failed", "repositoryGone", project);
  return changes as T & { status: "ok" };
}

export async function findStored(sessions: Sessions, selector: string, place: CallerPlace): Promise<StoredSession> {
  const { session } = (await withCurrentBranch(sessions, await sessions.find(selector), place)).view;
  return { session, paths: sessions.home.session(session.id) };
}

/** Records the size of a session's diff, after its files were changed from outside its host. */
export async function recount(sessions: Sessions, selector: string, { env, signal }: CallerPlace): Promise<void> {
  const { session } = (await sessions.find(selector)).view;
  if (session.changes || !session.tree) return;
  const diff = await changesOf({ session, paths: sessions.home.session(session.id) }, { env });
  if (diff.status !== "ok") return;
  const event = { type: "work.changed", tree: session.tree, changes: countsOf(diff.files) } as const;
  if ((await sessions.find(session.id)).view.session.tree === event.tree) {
    await recordEvents(sessions, session.id, [event], signal);
  }
}

function countsOf(files: FileChange[]): ChangeCounts {
  const total = (kind: "added" | "removed"): number => files.reduce((sum, file) => sum + (file[kind] ?? 0), 0);
  return { files: files.length, added: total("added"), removed: total("removed") };
}

export async function diff(
  sessions: Sessions,
  { env, turn, other, look, ...params }: Params<DaemonApi, "diff">,
  signal: AbortSignal,
): Promise<Result<DaemonApi, "diff">> {
  if (turn !== undefined && other !== undefined) throw failure("usage", "onlyOneOf", "--turn, <other>");
  const [place, git] = [{ env, signal }, { env }];
  if (turn !== undefined) await findWork(sessions, params.session, place);
  const stored = await findStored(sessions, params.session, place);
  const { session, paths } = stored;
  const found: Awaited<ReturnType<typeof changesOf>> =
    await (turn !== undefined
      ? changesOfTurn(stored, turn, git)
      : other !== undefined
      ? changesBetweenSessions(stored, await findStored(sessions, other, place), git)
      : changesOf(stored, git, { keeps: look }));
  const { status: _, snapshot, ...changes } = requireChanges(session, found);
  const result = { sessionId: session.id, branch: session.branch, ...changes };
  if (!snapshot) return result;
  const seen = readSnapshot(paths, "seen");
  const since = seen && await compareSnapshots(seen, snapshot, git);
  replaceFile(`${paths.snapshots}/seen.json`, JSON.stringify(snapshot));
  return since?.status === "ok" ? { ...result, sinceLastLook: since } : result;
}

export function compare(
  sessions: Sessions,
  { sessions: selectors, env }: Params<DaemonApi, "compare">,
  signal: AbortSignal,
): Promise<Compared[]> {
  return Promise.all(selectors.map(async (selector): Promise<Compared> => {
    const session = await findWork(sessions, selector, { env, signal });
    const { id, name, agent, model, state, usage, check, workedMs = 0 } = session;
    const { files, tree, skipped } = requireChanges(
      session,
      await changesOf({ session, paths: sessions.home.session(id) }, { env }),
    );
    // A person may have moved the branch of a session that has ended.
    const hasMoved = Boolean(check?.tree) && check!.tree !== tree && !skipped.length;
    return {
      ...{ id, name, agent, model, state, ...countsOf(files), tree },
      ...{ check: check ? { ...check, stale: check.stale || hasMoved } : null, workedMs, usage },
    };
  }));
}
