import { askGit, git, type RunOptions, tryGit } from "../os/git.ts";
import { infoOf } from "./disk.ts";
import { withFolderLock } from "./folder_lock.ts";
import { inRepository } from "./repository.ts";
import type { GitOptions, Worktree } from "./types.ts";

export const BRANCH_PREFIX = "codemonkey/";

const STAND_IN = {
  GIT_AUTHOR_NAME: "CodeMonkey",
  GIT_AUTHOR_EMAIL: "codemonkey@localhost",
  GIT_COMMITTER_NAME: "CodeMonkey",
  GIT_COMMITTER_EMAIL: "codemonkey@localhost",
};

export function commitAt(dir: string, name: string, options: RunOptions): Promise<string | null> {
  return askGit(dir, ["rev-parse", "--quiet", "--verify", `${name}^{commit}`], options);
}

export function treeOf(dir: string, commit: string, options: RunOptions): Promise<string> {
  return git(dir, ["rev-parse", "--verify", `${commit}^{tree}`], options);
}

export function tipOf(worktree: Worktree, branch: string, options: GitOptions): Promise<string | null> {
  return commitAt(worktree.gitDir, `refs/heads/${branch}`, inRepository(worktree, options));
}

export async function currentBranch(dir: string, options: RunOptions): Promise<string | null> {
  return (await askGit(dir, ["symbolic-ref", "--quiet", "HEAD"], options))?.replace(/^refs\/heads\//, "") ?? null;
}

export async function isAncestor(dir: string, older: string, newer: string, options: RunOptions): Promise<boolean> {
  return await askGit(dir, ["merge-base", "--is-ancestor", older, newer], options) !== null;
}

/** The names of the refs that `for-each-ref` selects, without `refs/heads/` and the like. */
export async function refNames(worktree: Worktree, selection: string[], options: GitOptions): Promise<string[]> {
  const args = ["for-each-ref", "--format=%(refname:lstrip=2)", ...selection];
  return (await git(worktree.gitDir, args, inRepository(worktree, options))).split("\n").filter(Boolean);
}

/** The worktrees on disk that have this branch checked out. */
export async function checkoutsOf(worktree: Worktree, branch: string, options: GitOptions): Promise<string[]> {
  const list = (): Promise<string> =>
    git(worktree.gitDir, ["worktree", "list", "--porcelain"], inRepository(worktree, options));
  return (await withFolderLock(worktree.gitDir, list)).split("\n\n")
    .filter((entry) => entry.split("\n").includes(`branch refs/heads/${branch}`))
    .map((entry) => entry.slice("worktree ".length, entry.indexOf("\nHEAD ")))
    .filter(infoOf);
}

/** Makes a commit that no ref points at yet, in the user's name if git knows it. */
export async function makeCommit(
  dir: string,
  { tree, parents, message }: { tree: string; parents: string[]; message: string },
  options: RunOptions,
): Promise<string> {
  const args = ["commit-tree", "--no-gpg-sign", ...parents.flatMap((parent) => ["-p", parent]), "-m", message, tree];
  const asUser = await tryGit(dir, args, { ...options, settings: ["user.useConfigOnly=true"] });
  if (asUser.code === 0) return asUser.stdout.toString().trim();
  return git(dir, args, { ...options, variables: { ...options.variables, ...STAND_IN } });
}
