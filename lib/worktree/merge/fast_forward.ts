import { GitError, runGit } from "../../os/git.ts";
import { changesBetween, type Completion, updateFiles } from "../git/file_update.ts";
import { decodeName, records } from "../git/names.ts";
import type { Checkout } from "../git/repository.ts";
import type { GitOptions } from "../types.ts";

const REFUSAL = /would be (overwritten|removed) by|would lose untracked files/;

/**
 * Returns the files that differ between two commits and have uncommitted changes. Git would treat a staged change as
 * part of the merge, and would restore a file that the user has deleted.
 */
export async function uncommittedAmong(root: string, from: string, to: string, options: GitOptions): Promise<string[]> {
  const [changes, status] = await Promise.all([
    changesBetween(root, from, to, options),
    records(root, ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=no"], options),
  ]);
  const dirty = new Set(status.map((line) => line.slice(3)));
  return changes.filter(({ path }) => dirty.has(path)).map(({ path }) => decodeName(path));
}

/** Fast-forwards a checkout. If the user's own files are in the way, it changes nothing and returns their names. */
export async function fastForwardCheckout(
  checkout: Checkout,
  { branch, ...update }: { from: string; to: string; branch: string | null; completion: Completion },
  options: GitOptions,
): Promise<string[]> {
  const [{ root }, { from, to }] = [checkout, update];
  const overlap = await uncommittedAmong(root, from, to, options);
  if (overlap.length) return overlap;
  const args = ["merge", "--ff-only", "--quiet", "--no-overwrite-ignore", "--no-verify-signatures", to];
  const settings = ["merge.autoStash=false", `branch.${branch ?? "HEAD"}.mergeOptions=`];
  const changes = await changesBetween(root, from, to, options);
  try {
    const write = (marked: GitOptions): Promise<unknown> => runGit(root, args, { ...marked, settings });
    await updateFiles(checkout, { ...update, changes, movesHead: true }, write, options);
    return [];
  } catch (error) {
    const stderr = error instanceof GitError ? error.stderr : "";
    const named = stderr.split("\n").filter((line) => line.startsWith("\t")).map((line) => line.slice(1));
    if (REFUSAL.test(stderr) && named.length) return named;
    throw error;
  }
}
