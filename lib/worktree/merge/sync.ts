// Changes a session's own branch and worktree: commits its work, and merges one of the user's branches into it.
import { join } from "node:path";
import { failure } from "../../i18n/failure.ts";
import { removeIfPresent } from "../../os/files.ts";
import { git, type RunOptions } from "../../os/git.ts";
import type { Synced } from "../../protocol/repo_changes.ts";
import { capture } from "../diff/capture.ts";
import { lstatOrNull } from "../git/disk.ts";
import type { Completion } from "../git/file_update.ts";
import { decodeName, joinRaw } from "../git/names.ts";
import { commitAt, currentBranch, isAncestor, makeCommit, treeOf } from "../git/refs.ts";
import { type Checkout, originalCheckoutOf, repositoryOptions } from "../git/repository.ts";
import { indexEntries, markSubmodulesUnchanged } from "../git/scratch_index.ts";
import { switchFiles } from "../git/switch_files.ts";
import { commitOnto } from "../save/leftovers.ts";
import type { GitOptions, Worktree } from "../types.ts";
import { commitToMerge, squashesIn } from "./landings.ts";
import { unfinishedOperationIn, withConflictMarkers } from "./present_work.ts";
import { mergeBases, mergeFiles, unmergedPaths } from "./trial_merge.ts";

const MERGE_FILES = ["MERGE_HEAD", "MERGE_MSG", "MERGE_MODE"];

export interface BranchChange {
  tree: Checkout;
  title: string | undefined;
  /** The files in which an earlier sync has left conflicts. */
  conflicts: string[];
  confined: boolean;
}

export interface SyncRequest extends BranchChange {
  target: { branch: string; commit: string };
  /** Changes nothing if there are conflicts. */
  onlyIfClean?: boolean;
  /** Returns what must be recorded along with the change. */
  completionFor(synced: Synced): Completion;
}

/** A worktree's files, as a commit that its branch does not have yet. `index` belongs to that commit. */
interface Committed {
  commit: string;
  tree: string;
  index: string;
}

/** What the worktree is to become. With `merging`, it is left in the middle of a merge. */
interface Outcome {
  head: string;
  tree: string;
  merging?: { commit: string; message: string; unmerged: string[] };
  records: Completion;
}

async function commitFiles(worktree: Worktree, change: BranchChange, options: GitOptions): Promise<Committed> {
  const { tree, title, conflicts } = change;
  const isLocked = lstatOrNull(join(tree.privateGitDir, "index.lock"));
  const operation = isLocked ? "lock" : await unfinishedOperationIn(tree, options, conflicts);
  if (operation) throw failure("failed", "worktreeBusy", tree.root, operation);
  if (await currentBranch(tree.root, options) !== worktree.branch) {
    throw failure("failed", "offItsBranch", worktree.branch);
  }
  const index = join(tree.privateGitDir, "codemonkey-next-index");
  for (const stale of [index, `${index}.lock`]) removeIfPresent(stale);
  const captured = await capture(tree, { index, worktree }, options);
  const unresolved = await withConflictMarkers(worktree, { tree: captured.tree, files: conflicts }, options);
  if (unresolved.length) throw failure("failed", "conflictsUnresolved", unresolved);
  const head = (await commitAt(tree.root, "HEAD", options))!;
  return { commit: await commitOnto(worktree, { head, tree, captured, title }, options), tree: captured.tree, index };
}

/** Gives the conflicting files the index entries that `git merge` would, so that git shows them to the agent. */
async function markUnmerged(root: string, unmerged: string[], options: RunOptions): Promise<void> {
  const paths = new Set(unmergedPaths(unmerged));
  const removals = (await indexEntries(root, options)).filter(({ path }) => paths.has(path))
    .map(({ id, path }) => `0 ${id}\t${path}`);
  await git(root, ["update-index", "-z", "--index-info"], { ...options, input: joinRaw([...removals, ...unmerged]) });
}

async function apply(
  worktree: Worktree,
  { tree: checkout, confined }: BranchChange,
  { from, to: { head, tree, merging, records } }: { from: Committed; to: Outcome },
  options: GitOptions,
): Promise<void> {
  const { root, privateGitDir } = checkout;
  const state = merging ? { MERGE_HEAD: `${merging.commit}\n`, MERGE_MSG: `${merging.message}\n` } : {};
  const completion: Completion = {
    ...records,
    refs: [`update refs/heads/${worktree.branch} ${head}`],
    renames: [[from.index, join(privateGitDir, "index")]],
    removals: MERGE_FILES.map((name) => join(privateGitDir, name)),
    writes: [
      ...Object.entries(state).map(([name, text]): [string, string] => [join(privateGitDir, name), text]),
      ...records.writes ?? [],
    ],
  };
  const prepareIndex = async (scratch: RunOptions): Promise<void> => {
    if (merging) await markUnmerged(root, merging.unmerged, scratch);
    if (confined) await markSubmodulesUnchanged(root, scratch);
  };
  const update = { from: from.tree, to: tree, index: from.index, prepareIndex, completion };
  const inTheWay = await switchFiles(checkout, update, options);
  if (inTheWay.length) throw failure("failed", "filesInTheWay", inTheWay);
}

/** Commits a worktree's files to its branch, if `approve` accepts the commit. Returns the branch's tip. */
export async function commitToBranch(
  worktree: Worktree,
  change: BranchChange & { approve(commit: string): Promise<void> },
  options: GitOptions,
): Promise<string> {
  const from = await commitFiles(worktree, change, options);
  await change.approve(from.commit);
  await apply(worktree, change, { from, to: { head: from.commit, tree: from.tree, records: {} } }, options);
  return from.commit;
}

/** Returns the branch that the session's work is meant for: the one that it started from, else the one checked out. */
export async function targetOf(
  worktree: Worktree,
  named: string | undefined,
  gitOptions: GitOptions,
): Promise<{ branch: string; commit: string }> {
  const { gitDir, repo, from, fromRemote } = worktree;
  const options = repositoryOptions(worktree, gitOptions);
  const ref = named ?? (from && `refs/${fromRemote ? "remotes" : "heads"}/${from}`);
  const commit = ref && !ref.startsWith("-") && await commitAt(gitDir, ref, options);
  if (commit) return { branch: named ?? from!, commit };
  if (named !== undefined) throw failure("usage", "noSuchRef", named);
  const head = await originalCheckoutOf(worktree, gitOptions) && await commitAt(repo, "HEAD", gitOptions);
  if (!head) throw failure("failed", "repositoryGone", repo);
  return { branch: await currentBranch(repo, gitOptions) ?? "HEAD", commit: head };
}

/** Merges the target into the worktree. Conflicts are left in the files and in the index, as `git merge` leaves them. */
export async function syncWorktree(
  worktree: Worktree,
  change: SyncRequest,
  gitOptions: GitOptions,
): Promise<Synced> {
  const [{ gitDir }, { target, title }] = [worktree, change];
  const options = repositoryOptions(worktree, gitOptions);
  const from = await commitFiles(worktree, change, gitOptions);
  if (await isAncestor(gitDir, target.commit, from.commit, options)) {
    return { status: "up-to-date", ...target, conflicts: [], tree: from.tree };
  }
  const history = [target.commit, ...await squashesIn(worktree, target.commit, gitOptions)];
  const ours = await commitToMerge(worktree, { history, tips: [from.commit], title }, gitOptions);
  const bases = await mergeBases(gitDir, ours, history, gitOptions);
  if (!bases) throw failure("failed", "nothingInCommon", worktree.branch, target.branch);
  const { tree, unmerged } = await mergeFiles(gitDir, {
    ...{ bases, ours, theirs: target.commit },
    labels: ["HEAD", target.branch],
  }, gitOptions);
  const conflicts = unmergedPaths(unmerged).map(decodeName);
  const synced: Synced = { status: conflicts.length ? "conflicts" : "synced", ...target, conflicts, tree };
  if (conflicts.length && change.onlyIfClean) return synced;
  const [records, message] = [change.completionFor(synced), `Bring in ${target.branch}`];
  const isBehind = await isAncestor(gitDir, from.commit, target.commit, options) &&
    tree === await treeOf(gitDir, target.commit, options);
  const to: Outcome = conflicts.length
    ? { head: from.commit, tree, records, merging: { commit: target.commit, message, unmerged } }
    : {
      ...{ tree, records },
      head: isBehind
        ? target.commit
        : await makeCommit(gitDir, { tree, parents: [from.commit, target.commit], message }, options),
    };
  await apply(worktree, change, { from, to }, gitOptions);
  return synced;
}
