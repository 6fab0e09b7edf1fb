// Identifies a session's own commits. Once a session has been merged, the history no longer distinguishes them from the
// user's commits, but the reflogs do.
import { dirname, join } from "node:path";
import { git, type RunOptions, textOf, tryGit } from "../../os/git.ts";
import { hasDiskSpace } from "../../store/disk_full.ts";
import { readLines } from "../git/disk.ts";
import { BRANCH_PREFIX, sessionIdOf } from "../git/refs.ts";
import { type Checkout, repositoryOptions } from "../git/repository.ts";
import type { GitOptions, Worktree } from "../types.ts";

/**
 * These match the reflog entries that created a commit, as opposed to those that only moved the ref to an existing one.
 */
const NEW_COMMIT_ENTRIES = [
  /^(commit[^:]*|cherry-pick|revert|am|[^:]*\((pick|reword|edit|squash|fixup|continue|merge)\)): (?!fast-forward$)/,
  /^(merge|pull)\b.*: Merge made by /,
];

function commitsFileOf({ path }: Worktree): string {
  return join(dirname(path), "commits.txt");
}

function madeFileOf({ path }: Worktree): string {
  return join(dirname(path), "made-commits.txt");
}

/** Records a commit that CodeMonkey has made from the session's files. A full disk must not stop a save for this. */
export function recordMadeCommit(worktree: Worktree, commit: string): void {
  if (!hasDiskSpace(dirname(worktree.path))) return;
  Deno.writeTextFileSync(madeFileOf(worktree), `${commit}\n`, { append: true, mode: 0o600 });
}

export function commitsMadeFor(worktree: Worktree): string[] {
  return readLines(madeFileOf(worktree));
}

async function commitsMadeOn(dir: string, ref: string, options: RunOptions): Promise<string[]> {
  // The command fails on a ref that has no commit, and the empty result is then correct.
  const log = await tryGit(
    dir,
    ["log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", ref, "--"],
    options,
  );
  return textOf(log).split("\n").flatMap((line) => {
    const [commit, entry = ""] = line.split(/ (.*)/);
    return NEW_COMMIT_ENTRIES.some((words) => words.test(entry)) ? [commit!] : [];
  });
}

/**
 * Saves the list of commits made in the worktree, because its reflog is removed with it. On a full disk this is
 * skipped, so that the removal can still free space.
 */
export async function recordOwnCommits(worktree: Worktree, tree: Checkout, options: GitOptions): Promise<void> {
  const made = await commitsMadeOn(tree.root, "HEAD", options);
  if (!made.length || !hasDiskSpace(dirname(worktree.path))) return;
  Deno.writeTextFileSync(commitsFileOf(worktree), `${made.join("\n")}\n`, { append: true, mode: 0o600 });
}

/** Records the commits that a reflog says were made, given the text of its file. It is for another repository's HEAD. */
export function recordCommitsInReflog(worktree: Worktree, reflog: string): void {
  const recorded = new Set(readLines(commitsFileOf(worktree)));
  const made = Array.from(reflog.matchAll(/^[\da-f]+ ([\da-f]{40,64}) [^\t\n]*\t(.*)$/gm))
    .filter(([, commit, entry]) => !recorded.has(commit!) && NEW_COMMIT_ENTRIES.some((words) => words.test(entry!)));
  if (!made.length) return;
  const lines = made.map(([, commit]) => `${commit}\n`).join("");
  Deno.writeTextFileSync(commitsFileOf(worktree), lines, { append: true, mode: 0o600 });
}

/** Returns the commits that were made in the session's worktree on any branch, including those from before a resume. */
export async function commitsMadeIn(
  worktree: Worktree,
  tree: Checkout | null,
  options: GitOptions,
): Promise<Set<string>> {
  return new Set([
    ...tree ? await commitsMadeOn(tree.root, "HEAD", options) : [],
    ...readLines(commitsFileOf(worktree)),
  ]);
}

/**
 * Returns the commits that the session's agent made, those that CodeMonkey made from its files, and those that it took
 * over from another agent.
 */
export async function ownCommits(
  worktree: Worktree,
  { tree, tips }: { tree: Checkout | null; tips: string[] },
  gitOptions: GitOptions,
): Promise<Set<string>> {
  const { gitDir, branch, base, start = base } = worktree;
  const options = repositoryOptions(worktree, gitOptions);
  const list = async (...args: string[]): Promise<string[]> =>
    (await git(gitDir, ["rev-list", ...args, `^${base}`, "--"], options)).split("\n");
  const found = await Promise.all([
    worktree.continues ? [] : commitsMadeOn(gitDir, `refs/heads/${branch}`, options),
    commitsMadeIn(worktree, tree, gitOptions),
    commitsMadeFor(worktree),
    // Version 0.1.0 kept no list of its commits, and named them like this.
    list(
      "--extended-regexp",
      `--grep=^(Save what|Take the work of) ${BRANCH_PREFIX}${sessionIdOf(worktree)} `,
      ...tips,
    ),
    list(start),
  ]);
  return new Set(found.flatMap((commits) => [...commits]));
}
