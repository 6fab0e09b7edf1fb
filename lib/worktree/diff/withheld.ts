// Finds the new files that are withheld from commits and diffs although git does not ignore them.
import { basename, dirname, join, resolve } from "node:path";
import { isWithin } from "../../core/paths.ts";
import type { RunOptions } from "../../os/git.ts";
import { isProvidedAndUnchanged, isSetupLink, type ProvidedFiles, readProvided } from "../create/provided.ts";
import { lstatOrNull, realPathOf, withAncestors } from "../git/disk.ts";
import { decodeName, encodeName, records } from "../git/names.ts";
import { commitAt } from "../git/refs.ts";
import { type Checkout, mergeHeadsOf } from "../git/repository.ts";
import type { Worktree } from "../types.ts";
import { newSecrets } from "./new_secret_files.ts";

/** The files to withhold from one checkout. The paths are raw. */
export interface WithheldFiles {
  /** The paths that must be removed from the index. */
  staged: string[];
  selectFrom(untracked: string[]): Promise<string[]>;
}

/**
 * Returns whether a path is withheld because it was provided. A path that was ignored at that time stays withheld, even
 * if the file or the ignore rule has changed since.
 */
function isProvided(root: string, path: string, provided: ProvidedFiles): boolean {
  return isProvidedAndUnchanged(root, path, provided) ||
    withAncestors(path).some((part) => provided.get(part)?.ignored);
}

/**
 * Returns whether the path is a link into the user's checkout. Such a link is meaningless on another machine, and a
 * merge would replace its target with the link.
 */
function isLinkIntoCheckout(root: string, path: string, { repo }: Worktree): boolean {
  const link = join(root, path);
  if (!lstatOrNull(link)?.isSymlink) return false;
  const target = resolve(dirname(link), Deno.readLinkSync(link));
  const real = join(realPathOf(dirname(target)) ?? dirname(target), basename(target));
  return isWithin(real, repo) && !isWithin(real, root);
}

/**
 * Finds the files to withhold. `options` selects the index to examine. Without `worktree`, the checkout is the user's
 * own and only secrets are withheld.
 */
export async function findWithheldFiles(
  checkout: Checkout,
  worktree: Worktree | undefined,
  options: RunOptions,
): Promise<WithheldFiles> {
  const { root } = checkout;
  const others = [worktree?.base, ...mergeHeadsOf(checkout)].flatMap((commit) => commit ?? []);
  const listing = ["diff-index", "-z", "--cached", "--name-only", "--no-renames", "--diff-filter=A", "HEAD", "--"];
  const added = await records(root, listing, options).catch(async (error) => {
    if (await commitAt(root, "HEAD", options)) throw error;
    return null;
  });
  // Before the first commit, every file in the index is new.
  const commits = added ? ["HEAD", ...others] : others;
  const provided: ProvidedFiles = worktree ? readProvided(worktree) : new Map();
  const selectFrom = async (paths: string[]): Promise<string[]> => {
    const isForeign = (path: string): boolean =>
      worktree !== undefined && (isProvided(root, path, provided) || isLinkIntoCheckout(root, path, worktree));
    const secrets = new Set(await newSecrets(root, { paths, commits }, options));
    return paths.filter((path) => secrets.has(path) || isForeign(decodeName(path)));
  };
  // Links made by the setup command are removed even if the agent has committed them, which `git add -A` would cause.
  const links = [...provided.keys()].filter((path) => isSetupLink(root, path, provided)).map(encodeName);
  return {
    staged: [...await selectFrom(added ?? await records(root, ["ls-files", "-z"], options)), ...links],
    selectFrom,
  };
}
