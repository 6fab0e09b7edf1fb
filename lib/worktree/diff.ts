import { join } from "node:path";
import { capture } from "./capture.ts";
import { compare } from "./compare.ts";
import { withScratch } from "./disk.ts";
import { usingStore } from "./object_store.ts";
import { tipOf } from "./refs.ts";
import { hasRepository, inRepository, ownTree } from "./repository.ts";
import type { Diff, GitOptions, Worktree } from "./types.ts";

/** Everything that the session changed: from its files while the tree is there, and from its branch afterwards. */
export async function diffOf(worktree: Worktree, options: GitOptions): Promise<Diff> {
  const { gitDir, base, branch } = worktree;
  if (!hasRepository(worktree)) return { status: "no-repository" };
  const tree = await ownTree(worktree, options);
  if (tree) {
    return withScratch(async (scratch) => {
      const aside = usingStore(scratch, gitDir, options);
      const captured = await capture(tree, { index: join(scratch, "index"), bounded: true }, aside);
      const skipped = [...captured.nested, ...captured.skipped];
      return compare(tree.root, { from: base, to: captured.tree, skipped }, aside);
    });
  }
  const tip = await tipOf(worktree, branch, options);
  if (!tip) return { status: "no-branch" };
  return compare(gitDir, { from: base, to: tip, skipped: [] }, inRepository(worktree, options));
}
