import { join } from "node:path";
import { askGit, git, GitError, tryGit } from "../os/git.ts";
import { withScratch } from "./disk.ts";
import { decoded, joinRaw, records } from "./names.ts";
import { treeOf } from "./refs.ts";
import { usingIndex } from "./scratch_index.ts";
import type { GitOptions } from "./types.ts";

export type Trial =
  | { status: "clean"; tree: string }
  /** Their changes are in ours already, though their commits are not: a squash merge or a cherry-pick. */
  | { status: "absorbed" }
  | { status: "conflict"; files: string[] }
  | { status: "unrelated" };

/** Merges two commits away from every checkout. `merge-tree --write-tree` would do, but needs git 2.38. */
export function trialMerge(
  gitDir: string,
  { ours, theirs }: { ours: string; theirs: string },
  { env }: GitOptions,
): Promise<Trial> {
  return withScratch(async (scratch): Promise<Trial> => {
    // An empty worktree that the repository has no record of. Git writes only the files that the merge touches.
    const [ownDir, root] = [join(scratch, "git"), join(scratch, "files")];
    for (const dir of [ownDir, root]) Deno.mkdirSync(dir);
    Deno.writeTextFileSync(join(ownDir, "commondir"), `${gitDir}\n`);
    Deno.writeTextFileSync(join(ownDir, "HEAD"), `${ours}\n`);
    const options = usingIndex(join(ownDir, "index"), { env, variables: { GIT_DIR: ownDir, GIT_WORK_TREE: root } });

    const bases = (await askGit(root, ["merge-base", "--all", ours, theirs], options))?.split("\n");
    if (!bases) return { status: "unrelated" };
    await git(root, ["read-tree", ours], options);
    const attributes = await records(root, ["ls-files", "-z", ":(glob)**/.gitattributes"], options);
    await git(root, ["checkout-index", "-z", "--index", "--stdin"], { ...options, input: joinRaw(attributes) });

    const args = ["merge-recursive", ...bases, "--", ours, theirs];
    const result = await tryGit(root, args, options);
    if (result.code === 1) {
      const unmerged = await records(root, ["ls-files", "-z", "--unmerged"], options);
      const files = new Set(unmerged.map((line) => decoded(line.slice(line.indexOf("\t") + 1))));
      return { status: "conflict", files: [...files] };
    }
    if (result.code !== 0) throw new GitError(args, result);
    const tree = await git(root, ["write-tree"], options);
    // Commits that add up to no change still hold work, and nothing shows that it was ever taken.
    const changes = await treeOf(root, theirs, options) !== await treeOf(root, bases[0]!, options);
    return changes && tree === await treeOf(root, ours, options) ? { status: "absorbed" } : { status: "clean", tree };
  });
}
