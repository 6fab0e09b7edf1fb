import { join } from "node:path";
import { askGit, git, GitError, gitOrNull, type RunOptions } from "../../os/git.ts";
import { copyGitCryptKeys } from "../create/git_crypt.ts";
import { withTempDir } from "../git/disk.ts";
import { decodeName, joinRaw, records } from "../git/names.ts";
import { treeOf } from "../git/refs.ts";
import { withIndexFile } from "../git/scratch_index.ts";
import type { GitOptions } from "../types.ts";

type MergeAttempt = { status: "clean"; tree: string } | { status: "conflict"; files: string[] };

/** The outcome of a merge that is to be continued in a worktree. */
export interface MergedFiles {
  /** The files, with conflict markers in those that have conflicts. */
  tree: string;
  /** The index entries of the conflicts, as raw records of `ls-files --unmerged`. */
  unmerged: string[];
}

export type TrialResult =
  | MergeAttempt
  /** Their changes are already in ours although their commits are not, as after a squash merge or a cherry-pick. */
  | { status: "absorbed" }
  | { status: "unrelated" };

interface MergeSides {
  bases: string[];
  /** This must be a commit. `theirs` and `bases` can be trees. */
  ours: string;
  theirs: string;
  /** If true, their version wins where both sides changed the same lines. */
  favoursTheirs?: boolean;
  /** The names of the two sides in conflict markers. */
  labels?: [ours: string, theirs: string];
}

/** Merges without touching any checkout. `merge-tree --write-tree` could do this, but it needs git 2.38. */
export function mergeFiles(gitDir: string, sides: MergeSides, { env, variables }: RunOptions): Promise<MergedFiles> {
  const { bases, ours, theirs, favoursTheirs, labels } = sides;
  return withTempDir(async (scratch): Promise<MergedFiles> => {
    // This sets up an empty worktree that is not registered in the repository. Git writes only the files that the merge
    // touches.
    const [privateGitDir, root] = [join(scratch, "git"), join(scratch, "files")];
    for (const dir of [privateGitDir, root]) Deno.mkdirSync(dir);
    Deno.writeTextFileSync(join(privateGitDir, "commondir"), `${gitDir}\n`);
    Deno.writeTextFileSync(join(privateGitDir, "HEAD"), `${ours}\n`);
    copyGitCryptKeys([gitDir], privateGitDir);
    const names = labels && { [`GITHEAD_${ours}`]: labels[0], [`GITHEAD_${theirs}`]: labels[1] };
    const inScratch = { ...variables, ...names, GIT_DIR: privateGitDir, GIT_WORK_TREE: root };
    const options = withIndexFile(join(privateGitDir, "index"), { env, variables: inScratch });

    await git(root, ["read-tree", ours], options);
    const attributes = await records(root, ["ls-files", "-z", ":(glob)**/.gitattributes"], options);
    await git(root, ["checkout-index", "-z", "--index", "--stdin"], { ...options, input: joinRaw(attributes) });

    const args = ["merge-recursive", ...favoursTheirs ? ["--theirs"] : [], ...bases, "--", ours, theirs];
    const result = await askGit(root, args, options);
    const unmerged = result.code ? await records(root, ["ls-files", "-z", "--unmerged"], options) : [];
    if (result.code && !unmerged.length) throw new GitError(args, result);
    if (unmerged.length) {
      const input = joinRaw(unmergedPaths(unmerged));
      await git(root, ["update-index", "-z", "--add", "--remove", "--replace", "--stdin"], { ...options, input });
    }
    return { tree: await git(root, ["write-tree"], options), unmerged };
  });
}

/** Returns the raw paths of `MergedFiles.unmerged`. */
export function unmergedPaths(unmerged: string[]): string[] {
  return [...new Set(unmerged.map((line) => line.slice(line.indexOf("\t") + 1)))];
}

export async function mergeInTempDir(gitDir: string, sides: MergeSides, options: RunOptions): Promise<MergeAttempt> {
  const { tree, unmerged } = await mergeFiles(gitDir, sides, options);
  return unmerged.length
    ? { status: "conflict", files: unmergedPaths(unmerged).map(decodeName) }
    : { status: "clean", tree };
}

/** Returns the best common ancestors of a commit and a history, or null if there is none. */
export async function mergeBases(
  gitDir: string,
  commit: string,
  history: string[],
  { env }: GitOptions,
): Promise<string[] | null> {
  const args = ["merge-base", "--all", commit, ...history];
  return (await gitOrNull(gitDir, args, { env, variables: { GIT_DIR: gitDir } }))?.split("\n") ?? null;
}

/** Returns what the result of merging two commits would be. `squashes` count as history of `ours`. */
export async function trialMerge(
  gitDir: string,
  { ours, theirs, squashes = [] }: { ours: string; theirs: string; squashes?: string[] },
  { env }: GitOptions,
): Promise<TrialResult> {
  const options = { env, variables: { GIT_DIR: gitDir } };
  const bases = await mergeBases(gitDir, theirs, [ours, ...squashes], { env });
  if (!bases) return { status: "unrelated" };
  const result = await mergeInTempDir(gitDir, { bases, ours, theirs }, { env });
  if (result.status !== "clean") return result;
  // Commits whose changes cancel out still contain work, and nothing shows that they were merged, so they do not count
  // as absorbed.
  const changes = await treeOf(gitDir, theirs, options) !== await treeOf(gitDir, bases[0]!, options);
  return changes && result.tree === await treeOf(gitDir, ours, options) ? { status: "absorbed" } : result;
}
