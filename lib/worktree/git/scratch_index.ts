import { join } from "node:path";
import { git, type RunOptions } from "../../os/git.ts";
import { lstatOrNull } from "./disk.ts";
import { joinRaw, records } from "./names.ts";
import { commitAt } from "./refs.ts";
import type { Checkout } from "./repository.ts";

export interface IndexEntry {
  /** The status tag from `git ls-files -v`. It is `H` for an ordinary entry. */
  tag: string;
  mode: string;
  id: string;
  stage: string;
  /** The raw path (see `names.ts`). */
  path: string;
}

export async function indexEntries(root: string, options: RunOptions): Promise<IndexEntry[]> {
  return (await records(root, ["ls-files", "-z", "--stage", "-v"], options)).map((line) => {
    const tab = line.indexOf("\t");
    const [tag, mode, id, stage] = line.slice(0, tab).split(" ") as [string, string, string, string];
    return { tag, mode, id, stage, path: line.slice(tab + 1) };
  });
}

/**
 * Keeps `git status` out of the checkout's submodules. A confined command can put a repository of its own in a
 * submodule's folder, and git would then run what that repository's config names.
 */
export async function markSubmodulesUnchanged(root: string, options: RunOptions): Promise<void> {
  const submodules = (await indexEntries(root, options)).filter(({ mode, stage }) =>
    mode === "160000" && stage === "0"
  );
  const input = joinRaw(submodules.map(({ path }) => path));
  if (submodules.length) {
    await git(root, ["update-index", "-z", "--assume-unchanged", "--stdin"], { ...options, input });
  }
}

export function withIndexFile(index: string, options: RunOptions): RunOptions {
  return {
    ...options,
    variables: { ...options.variables, GIT_INDEX_FILE: index },
    settings: ["core.sparseCheckout=false", "index.sparse=false"],
  };
}

/**
 * Copies the checkout's index, without its conflicts and without the flags that hide a changed file from git.
 * Returns the raw paths of its submodules.
 */
export async function copyIndex(
  { root, privateGitDir }: Checkout,
  index: string,
  options: RunOptions,
): Promise<string[]> {
  const scratch = withIndexFile(index, options);
  const update = async (flags: string[], lines: string[]): Promise<void> => {
    if (lines.length) await git(root, ["update-index", "-z", ...flags], { ...scratch, input: joinRaw(lines) });
  };
  const real = join(privateGitDir, "index");
  const written = lstatOrNull(real)?.mtime;
  if (written) {
    Deno.copyFileSync(real, index);
    // Git rechecks entries that are as new as the index file. A later date on the copy would hide a change made in the
    // same instant.
    Deno.utimeSync(index, written, written);
  } else await git(root, ["read-tree", await commitAt(root, "HEAD", options) ?? "--empty"], scratch);

  const entries = await indexEntries(root, scratch);
  const unusual = entries.filter(({ tag }) => tag !== "H");
  // The last line for a path wins, so our side of a conflict (stage 2) is sorted last.
  unusual.sort((a, b) => Number(a.stage === "2") - Number(b.stage === "2"));
  await update(["--index-info"], unusual.map(({ mode, id, path }) => `${mode} ${id} 0\t${path}`));

  // Files that a sparse checkout leaves out must not be recorded as deleted.
  const sparse = new Set(unusual.filter(({ tag }) => tag === "S" || tag === "s").map(({ path }) => path));
  const missing = sparse.size ? await records(root, ["ls-files", "-z", "--deleted"], scratch) : [];
  await update(["--skip-worktree", "--stdin"], missing.filter((path) => sparse.has(path)));
  return entries.filter(({ mode }) => mode === "160000").map(({ path }) => path);
}
