// Merges a session's work into whatever its original checkout has checked out. The merge is computed elsewhere, and the
// checkout is only ever fast-forwarded to the result. The worktree of a running session is read but not changed.
import { dirname, join } from "node:path";
import { git } from "../../os/git.ts";
import type { GitOperation, Merged, MergeResult } from "../../protocol/repo_changes.ts";
import { subjectFor } from "../branch/commit_work.ts";
import { recordMadeCommit } from "../branch/own_commits.ts";
import { sessionTip } from "../branch/session_branch.ts";
import { baselineOf, foreignCommits } from "../diff/baseline.ts";
import { committedSecrets } from "../diff/new_secret_files.ts";
import { lstatOrNull } from "../git/disk.ts";
import { type Completion, finishInterruptedUpdate } from "../git/file_update.ts";
import { withFolderLock } from "../git/folder_lock.ts";
import { decodeName, parseNameStatus, records } from "../git/names.ts";
import { commitAt, currentBranch, isAncestor, makeCommit, tipOf, treeOf } from "../git/refs.ts";
import { type Checkout, originalCheckoutOf, repositoryOptions } from "../git/repository.ts";
import { lacksWorkOf, workOutsideBranch } from "../save/other_branches.ts";
import { rescuedBranches } from "../save/rescue.ts";
import type { GitOptions, Worktree } from "../types.ts";
import { fastForwardCheckout, uncommittedAmong } from "./fast_forward.ts";
import { commitToMerge, isInHistory, landingRefs, squashesIn } from "./landings.ts";
import { type PresentWork, presentWorkOf, unfinishedOperationIn, withConflictMarkers } from "./present_work.ts";
import { mergeBases, mergeInTempDir } from "./trial_merge.ts";

const COMMITS_NAMED = 10;

export interface MergeRequest {
  squash?: boolean;
  message?: string;
  /** The session's title, from which the default messages are made. */
  title?: string;
  /** The git tree that the session's files must have. */
  expect?: string;
  /** The files in which a sync has left conflicts. */
  conflicts?: string[];
  /** Ends the wait for other merges into the same checkout. */
  signal?: AbortSignal;
  /** Throws if the session's files must not be read now. It is called while no turn can start. */
  assertIdle?(): void;
  /** Throws unless the merged result may land. */
  check?(result: { commit: string; tree: string }): Promise<void>;
  /** Makes and checks the commit, but leaves the checkout as it is. */
  proposes?: boolean;
  /** Returns what must be recorded along with the merge. */
  completionFor?(merged: Merged): Completion;
}

interface Sides {
  source: PresentWork;
  ours: string;
  into: string | null;
}

/** A commit that the checkout can be fast-forwarded to. `theirs` is the session's work in it. */
type Candidate = { status: "ready"; commit: string; tree: string; theirs: string; fastForward: boolean };

export async function mergeInto(
  worktree: Worktree,
  options: GitOptions,
  request: MergeRequest = {},
): Promise<MergeResult> {
  const checkout = await originalCheckoutOf(worktree, options);
  if (!checkout) return { status: "no-checkout" };
  // The lock is needed because the session may be ending, in which case its worktree is being saved and removed.
  const source = await withFolderLock(dirname(worktree.path), () => readSource(worktree, request, options));
  if ("status" in source) return source;
  const waitsUntil = request.signal ?? new AbortController().signal;
  return await withFolderLock(checkout.root, async () => {
    await finishInterruptedUpdate(checkout, options);
    // The merge is made again if the user has committed or switched branches while it was being checked.
    while (true) {
      const result = await mergeOnce(worktree, { checkout, source, request }, options);
      if (result) return result;
    }
  }, { waitsUntil });
}

async function readSource(
  worktree: Worktree,
  { assertIdle, expect, conflicts = [] }: MergeRequest,
  options: GitOptions,
): Promise<PresentWork | MergeResult> {
  assertIdle?.();
  const source = await presentWorkOf(worktree, options);
  if (!source) return { status: "no-branch" };
  const { live, tree } = source;
  const operation = live && await unfinishedOperationIn(live, options, conflicts);
  if (operation) return { status: "session-busy", operation };
  if (expect !== undefined && !tree.startsWith(expect)) return { status: "unexpected", tree };
  const files = await withConflictMarkers(worktree, { tree, files: conflicts }, options);
  return files.length ? { status: "unresolved", files } : source;
}

/** Returns what keeps a checkout, which is on the branch `into`, from taking a merge. */
export async function operationUnderWay(
  checkout: Checkout,
  into: string | null,
  options: GitOptions,
): Promise<GitOperation | null> {
  const { gitDir, privateGitDir } = checkout;
  const locks = [join(privateGitDir, "index"), join(privateGitDir, "HEAD"), join(gitDir, "refs/heads", into ?? "HEAD")];
  return locks.some((path) => lstatOrNull(`${path}.lock`)) ? "lock" : await unfinishedOperationIn(checkout, options);
}

async function mergeOnce(
  worktree: Worktree,
  { checkout, source, request }: { checkout: Checkout; source: PresentWork; request: MergeRequest },
  options: GitOptions,
): Promise<MergeResult | null> {
  const { root } = checkout;
  const { withheld: leftOut } = source;
  const into = await currentBranch(root, options);
  const operation = await operationUnderWay(checkout, into, options);
  if (operation) return { status: "checkout-busy", operation };
  const ours = await commitAt(root, "HEAD", options);
  if (!ours) return { status: "unrelated" };
  const unlessIncomplete = async (merge: MergeResult, commit: string | null, history: string): Promise<MergeResult> => {
    const missing = await workMissingFrom(worktree, { source, commit: history }, options);
    return missing.length ? { status: "incomplete", commit, missing } : merge;
  };

  const candidate = await candidateFor(worktree, { source, ours, into }, request, options);
  if (!candidate) {
    return await unlessIncomplete(
      { status: "nothing", leftOut },
      null,
      await withWork(worktree, ours, source, options),
    );
  }
  if (candidate.status !== "ready") return candidate;
  const { commit, theirs, fastForward } = candidate;
  if (request.check) {
    const files = await uncommittedAmong(root, ours, commit, options);
    if (files.length) return { status: "checkout-dirty", files };
    await request.check(candidate);
    if (await commitAt(root, "HEAD", options) !== ours || await currentBranch(root, options) !== into) return null;
  }
  request.signal?.throwIfAborted();

  const [squash, live] = [request.squash ?? false, source.live !== null];
  const merged: Merged = { status: "merged", commit, into, tree: source.tree, squash, fastForward, live, leftOut };
  if (request.proposes) {
    const history = await withWork(worktree, commit, source, options);
    const missing = await workMissingFrom(worktree, { source, commit: history }, options);
    return { ...merged, proposal: { ours, theirs, missing } };
  }
  const refs = await landingRefs(worktree, { theirs, squash: squash ? commit : null }, options);
  const completion = { ...request.completionFor?.(merged), refs };
  const files = await fastForwardCheckout(checkout, { from: ours, to: commit, branch: into, completion }, options);
  if (files.length) return { status: "checkout-dirty", files };
  return await unlessIncomplete(merged, commit, await withWork(worktree, commit, source, options));
}

/** Returns a commit with the files of `commit` and the session's history, which a squash leaves out. */
function withWork(worktree: Worktree, commit: string, { tips }: PresentWork, options: GitOptions): Promise<string> {
  const link = { tree: `${commit}^{tree}`, parents: [...new Set([commit, ...tips])], message: "Join" };
  return makeCommit(worktree.gitDir, link, repositoryOptions(worktree, options));
}

/** Returns null if the session has nothing that the checkout lacks. */
async function candidateFor(
  worktree: Worktree,
  { source, ours, into }: Sides,
  { squash, message, title }: MergeRequest,
  gitOptions: GitOptions,
): Promise<Candidate | MergeResult | null> {
  const { gitDir } = worktree;
  const options = repositoryOptions(worktree, gitOptions);
  const { live, tips } = source;
  const history = [ours, ...await squashesIn(worktree, ours, gitOptions)];
  // If uncommitted work is all that there is, its commit is the one that the message is for.
  const isLoose = tips.length === 1 && await isInHistory(worktree, tips[0], history, gitOptions);
  const work = { history, tips, tree: source.tree, title, message: isLoose ? message : undefined };
  const theirs = await commitToMerge(worktree, work, gitOptions);
  if (theirs === worktree.base || await isInHistory(worktree, theirs, history, gitOptions)) return null;
  const secrets = await committedSecrets(worktree, [theirs], gitOptions);
  if (secrets.length) return { status: "secrets", files: secrets };
  const dangling = await danglingGitlinks(worktree, { source, theirs }, gitOptions);
  if (dangling.length) return { status: "incomplete", commit: null, missing: dangling };

  let bases = await mergeBases(gitDir, theirs, history, gitOptions);
  if (!bases) return { status: "unrelated" };
  const foreign = await foreignCommits(worktree, { tree: live, theirs, history }, gitOptions);
  if (foreign.length && !squash) {
    const listing = [
      "log",
      "--no-walk=unsorted",
      "--no-show-signature",
      "--format=%h %s",
      ...foreign.slice(0, COMMITS_NAMED),
    ];
    const commits = (await git(gitDir, [...listing, "--"], options)).split("\n");
    return { status: "foreign-commits", into, commits, count: foreign.length };
  }
  // A squash has no history, so it can bring exactly what the diff shows.
  if (foreign.length) bases = [await baselineOf(worktree, { tree: live, tips: [theirs] }, gitOptions)];
  const isAhead = !foreign.length && await isAncestor(gitDir, ours, theirs, options);
  const trial = isAhead
    ? { status: "clean", tree: source.tree } as const
    : await mergeInTempDir(gitDir, { bases, ours, theirs }, gitOptions);
  if (trial.status === "conflict") return { ...trial, into };
  const { tree } = trial;
  if (tree === await treeOf(gitDir, ours, options)) return null;
  if (isAhead && !squash && (message === undefined || isLoose)) {
    return { status: "ready", commit: theirs, tree, theirs, fastForward: true };
  }
  const subject = await subjectFor(gitDir, { title, from: ours, to: tree }, options);
  const commit = await makeCommit(gitDir, {
    tree,
    parents: squash ? [ours] : [ours, theirs],
    message: message ?? (squash ? subject : `Merge: ${subject}`),
  }, options);
  // If the session takes this commit in later, its diff is still to show the work.
  if (squash) recordMadeCommit(worktree, commit);
  return { status: "ready", commit, tree, theirs, fastForward: false };
}

/**
 * Returns the nested repositories for which a merge would bring in only a pointer to a commit that the user does not
 * have.
 */
async function danglingGitlinks(
  worktree: Worktree,
  { source: { unsaved }, theirs }: { source: PresentWork; theirs: string },
  options: GitOptions,
): Promise<string[]> {
  if (!unsaved.length) return [];
  const args = ["diff-tree", "-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none", worktree.base, theirs];
  const changes = parseNameStatus(await records(worktree.gitDir, args, repositoryOptions(worktree, options)));
  return changes.filter(({ status }) => status.split(" ")[1] === "160000").map(({ path }) => decodeName(path))
    .filter((path) => unsaved.includes(path));
}

/** Returns the paths, branches and stashes that contain work of the session which `commit` lacks. */
async function workMissingFrom(
  worktree: Worktree,
  { source: { tips: [tip], live, unsaved }, commit }: { source: PresentWork; commit: string },
  options: GitOptions,
): Promise<string[]> {
  const missing = [...unsaved];
  for (const branch of [worktree.branch, ...await rescuedBranches(worktree, options)]) {
    const other = await (branch === worktree.branch ? sessionTip(worktree, options) : tipOf(worktree, branch, options));
    if (other && other !== tip && other !== worktree.base && await lacksWorkOf(worktree, commit, other, options)) {
      missing.push(branch);
    }
  }
  return [...missing, ...await workOutsideBranch(worktree, { tree: live, commit }, options)];
}
