// Puts a session's files back as they were at a checkpoint. The index and the branches stay as they are.
import { dirname, join } from "node:path";
import { failure } from "../../i18n/failure.ts";
import { askGit, git, runGit, type RunOptions } from "../../os/git.ts";
import type { Undone } from "../../protocol/repo_changes.ts";
import { baselineOf } from "../diff/baseline.ts";
import { capture, tryAddFiles, uncapturedPaths, withinLimits } from "../diff/capture.ts";
import { skippedIn, storeSnapshot } from "../diff/snapshot.ts";
import { lstatOrNull, withAncestors, withTempDir } from "../git/disk.ts";
import type { Completion } from "../git/file_update.ts";
import { decodeName, joinRaw, parseNameStatus, records, splitRaw } from "../git/names.ts";
import { withObjectStore } from "../git/object_store.ts";
import { commitAt, makeCommit } from "../git/refs.ts";
import { type Checkout, mergeHeadsOf } from "../git/repository.ts";
import { withIndexFile } from "../git/scratch_index.ts";
import { switchFiles } from "../git/switch_files.ts";
import { mergeInTempDir } from "../merge/trial_merge.ts";
import type { GitOptions, Snapshot, Worktree } from "../types.ts";
import { checkpointsFile, readSteps, type Step } from "./history.ts";

export interface UndoRequest {
  store: string;
  /** Absent if the session works in the user's own checkout. */
  worktree?: Worktree;
  to: number | undefined;
  /** The number of the session's last turn. */
  lastTurn: number;
  /** Returns what must be recorded along with the change. */
  completionFor(undone: Undone): Completion;
}

/** A path's entries in two trees, each as a mode and an id. A mode of zeros means that the tree lacks the path. */
type Differences = Map<string, { from: string; to: string }>;

const isAbsent = (entry: string): boolean => entry.startsWith("000000");

async function differences(root: string, from: string, to: string, options: RunOptions): Promise<Differences> {
  const args = ["diff-tree", "-r", "-z", "--raw", "--no-renames", "--ignore-submodules=all", from, to];
  return new Map(
    parseNameStatus(await records(root, args, options)).map(({ status, path }) => {
      const [fromMode, toMode, fromId, toId] = status.slice(1).split(" ");
      return [path, { from: `${fromMode} ${fromId}`, to: `${toMode} ${toId}` }];
    }),
  );
}

/** Returns the steps to take back. Without a turn, that is the last step, which may be an undo. */
function stepsToUndo({ store, to, lastTurn }: UndoRequest): Step[] {
  const steps = readSteps(store);
  const endsInUndo = steps.at(-1)?.turn === null && (steps.findLast(({ turn }) => turn)?.turn ?? 0) === lastTurn;
  const turn = to ?? lastTurn;
  const first = to === undefined && endsInUndo ? steps.length - 1 : steps.findIndex((step) => step.turn === turn);
  if (first >= 0) return steps.slice(first);
  throw turn < 1 || turn > lastTurn
    ? failure("usage", "noSuchTurn", turn, lastTurn)
    : failure("failed", "noCheckpoint", turn);
}

/** In a worktree every file goes back, but what the session has taken from the user's branch since then stays. */
async function editsInWorktree(
  worktree: Worktree,
  { tree, target, now }: { tree: Checkout; target: Snapshot; now: Snapshot },
  options: RunOptions,
): Promise<Differences> {
  const [then, current] = [
    await baselineOf(worktree, { tree, tips: target.tips! }, options),
    await baselineOf(worktree, { tree, tips: now.tips! }, options),
  ];
  if (then === current) return await differences(tree.root, now.tree, target.tree, options);
  const ours = await makeCommit(tree.root, { tree: target.tree, parents: [], message: "Undo" }, options);
  const merged = await mergeInTempDir(tree.gitDir, { bases: [then], ours, theirs: current }, options);
  if (merged.status === "conflict") throw failure("failed", "undoAcrossSync", merged.files);
  return await differences(tree.root, now.tree, merged.tree, options);
}

/** In the user's checkout only the files that the steps changed go back, and only if nothing else has changed them. */
async function editsInPlace(root: string, steps: Step[], now: Snapshot, options: RunOptions): Promise<Differences> {
  const [touched, changedSince] = [new Set<string>(), new Set<string>()];
  const edits: Differences = new Map();
  for (const [at, { before, after = now }] of steps.entries()) {
    for (const [path, { from, to }] of await differences(root, before.tree, after.tree, options)) {
      edits.set(path, { from: to, to: edits.get(path)?.to ?? from });
      touched.add(path);
    }
    const between = await differences(root, after.tree, (steps[at + 1]?.before ?? now).tree, options);
    for (const path of between.keys()) if (touched.has(path)) changedSince.add(path);
  }
  if (changedSince.size) throw failure("failed", "changedSinceTurn", [...changedSince].map(decodeName));
  return new Map([...edits].filter(([, { from, to }]) => from !== to));
}

/** Returns those of the paths that the ignore files of a tree cover. A checkpoint cannot say whether they existed. */
function ignoredIn(checkout: Checkout, tree: string, paths: string[], options: RunOptions): Promise<string[]> {
  return withTempDir(async (dir) => {
    const names = await records(checkout.root, ["ls-tree", "-r", "-z", "--name-only", tree], options);
    for (const name of names.filter((name) => /(^|\/)\.gitignore$/.test(name)).map(decodeName)) {
      Deno.mkdirSync(dirname(join(dir, name)), { recursive: true });
      const { stdout } = await runGit(checkout.root, ["cat-file", "blob", `${tree}:${name}`], options);
      Deno.writeFileSync(join(dir, name), stdout);
    }
    const variables = { GIT_DIR: checkout.privateGitDir, GIT_WORK_TREE: dir };
    const input = joinRaw(paths.map((path) => `./${path}`));
    const args = ["check-ignore", "--no-index", "-z", "--stdin"];
    const result = await askGit(dir, args, { ...options, variables, input });
    return splitRaw(result.stdout).map((name) => name.slice(2));
  });
}

export function undo(checkout: Checkout, request: UndoRequest, gitOptions: GitOptions): Promise<Undone> {
  const [{ root, gitDir }, { store, worktree }] = [checkout, request];
  const steps = stepsToUndo(request);
  const { turn, before: target } = steps[0]!;
  const options = withObjectStore(store, gitDir, gitOptions);
  return withTempDir(async (dir) => {
    const index = join(dir, "index");
    const scratch = withIndexFile(index, options);
    const captured = await capture(checkout, { index, bounded: true, worktree }, options);
    const tips = [await commitAt(root, "HEAD", options) ?? [], mergeHeadsOf(checkout)].flat();
    const now = storeSnapshot(checkout, store, { tree: captured.tree, skipped: uncapturedPaths(captured), tips });
    const edits = await (worktree
      ? editsInWorktree(worktree, { tree: checkout, target, now }, options)
      : editsInPlace(root, steps, now, options));

    const unknown = new Set([
      target,
      ...worktree ? [] : steps.map(({ before }) =>
        before
      ),
      now,
    ].flatMap(skippedIn));
    if (edits.keys().some((path) => path.endsWith(".gitignore"))) {
      const removed = [...edits].filter(([, { to }]) => isAbsent(to)).map(([path]) => path);
      for (const path of await ignoredIn(checkout, target.tree, removed, options)) edits.delete(path);
    }
    for (const path of edits.keys()) if (withAncestors(path).some((part) => unknown.has(part))) edits.delete(path);
    const skipped = [...unknown].map(decodeName);
    if (!edits.size) return { turn, files: [], skipped, tree: now.tree };

    // A file that has become ignored is recorded before it is replaced, so that this undo can be undone.
    const hidden = [...edits].filter(([path, { from }]) =>
      isAbsent(from) && lstatOrNull(join(root, decodeName(path)))?.isFile
    );
    await tryAddFiles(root, withinLimits(root, hidden.map(([path]) => path)), scratch);
    const from = hidden.length ? await git(root, ["write-tree"], scratch) : now.tree;
    const edited = withIndexFile(join(dir, "edited"), options);
    Deno.copyFileSync(index, join(dir, "edited"));
    const input = joinRaw([...edits].map(([path, { to }]) => `${to}\t${path}`));
    await git(root, ["update-index", "-z", "--replace", "--index-info"], { ...edited, input });
    const to = await git(root, ["write-tree"], edited);

    const undone = { turn, files: [...edits.keys()].map(decodeName), skipped, tree: to };
    const step: Step = { turn: null, before: { ...now, tree: from }, after: { ...now, tree: to } };
    const { appends = [], ...rest } = request.completionFor(undone);
    const line = JSON.stringify({ ...step, at: new Date().toISOString() });
    const completion: Completion = { ...rest, appends: [[checkpointsFile(store), line], ...appends] };
    const inTheWay = await switchFiles(checkout, { from, to, index, completion }, options);
    if (inTheWay.length) throw failure("failed", "filesInTheWay", inTheWay);
    return undone;
  });
}
