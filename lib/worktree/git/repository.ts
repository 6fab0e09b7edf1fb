import { basename, dirname, join, resolve } from "node:path";
import { namesIn } from "../../os/files.ts";
import { git, GitError, textOf, tryGit } from "../../os/git.ts";
import { repositoryRoot } from "../../os/repository_root.ts";
import type { GitOperation } from "../../protocol/repo_changes.ts";
import type { GitOptions, Worktree } from "../types.ts";
import { lstatOrNull, readLines, realPathOf } from "./disk.ts";

export interface Checkout {
  root: string;
  /** The git folder that belongs to this checkout alone. It contains its HEAD and index. */
  privateGitDir: string;
  /** The git folder that all worktrees of the repository share. */
  gitDir: string;
}

const OPERATIONS: [string, GitOperation][] = [
  ["rebase-merge", "rebase"],
  ["rebase-apply", "rebase"],
  ["MERGE_HEAD", "merge"],
  ["CHERRY_PICK_HEAD", "cherry-pick"],
  ["REVERT_HEAD", "revert"],
  ["sequencer", "cherry-pick"],
  ["BISECT_LOG", "bisect"],
];

/**
 * Throws if the folder's `.git` is damaged or inaccessible. Git silently skips such a `.git` unless it is told to use
 * it.
 */
async function assertUsable(top: string, options: GitOptions): Promise<void> {
  const dotGit = join(top, ".git");
  const isEmpty = lstatOrNull(dotGit)?.isDirectory && !namesIn(dotGit).length;
  if (!isEmpty) await git(top, ["rev-parse", "--git-dir"], { ...options, variables: { GIT_DIR: dotGit } });
}

/**
 * Returns the checkout that contains `dir`, with real paths, or null if there is none. It throws if there is one that
 * git cannot use.
 */
export async function checkoutAt(dir: string, options: GitOptions): Promise<Checkout | null> {
  const real = realPathOf(dir);
  const nearest = real && repositoryRoot(real);
  if (!nearest) return null;
  const args = ["rev-parse", "--show-toplevel", "--absolute-git-dir"];
  const top = await tryGit(dir, args, options);
  if (top.code !== 0) {
    if (!top.stderr.includes("not a git repository (or any")) throw new GitError(args, top);
    await assertUsable(nearest, options);
    return null;
  }
  const lines = textOf(top).split("\n");
  // If a path contains a line break, the output is ambiguous and each path must be requested separately.
  const ask = (flag: string): Promise<string> => git(dir, ["rev-parse", flag], options);
  const [root, own] = lines.length === 2 ? lines : [await ask("--show-toplevel"), await ask("--absolute-git-dir")];
  if (Deno.realPathSync(root!) !== nearest) await assertUsable(nearest, options);
  const privateGitDir = Deno.realPathSync(own!);
  const gitDir = Deno.realPathSync(resolve(privateGitDir, readLines(join(privateGitDir, "commondir"))[0] ?? "."));
  return { root: Deno.realPathSync(root!), privateGitDir, gitDir };
}

/**
 * Returns the session's checkout, but only if it is a linked worktree that the repository has registered at exactly
 * this path.
 */
export async function sessionCheckoutOf(
  { path, repo, gitDir }: Worktree,
  options: GitOptions,
): Promise<Checkout | null> {
  if (!lstatOrNull(path)?.isDirectory || !lstatOrNull(join(path, ".git"))?.isFile) return null;
  const tree = await checkoutAt(path, options);
  if (!tree || tree.root !== realPathOf(path) || tree.root === realPathOf(repo)) return null;
  return tree.gitDir === realPathOf(gitDir) && registeredPath(tree.privateGitDir) === tree.root ? tree : null;
}

/** Returns the checkout from which the session's worktree was created, if it still exists. */
export async function originalCheckoutOf({ repo, gitDir }: Worktree, options: GitOptions): Promise<Checkout | null> {
  const checkout = await checkoutAt(repo, options);
  return checkout?.root === realPathOf(repo) && checkout.gitDir === realPathOf(gitDir) ? checkout : null;
}

/** Returns the path that git has registered for the linked worktree with this private git folder. */
function registeredPath(privateGitDir: string): string | null {
  const [link] = readLines(join(privateGitDir, "gitdir"));
  return link ? resolve(privateGitDir, link, "..") : null;
}

/** Returns git's records that name the worktree's path, including any that a killed git left half written. */
export function recordsOf({ gitDir, path }: Worktree): string[] {
  const realPath = join(realPathOf(dirname(path)) ?? dirname(path), basename(path));
  return namesIn(join(gitDir, "worktrees")).map((name) => join(gitDir, "worktrees", name))
    .filter((dir) => registeredPath(dir) === realPath);
}

/** Returns the private git folder that is registered for the session's worktree, whether or not the worktree exists. */
export function registeredGitDirOf(worktree: Worktree): string | undefined {
  return recordsOf(worktree).find((dir) => lstatOrNull(join(dir, "commondir")));
}

export function hasRepository({ gitDir }: Worktree): boolean {
  return lstatOrNull(join(gitDir, "HEAD")) !== null;
}

/**
 * Returns options for git commands that need no checkout. Setting `GIT_DIR` explicitly satisfies `safe.bareRepository`.
 */
export function repositoryOptions({ gitDir }: Worktree, { env }: GitOptions): GitOptions & { variables: typeof env } {
  return { env, variables: { GIT_DIR: gitDir } };
}

/** Returns the commits that an unfinished merge is bringing in. The checkout's files already have their changes. */
export function mergeHeadsOf({ privateGitDir }: Checkout): string[] {
  return readLines(join(privateGitDir, "MERGE_HEAD"));
}

export function operationIn({ privateGitDir }: Checkout): GitOperation | null {
  return OPERATIONS.find(([name]) => lstatOrNull(join(privateGitDir, name)))?.[1] ?? null;
}
