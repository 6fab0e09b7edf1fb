import { join } from "node:path";
import { runGit, tryGit } from "../os/git.ts";
import { removeIfPresent } from "../store/files.ts";
import { withFolderLock } from "./folder_lock.ts";
import type { Checkout } from "./repository.ts";
import type { GitOptions } from "./types.ts";

/** While this file is in the tree's private folder, git may have deleted some of the tree's files. */
export const REMOVAL_MARK = "codemonkey-removing";

/** Has git remove a tree whose work is saved. Git wants force for any submodule, even one that is known to be clean. */
export async function removeTree(tree: Checkout, force: boolean, { env }: GitOptions): Promise<void> {
  const { root, ownDir, gitDir } = tree;
  const mark = join(ownDir, REMOVAL_MARK);
  const options = { env, variables: { GIT_DIR: gitDir }, settings: ["status.showUntrackedFiles=normal"] };
  await withFolderLock(gitDir, async () => {
    Deno.writeTextFileSync(mark, "");
    try {
      await runGit(gitDir, ["worktree", "remove", ...force ? ["--force"] : [], root], options);
    } catch (error) {
      const deleted = await tryGit(root, ["ls-files", "--deleted"], { env, maxBytes: 1 });
      if (!deleted.stdout.length) removeIfPresent(mark);
      throw error;
    }
  });
}
