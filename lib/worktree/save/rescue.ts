import { join } from "node:path";
import { git } from "../../os/git.ts";
import { rescuePrefix } from "../branch/session_branch.ts";
import { readLines } from "../git/disk.ts";
import { commitAt, refNames } from "../git/refs.ts";
import { repositoryOptions } from "../git/repository.ts";
import { removeLocksThatStay } from "../git/stale_locks.ts";
import type { GitOptions, Worktree } from "../types.ts";

/** These files in a worktree's private git folder can be the only reference to a commit. */
const COMMIT_POINTER_FILES = [
  "HEAD",
  "MERGE_HEAD",
  "MERGE_AUTOSTASH",
  "CHERRY_PICK_HEAD",
  "rebase-merge/orig-head",
  "rebase-merge/autostash",
  "rebase-apply/orig-head",
  "rebase-apply/autostash",
];
const COMMIT_ID = /^[0-9a-f]{40,64}$/;

export function rescuedBranches(worktree: Worktree, options: GitOptions): Promise<string[]> {
  return refNames(worktree, [`refs/heads/${rescuePrefix(worktree)}*`], options);
}

/** Moves one of an ended session's own branches, provided that it is still at `from`. */
export async function moveBranch(
  worktree: Worktree,
  { branch, from, to }: { branch: string; from: string | null; to: string },
  options: GitOptions,
): Promise<void> {
  const args = ["update-ref", "--no-deref", "-m", "codemonkey: save", `refs/heads/${branch}`, to, from ?? ""];
  // A git process that was killed with the session may have left its lock.
  await removeLocksThatStay([join(worktree.gitDir, "refs/heads", `${branch}.lock`)]);
  await git(worktree.gitDir, args, {
    ...repositoryOptions(worktree, options),
    settings: ["core.filesRefLockTimeout=500"],
  });
}

/**
 * Creates a rescue branch for a commit and returns its name. Returns null if a branch or tag already contains the
 * commit.
 */
export async function rescueCommit(worktree: Worktree, commit: string, options: GitOptions): Promise<string | null> {
  const selection = ["--count=1", `--contains=${commit}`, "refs/heads", "refs/tags", "refs/remotes"];
  if ((await refNames(worktree, selection, options)).length) return null;
  const branch = rescuePrefix(worktree) + commit.slice(0, 12);
  await moveBranch(worktree, { branch, from: null, to: commit }, options);
  return branch;
}

/** Rescues the commits that would become unreachable when the worktree's private git folder is removed. */
export async function rescueUnreachableCommits(
  worktree: Worktree,
  privateGitDir: string,
  options: GitOptions,
): Promise<void> {
  const repository = repositoryOptions(worktree, options);
  const pointed = COMMIT_POINTER_FILES.flatMap((name) => readLines(join(privateGitDir, name)));
  const leftDetached = readLines(join(privateGitDir, "logs/HEAD")).reverse()
    .map((line) => /\tcheckout: moving from (\S+) to /.exec(line)?.[1] ?? "");
  const listRefs = ["for-each-ref", "--format=%(objectname)", "refs/worktree"];
  const privateRefs = await git(privateGitDir, listRefs, { ...options, variables: { GIT_DIR: privateGitDir } });
  for (const id of new Set([...pointed, ...leftDetached, ...privateRefs.split("\n")])) {
    const commit = COMMIT_ID.test(id) && await commitAt(worktree.gitDir, id, repository);
    if (commit) await rescueCommit(worktree, commit, options);
  }
}

/** Returns the last commit in HEAD's reflog. This is needed when the branch that HEAD names has been deleted. */
export function lastHead(privateGitDir: string): string | null {
  const visited = readLines(join(privateGitDir, "logs/HEAD")).flatMap((line) => line.split(" ", 2));
  return visited.findLast((id) => /[^0]/.test(id)) ?? null;
}
