import { join } from "node:path";
import { git } from "../os/git.ts";
import { namesIn } from "../store/files.ts";
import { infoOf } from "./disk.ts";
import { records } from "./names.ts";
import { type Checkout, checkoutAt } from "./repository.ts";
import type { GitOptions } from "./types.ts";

/**
 * The repositories inside a tree that may hold work of their own. `git status` misses several kinds: one that was made
 * in a tracked folder, files put in the folder of a submodule that is not checked out, and a deinitialised submodule.
 */
export async function nestedWork(
  tree: Checkout,
  { submodules, ignored }: { submodules: string[]; ignored: string[] },
  options: GitOptions,
): Promise<string[]> {
  const found = repositoriesIn(tree.root, "", new Set([...submodules, ...ignored]));
  const disposable = new Set<string>();
  for (const path of submodules.filter((path) => namesIn(join(tree.root, path)).length)) {
    const submodule = await checkoutAt(join(tree.root, path), options);
    if (submodule?.root === join(tree.root, path) && await isDisposable(submodule, options)) {
      disposable.add(submodule.gitDir);
    } else found.push(path);
  }
  if (found.length) return found;
  return moduleDirs(join(tree.ownDir, "modules")).filter((dir) => !disposable.has(dir));
}

/** Throws on a folder that cannot be read, which git passes over with a warning. */
function repositoriesIn(root: string, folder: string, skip: Set<string>): string[] {
  return Array.from(Deno.readDirSync(join(root, folder))).flatMap(({ name, isDirectory }) => {
    const path = join(folder, name);
    if (name.toLowerCase() === ".git") return path === ".git" ? [] : [folder || path];
    return isDirectory && !skip.has(path) ? repositoriesIn(root, path, skip) : [];
  });
}

function moduleDirs(dir: string): string[] {
  return infoOf(join(dir, "HEAD"))?.isFile ? [dir] : namesIn(dir).flatMap((name) => moduleDirs(join(dir, name)));
}

/** Whether a submodule could be cloned again just as it is. */
async function isDisposable({ root, gitDir }: Checkout, options: GitOptions): Promise<boolean> {
  if (infoOf(join(gitDir, "modules"))) return false;
  const entries = await records(root, ["ls-files", "-z", "--stage", "-v"], options);
  const filled = (entry: string): boolean => namesIn(join(root, entry.slice(entry.indexOf("\t") + 1))).length > 0;
  if (entries.some((entry) => !entry.startsWith("H ") || (entry.startsWith("H 160000") && filled(entry)))) return false;
  return !await git(root, ["status", "--porcelain", "--ignored", "--untracked-files=normal"], options) &&
    !await git(root, ["rev-list", "--max-count=1", "--all", "--reflog", "--not", "--remotes"], options) &&
    !repositoriesIn(root, "", new Set()).length;
}
