// This folder manages the git worktrees in which sessions work. `create/` makes them and `save/` saves and removes them.
// `branch/` looks after a session's branch, `checkpoints/` records and undoes turns, `diff/` shows changes, `merge/`
// merges in both directions, and `git/` has what they share.
// This file takes a session's working folder from start to end. A session either has its own worktree, or works in the
// user's checkout, of which snapshots are taken for `diff`.
import { messageOf, settlesWithin } from "../core/async.ts";
import type { EventBody } from "../core/session/events.ts";
import type { Session } from "../core/session/session.ts";
import { ifPresent, removeIfPresent, replaceFile } from "../os/files.ts";
import { withSessionMark } from "../os/self.ts";
import type { SessionPaths } from "../store/home.ts";
import { followRename } from "./branch/session_branch.ts";
import { readSnapshot } from "./diff/session_diff.ts";
import { snapshotOf } from "./diff/snapshot.ts";
import { sessionCheckoutOf } from "./git/repository.ts";
import { markSubmodulesUnchanged } from "./git/scratch_index.ts";
import { homeOf, sessionsWorkingIn } from "./save/in_use.ts";
import { saveWorktree } from "./save/save.ts";
import type { GitOptions, Snapshot } from "./types.ts";

/** The longest that a snapshot for `diff` may delay the start or the end of a session. */
const SNAPSHOT_TIMEOUT_MS = 5000;

type TakeSnapshot = () => Promise<Snapshot | null>;

/** Takes a snapshot and stores it. If that fails, it returns an event that gives the reason. */
async function keepSnapshot(paths: SessionPaths, moment: "start" | "end", take: TakeSnapshot): Promise<EventBody[]> {
  try {
    const taking = take();
    if (!await settlesWithin(taking, SNAPSHOT_TIMEOUT_MS)) {
      throw new Error(`git took more than ${SNAPSHOT_TIMEOUT_MS} ms`);
    }
    const snapshot = await taking;
    if (snapshot) replaceFile(`${paths.snapshots}/${moment}.json`, JSON.stringify(snapshot));
    return [];
  } catch (error) {
    return [{
      type: "session.error",
      message: `No snapshot for diff at the ${moment}: ${messageOf(error)}`,
      fatal: false,
    }];
  }
}

/**
 * Takes a snapshot before an agent starts to work in the user's own checkout. A resumed session keeps its first
 * snapshot.
 */
export async function takeStartSnapshot(paths: SessionPaths, take: TakeSnapshot): Promise<EventBody[]> {
  removeIfPresent(`${paths.snapshots}/end.json`);
  return readSnapshot(paths, "start") ? [] : await keepSnapshot(paths, "start", take);
}

export interface ClosingOptions {
  /** A quicker way to take the end snapshot. */
  take?: TakeSnapshot;
  /** Returns whether the session has been resumed meanwhile, so that its worktree has to stay. */
  isResumed?(): boolean;
}

/**
 * Saves the worktree, or takes the end snapshot, after the session's last process has ended. If the save fails, the
 * returned events say so.
 */
export async function closeWorkspace(
  paths: SessionPaths,
  { id, worktree: recorded, dir, confined, title }: Session,
  { env }: GitOptions,
  { take, isResumed }: ClosingOptions = {},
): Promise<EventBody[]> {
  // Git is marked as a process of the session. It outlives a host or daemon that is killed, and must not still be
  // removing a worktree that has been resumed.
  const options = { env: withSessionMark(id, env) };
  if (!recorded) {
    if (!ifPresent(() => Deno.statSync(paths.snapshots))) return [];
    return await keepSnapshot(paths, "end", take ?? (() => snapshotOf(dir, { store: paths.snapshots }, options)));
  }
  try {
    const home = await homeOf(paths);
    // If git cannot be asked, the save fails too, and reports why.
    const worktree = await followRename(recorded, options).catch(() => recorded);
    const users = (): string[] => [...isResumed?.() ? [id] : [], ...sessionsWorkingIn(home, id)];
    const saved = await saveWorktree(worktree, { keptDir: paths.ignored, users, title }, options);
    // The save has given the worktree a new index.
    if (confined && saved.status === "left-in-place" && await sessionCheckoutOf(worktree, options)) {
      await markSubmodulesUnchanged(worktree.path, options);
    }
    const renamed = worktree === recorded ? [] : [{ type: "worktree.branch", branch: worktree.branch } as const];
    return [...renamed, { type: "worktree.saved", saved }];
  } catch (error) {
    const left = { reason: "git-refused" as const, paths: [], detail: messageOf(error) };
    const nothingDone = { commit: null, rescued: [], switchedTo: null, movedIgnored: [] };
    return [{ type: "worktree.saved", saved: { status: "left-in-place", left, ...nothingDone } }];
  }
}
