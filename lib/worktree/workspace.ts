// This folder creates, diffs, saves and merges the git worktrees in which sessions work. This file manages a session's
// working folder from start to end. A session either has its own worktree, or works in the user's checkout, of which
// snapshots are taken for `diff`.
import { join } from "node:path";
import { messageOf, settlesWithin } from "../core/async.ts";
import type { EventBody } from "../core/session/events.ts";
import { hasEnded, type Session } from "../core/session/session.ts";
import { ifPresent, removeIfPresent, replaceFile } from "../os/files.ts";
import { withSessionMark } from "../os/self.ts";
import type { SessionPaths } from "../store/home.ts";
import { baselineOf } from "./diff/baseline.ts";
import { capture, uncapturedPaths } from "./diff/capture.ts";
import { compareTrees } from "./diff/compare.ts";
import { diffSince, snapshotOf } from "./diff/snapshot.ts";
import { withTempDir } from "./git/disk.ts";
import { withFolderLock } from "./git/folder_lock.ts";
import { withObjectStore } from "./git/object_store.ts";
import { commitAt, tipOf } from "./git/refs.ts";
import { hasRepository, repositoryOptions, sessionCheckoutOf } from "./git/repository.ts";
import { markSubmodulesUnchanged } from "./git/scratch_index.ts";
import { homeOf, sessionsWorkingIn } from "./save/in_use.ts";
import { saveWorktree } from "./save/save.ts";
import type { Diff, GitOptions, Snapshot, Worktree } from "./types.ts";

/** The longest that a snapshot for `diff` may delay the start or the end of a session. */
const SNAPSHOT_TIMEOUT_MS = 5000;

type Moment = "start" | "end";

/**
 * Returns everything that the session changed. It reads the worktree's files while they exist, and the branch
 * afterwards.
 */
export async function diffOf(worktree: Worktree, options: GitOptions): Promise<Diff> {
  const { gitDir, base, branch } = worktree;
  if (!hasRepository(worktree)) return { status: "no-repository" };
  const tree = await sessionCheckoutOf(worktree, options);
  const tip = tree ? await commitAt(tree.root, "HEAD", options) ?? base : await tipOf(worktree, branch, options);
  if (!tip) return { status: "no-branch" };
  return withTempDir(async (scratch) => {
    const storeOptions = withObjectStore(scratch, gitDir, options);
    const from = await baselineOf(worktree, { tree, tip }, storeOptions);
    if (!tree) {
      const variables = { ...storeOptions.variables, ...repositoryOptions(worktree, options).variables };
      return compareTrees(gitDir, { from, to: tip, skipped: [] }, { ...storeOptions, variables });
    }
    const captured = await capture(tree, { index: join(scratch, "index"), bounded: true, worktree }, storeOptions);
    return compareTrees(tree.root, { from, to: captured.tree, skipped: uncapturedPaths(captured) }, storeOptions);
  });
}

function readSnapshot(paths: SessionPaths, moment: Moment): Snapshot | null {
  return JSON.parse(ifPresent(() => Deno.readTextFileSync(`${paths.snapshots}/${moment}.json`)) ?? "null");
}

/** Takes a snapshot and stores it. If that fails, it returns an event that gives the reason. */
async function takeSnapshot(
  paths: SessionPaths,
  dir: string,
  moment: Moment,
  options: GitOptions,
): Promise<EventBody[]> {
  try {
    const taking = snapshotOf(dir, { store: paths.snapshots }, options);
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
export async function takeStartSnapshot(paths: SessionPaths, dir: string, options: GitOptions): Promise<EventBody[]> {
  removeIfPresent(`${paths.snapshots}/end.json`);
  return readSnapshot(paths, "start") ? [] : await takeSnapshot(paths, dir, "start", options);
}

/**
 * Saves the worktree, or takes the end snapshot, after the session's last process has ended. If the save fails, the
 * returned events say so.
 */
export async function closeWorkspace(
  paths: SessionPaths,
  { id, worktree, dir, confined }: Session,
  { env }: GitOptions,
): Promise<EventBody[]> {
  // Git is marked as a process of the session. It outlives a host or daemon that is killed, and must not still be
  // removing a worktree that has been resumed.
  const options = { env: withSessionMark(id, env) };
  if (!worktree) {
    return ifPresent(() => Deno.statSync(paths.snapshots)) ? await takeSnapshot(paths, dir, "end", options) : [];
  }
  try {
    const home = await homeOf(paths);
    const saved = await saveWorktree(
      worktree,
      { keptDir: paths.ignored, users: () => sessionsWorkingIn(home, id) },
      options,
    );
    // The save has given the worktree a new index.
    if (confined && saved.status === "left-in-place" && await sessionCheckoutOf(worktree, options)) {
      await markSubmodulesUnchanged(worktree.path, options);
    }
    return [{ type: "worktree.saved", saved }];
  } catch (error) {
    const left = { reason: "git-refused" as const, paths: [], detail: messageOf(error) };
    const nothingDone = { commit: null, rescued: [], switchedTo: null, movedIgnored: [] };
    return [{ type: "worktree.saved", saved: { status: "left-in-place", left, ...nothingDone } }];
  }
}

export async function changesOf(paths: SessionPaths, session: Session, options: GitOptions): Promise<Diff> {
  const { worktree } = session;
  if (worktree) return await withFolderLock(paths.dir, () => diffOf(worktree, options));
  const [start, end] = [readSnapshot(paths, "start"), readSnapshot(paths, "end")];
  // An ended session needs its end snapshot. A comparison with the current checkout would attribute all later changes
  // to it.
  return start && (end || !hasEnded(session)) ? await diffSince(start, end, options) : { status: "no-snapshot" };
}
