// The operations that change files: merge, undo and sync.
import type { WorkEvent } from "../core/session/work.ts";
import type { MergeAuditRecord } from "../protocol/approvals.ts";
import type { Merged, MergeResult, Synced, Undone } from "../protocol/repo_changes.ts";
import { appendAudit } from "../store/audit.ts";
import { undo as undoFiles } from "../worktree/checkpoints/undo.ts";
import { type Completion, finishInterruptedUpdate } from "../worktree/git/file_update.ts";
import { updateRefs } from "../worktree/git/refs.ts";
import {
  checkoutAt,
  hasRepository,
  originalCheckoutOf,
  repositoryOptions,
  sessionCheckoutOf,
} from "../worktree/git/repository.ts";
import { landingRefs } from "../worktree/merge/landings.ts";
import { mergeInto } from "../worktree/merge/merge.ts";
import { syncWorktree, targetOf } from "../worktree/merge/sync.ts";
import { syncNote, undoNote } from "./agent_notes.ts";
import type { Landing } from "./context.ts";
import { closeTree, withCheckout } from "./ended_tree.ts";
import { readReceipt } from "./receipt.ts";
import type { Operations } from "./spec.ts";

export async function recover(landing: Landing, _: null, { closesTree = true } = {}): Promise<null> {
  const { session: { worktree, dir, saved }, git } = landing;
  if (worktree && !hasRepository(worktree)) return null;
  const checkouts = worktree
    ? [await originalCheckoutOf(worktree, git), await sessionCheckoutOf(worktree, git)]
    : [await checkoutAt(dir, git)];
  for (const checkout of checkouts) if (checkout) await finishInterruptedUpdate(checkout, git);
  return closesTree && saved?.status !== "left-in-place" ? await closeTree(landing) : null;
}

export async function merge(
  landing: Landing,
  { now, check, ...request }: Operations["merge"]["params"],
): Promise<MergeResult> {
  const { home, session, signal, spec: { actor, callId } } = landing;
  const { id: sessionId, agent, title, conflicts } = session;
  const completionFor = (merged: Merged): Completion => {
    const { commit, into, tree, squash } = merged;
    const record = { commit, into, tree, squash, ...actor };
    const line: MergeAuditRecord = { ts: new Date().toISOString(), agent, sessionId, decision: "merge", ...record };
    const appends: Completion["appends"] = [[home.audit, JSON.stringify(line)]];
    return { ...landing.completion(merged, [{ type: "work.merged", ...record }]), appends };
  };
  const result = await mergeInto(session.worktree!, landing.git, {
    ...{ ...request, title, conflicts, signal, completionFor },
    assertIdle: () => now || landing.assertIdle("merge"),
    check: check
      ? async (merged) => (await import("./check/check_commit.ts")).checkMergedResult(landing, check, merged)
      : undefined,
  });
  // Only after the merge is it known whether some of the work stayed behind.
  return readReceipt(landing.paths)?.callId === callId ? landing.record(result) : result;
}

/** Records a merge or a pull request that another machine has made. */
export async function record(landing: Landing, { merged, published }: Operations["record"]["params"]): Promise<null> {
  const { home, git, spec: { actor }, session: { id: sessionId, agent, worktree } } = landing;
  const events: WorkEvent[] = published ? [{ type: "work.published", ...published, ...actor }] : [];
  if (merged) {
    const { theirs, ...made } = merged;
    const refs = await landingRefs(worktree!, { theirs, squash: made.squash ? made.commit : null }, git);
    await updateRefs(worktree!.gitDir, refs, "merge", repositoryOptions(worktree!, git));
    appendAudit(home.audit, { ts: new Date().toISOString(), agent, sessionId, decision: "merge", ...made, ...actor });
    events.push({ type: "work.merged", ...made, ...actor });
  }
  return landing.record(null, ...events);
}

export function undo(landing: Landing, { to }: Operations["undo"]["params"]): Promise<Undone> {
  return withCheckout(landing, { command: "undo" }, (checkout, worktree) => {
    const { turns: lastTurn = 0 } = landing.view.session;
    const completionFor = (undone: Undone): Completion => {
      const { turn, files, tree } = undone;
      const event: WorkEvent = {
        type: "work.undone",
        turn,
        files,
        note: undoNote(undone, lastTurn),
        ...landing.spec.actor,
      };
      return landing.completion(undone, [event, { type: "work.changed", tree }]);
    };
    return undoFiles(checkout, { store: landing.paths.snapshots, worktree, to, lastTurn, completionFor }, landing.git);
  });
}

export async function sync(
  landing: Landing,
  { branch: named, needsAgent }: Operations["sync"]["params"],
): Promise<Synced> {
  const { session: { title, conflicts = [], confined = false }, git } = landing;
  const target = await targetOf(landing.session.worktree!, named, git);
  const completionFor = (synced: Synced): Completion => {
    const { branch, commit, conflicts, tree } = synced;
    const note = conflicts.length ? undefined : syncNote(synced);
    const event: WorkEvent = { type: "work.synced", branch, commit, conflicts, note, ...landing.spec.actor };
    return landing.completion(synced, [event, { type: "work.changed", tree }]);
  };
  return await withCheckout<Synced>(
    landing,
    { command: "sync", keepsTree: ({ status }) => status === "conflicts" && !needsAgent },
    (tree, worktree) =>
      syncWorktree(
        worktree!,
        { tree, title, conflicts, confined, target, completionFor, onlyIfClean: needsAgent },
        git,
      ),
  );
}
