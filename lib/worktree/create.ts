import { git } from "../os/git.ts";
import { infoOf } from "./disk.ts";
import { withFolderLock } from "./folder_lock.ts";
import { copyIncluded } from "./include.ts";
import { ownTree } from "./repository.ts";
import type { GitOptions, Worktree } from "./types.ts";

/** Makes the planned tree, with the plan's `dir` in it. On failure neither the tree nor the branch remains. */
export async function createWorktree(
  worktree: Worktree,
  dir: string,
  options: GitOptions,
): Promise<{ included: string[] }> {
  const { repo, gitDir, path, branch, base } = worktree;
  if (infoOf(path)) throw new Error(`Cannot create a worktree: ${path} already exists`);
  // Git reads the records of every worktree as it adds or removes one, and dies on those that are half written.
  const inTurn = (args: string[]): Promise<string> => withFolderLock(gitDir, () => git(repo, args, options));
  await git(repo, ["update-ref", "-m", "codemonkey: start", `refs/heads/${branch}`, base, ""], options);
  try {
    await inTurn(["worktree", "add", "--no-checkout", path, branch]);
    await git(path, ["reset", "--hard", "--quiet"], options);
    const included = await copyIncluded(worktree, options);
    Deno.mkdirSync(dir, { recursive: true });
    return { included };
  } catch (error) {
    // No agent has run yet, so the tree holds nothing but copies.
    if (await ownTree(worktree, options)) await inTurn(["worktree", "remove", "--force", path]);
    await git(repo, ["update-ref", "-d", `refs/heads/${branch}`, base], options);
    throw error;
  }
}
