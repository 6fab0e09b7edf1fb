import { basename, dirname } from "node:path";
import { git, GitError, gitOrNull, type RunOptions, textOf, tryGit } from "../../os/git.ts";
import type { GitOptions, Worktree } from "../types.ts";
import { lstatOrNull } from "./disk.ts";
import { withFolderLock } from "./folder_lock.ts";
import { joinLines } from "./names.ts";
import { originalCheckoutOf, repositoryOptions } from "./repository.ts";

export const BRANCH_PREFIX = "codemonkey/";

export function sessionIdOf({ path }: Worktree): string {
  return basename(dirname(path));
}

/** Returns the name of a ref that CodeMonkey keeps for a session. It is no branch, and `prune` deletes it. */
export function hiddenRef(sessionId: string, purpose: string): string {
  return `refs/${BRANCH_PREFIX}${sessionId}-${purpose}`;
}

const FALLBACK_IDENTITY = {
  GIT_AUTHOR_NAME: "CodeMonkey",
  GIT_AUTHOR_EMAIL: "codemonkey@localhost",
  GIT_COMMITTER_NAME: "CodeMonkey",
  GIT_COMMITTER_EMAIL: "codemonkey@localhost",
};

export function commitAt(dir: string, name: string, options: RunOptions): Promise<string | null> {
  return gitOrNull(dir, ["rev-parse", "--quiet", "--verify", `${name}^{commit}`], options);
}

export function treeOf(dir: string, commit: string, options: RunOptions): Promise<string> {
  return git(dir, ["rev-parse", "--verify", `${commit}^{tree}`], options);
}

/**
 * Returns the commit at the tip of a branch, or null if the branch does not exist. It throws on a damaged branch, which
 * must not be mistaken for a deleted one.
 */
export async function tipOf(worktree: Worktree, branch: string, options: GitOptions): Promise<string | null> {
  const args = ["rev-parse", "--quiet", "--verify", `refs/heads/${branch}`];
  const result = await tryGit(worktree.gitDir, args, repositoryOptions(worktree, options));
  if (result.code === 0) return textOf(result);
  if (result.code === 1 && !result.stderr.includes("broken ref")) return null;
  throw new GitError(args, result);
}

export async function currentBranch(dir: string, options: RunOptions): Promise<string | null> {
  return (await gitOrNull(dir, ["symbolic-ref", "--quiet", "HEAD"], options))?.replace(/^refs\/heads\//, "") ?? null;
}

export async function isAncestor(dir: string, older: string, newer: string, options: RunOptions): Promise<boolean> {
  return await gitOrNull(dir, ["merge-base", "--is-ancestor", older, newer], options) !== null;
}

/** Returns the names of the refs that `for-each-ref` selects, without prefixes such as `refs/heads/`. */
export async function refNames(worktree: Worktree, selection: string[], options: GitOptions): Promise<string[]> {
  const args = ["for-each-ref", "--format=%(refname:lstrip=2)", ...selection];
  return (await git(worktree.gitDir, args, repositoryOptions(worktree, options))).split("\n").filter(Boolean);
}

/**
 * Returns the tips of the branch that the session started from, of whatever the user's checkout is on now, and of their
 * upstream branches.
 */
export async function userBranchTips(worktree: Worktree, gitOptions: GitOptions): Promise<string[]> {
  const { gitDir, repo, from } = worktree;
  const options = repositoryOptions(worktree, gitOptions);
  const origin = await originalCheckoutOf(worktree, gitOptions);
  const current = origin && await currentBranch(repo, gitOptions);
  const branches = [from, current].flatMap((name) => name ? [`refs/heads/${name}`] : []);
  const listing = ["for-each-ref", "--format=%(upstream)", ...branches];
  const followed = branches.length ? (await git(gitDir, listing, options)).split("\n").filter(Boolean) : [];
  if (worktree.fromRemote) followed.push(`refs/remotes/${from}`);
  const tips = await Promise.all([
    origin && commitAt(repo, "HEAD", gitOptions),
    ...[...branches, ...followed].map((ref) => commitAt(gitDir, ref, options)),
  ]);
  return tips.filter((tip) => tip !== null);
}

/** Returns the paths of the worktrees on disk that have this branch checked out. */
export async function checkoutsOf(worktree: Worktree, branch: string, options: GitOptions): Promise<string[]> {
  const list = (): Promise<string> =>
    git(worktree.gitDir, ["worktree", "list", "--porcelain"], repositoryOptions(worktree, options));
  return (await withFolderLock(worktree.gitDir, list)).split("\n\n")
    .filter((entry) => entry.split("\n").includes(`branch refs/heads/${branch}`))
    .map((entry) => entry.slice("worktree ".length, entry.indexOf("\nHEAD ")))
    .filter(lstatOrNull);
}

/** Applies the commands of `update-ref --stdin`, either all or none. */
export async function updateRefs(dir: string, commands: string[], reason: string, options: RunOptions): Promise<void> {
  const input = joinLines(commands);
  await git(dir, ["update-ref", "-m", `codemonkey: ${reason}`, "--no-deref", "--stdin"], { ...options, input });
}

/** Returns the commit of each ref that the patterns select. */
export async function refsMatching(
  worktree: Worktree,
  patterns: string[],
  options: GitOptions,
): Promise<Map<string, string>> {
  const args = ["for-each-ref", "--format=%(refname) %(objectname)", ...patterns];
  const lines = (await git(worktree.gitDir, args, repositoryOptions(worktree, options))).split("\n").filter(Boolean);
  return new Map(lines.map((line) => line.split(" ") as [string, string]));
}

/** Creates a commit without updating any ref. It uses the user's identity if git has one configured. */
export async function makeCommit(
  dir: string,
  { tree, parents, message }: { tree: string; parents: string[]; message: string },
  options: RunOptions,
): Promise<string> {
  const args = ["commit-tree", "--no-gpg-sign", ...parents.flatMap((parent) => ["-p", parent]), "-m", message, tree];
  const asUser = await tryGit(dir, args, { ...options, settings: ["user.useConfigOnly=true"] });
  if (asUser.code === 0) return asUser.stdout.toString().trim();
  return git(dir, args, { ...options, variables: { ...options.variables, ...FALLBACK_IDENTITY } });
}
