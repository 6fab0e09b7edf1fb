// Shows a session's changes: all of them, those of one turn, those since an earlier look, or those against another session.
import { join } from "node:path";
import { hasEnded, type Session } from "../../core/session/session.ts";
import { failure } from "../../i18n/failure.ts";
import { ifPresent } from "../../os/files.ts";
import type { SessionPaths } from "../../store/home.ts";
import { sessionTip } from "../branch/session_branch.ts";
import { readSteps } from "../checkpoints/history.ts";
import { withTempDir } from "../git/disk.ts";
import { withFolderLock } from "../git/folder_lock.ts";
import { withObjectStore } from "../git/object_store.ts";
import { commitAt, treeOf } from "../git/refs.ts";
import { hasRepository, mergeHeadsOf, repositoryOptions, sessionCheckoutOf } from "../git/repository.ts";
import type { Diff, GitOptions, Snapshot, Worktree } from "../types.ts";
import { baselineOf } from "./baseline.ts";
import { capture, unboundedTreeOf, uncapturedPaths } from "./capture.ts";
import { compareTrees } from "./compare.ts";
import { compareSnapshots, snapshotOf, storeSnapshot } from "./snapshot.ts";

type Missing = Exclude<Diff, { status: "ok" }>;

export interface StoredSession {
  paths: SessionPaths;
  session: Session;
}

/** Reads one of the snapshots that are kept by name. `seen` has the files as a person last looked at them. */
export function readSnapshot(paths: SessionPaths, name: "start" | "end" | "seen"): Snapshot | null {
  return JSON.parse(ifPresent(() => Deno.readTextFileSync(`${paths.snapshots}/${name}.json`)) ?? "null");
}

/**
 * Returns everything that the session changed. It reads the worktree's files while they exist, and the branch
 * afterwards. With `store`, the objects are kept there, and the result has a snapshot of the files.
 */
export async function diffOf(
  worktree: Worktree,
  options: GitOptions,
  store?: string,
): Promise<Diff & { snapshot?: Snapshot }> {
  const { gitDir, base } = worktree;
  if (!hasRepository(worktree)) return { status: "no-repository" };
  const live = await sessionCheckoutOf(worktree, options);
  const tip = live ? await commitAt(live.root, "HEAD", options) ?? base : await sessionTip(worktree, options);
  if (!tip) return { status: "no-branch" };
  return withTempDir(async (scratch) => {
    const storeOptions = withObjectStore(store ?? scratch, gitDir, options);
    const from = await baselineOf(
      worktree,
      { tree: live, tips: [tip, ...live ? mergeHeadsOf(live) : []] },
      storeOptions,
    );
    if (!live) {
      const inRepository = { ...storeOptions, variables: { ...storeOptions.variables, GIT_DIR: gitDir } };
      const tree = await treeOf(gitDir, tip, inRepository);
      const snapshot = store ? { repo: worktree.path, gitDir, store, tree, skippedList: null } : undefined;
      return { ...await compareTrees(gitDir, { from, to: tip, skipped: [] }, inRepository), tree, snapshot };
    }
    const request = { index: join(scratch, "index"), bounded: true, worktree };
    const captured = await capture(live, request, storeOptions);
    const [to, skipped] = [captured.tree, uncapturedPaths(captured)];
    return {
      ...await compareTrees(live.root, { from, to, skipped }, storeOptions),
      tree: await unboundedTreeOf(live, captured, request, storeOptions),
      snapshot: store ? storeSnapshot(live, store, { tree: to, skipped }) : undefined,
    };
  });
}

/** Returns a snapshot of a session's files as they are now, or as it left them. New objects are written to `store`. */
async function latestSnapshot(
  { paths, session }: StoredSession,
  store: string,
  options: GitOptions,
): Promise<Snapshot | Missing> {
  const { worktree } = session;
  if (!worktree) {
    // A comparison with the current checkout would attribute all later changes to a session that has ended.
    if (hasEnded(session)) return readSnapshot(paths, "end") ?? { status: "no-snapshot" };
    return await snapshotOf(session.dir, { store }, options) ?? { status: "no-snapshot" };
  }
  return await withFolderLock(paths.dir, async (): Promise<Snapshot | Missing> => {
    const { gitDir, path } = worktree;
    if (!hasRepository(worktree)) return { status: "no-repository" };
    if (await sessionCheckoutOf(worktree, options)) return (await snapshotOf(path, { store, worktree }, options))!;
    const tip = await sessionTip(worktree, options);
    if (!tip) return { status: "no-branch" };
    withObjectStore(store, gitDir, options);
    const tree = await treeOf(gitDir, tip, repositoryOptions(worktree, options));
    return { repo: path, gitDir, store, tree, skippedList: null };
  });
}

/** With `keeps`, the result has a snapshot of the files that lasts as long as the session's folder. */
export async function changesOf(
  stored: StoredSession,
  options: GitOptions,
  { keeps = false } = {},
): Promise<Diff & { snapshot?: Snapshot }> {
  const { paths, session: { worktree } } = stored;
  if (worktree) {
    return await withFolderLock(paths.dir, () => diffOf(worktree, options, keeps ? paths.snapshots : undefined));
  }
  const start = readSnapshot(paths, "start");
  return start ? await changesSince(stored, start, options, { keeps }) : { status: "no-snapshot" };
}

function changesSince(
  stored: StoredSession,
  start: Snapshot,
  options: GitOptions,
  { keeps = false } = {},
): Promise<Diff & { snapshot?: Snapshot }> {
  return withTempDir(async (scratch) => {
    const end = await latestSnapshot(stored, keeps ? stored.paths.snapshots : scratch, options);
    return "status" in end
      ? end
      : { ...await compareSnapshots(start, end, options), snapshot: keeps ? end : undefined };
  });
}

export function changesOfTurn(stored: StoredSession, turn: number, options: GitOptions): Promise<Diff> {
  const { turns = 0 } = stored.session;
  if (turn < 1 || turn > turns) throw failure("usage", "noSuchTurn", turn, turns);
  const step = readSteps(stored.paths.snapshots).find((step) => step.turn === turn);
  if (!step) throw failure("failed", "noCheckpoint", turn);
  return step.after ? compareSnapshots(step.before, step.after, options) : changesSince(stored, step.before, options);
}

/** Returns the changes that would turn the files of one session into those of another. */
export function changesBetweenSessions(
  first: StoredSession,
  second: StoredSession,
  options: GitOptions,
): Promise<Diff> {
  return withTempDir(async (scratch) => {
    const from = await latestSnapshot(first, join(scratch, "first"), options);
    const to = await latestSnapshot(second, join(scratch, "second"), options);
    if ("status" in from) return from;
    if ("status" in to) return to;
    if (from.gitDir !== to.gitDir) throw failure("usage", "otherRepository", first.session.id, second.session.id);
    return await compareSnapshots(from, to, options);
  });
}
