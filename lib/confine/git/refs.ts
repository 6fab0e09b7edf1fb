// Reads the state of the real repository, and tells cheaply whether either repository has changed.
import { fileStamp } from "../../os/files.ts";
import { git, gitOrNull, type RunOptions } from "../../os/git.ts";
import type { Checkout } from "../../worktree/git/repository.ts";

/** Maps each ref's full name to an object id. */
export type Refs = Record<string, string>;

export interface Head {
  /** Null if HEAD is detached. */
  ref: string | null;
  /** Null on a branch that has no commit yet. */
  commit: string | null;
}

/** A command could make any number of folders. */
const MAX_FOLDERS_STAMPED = 2000;

/** Returns the refs that confined commands get a copy of. The user's stash is not among them. */
export async function sharedRefs({ root }: Checkout, options: RunOptions): Promise<Refs> {
  const listing = ["for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", "refs/tags", "refs/remotes"];
  const lines = (await git(root, listing, options)).split("\n").filter(Boolean);
  return Object.fromEntries(lines.map((line) => line.split(" ")));
}

export async function headOf({ root }: Checkout, options: RunOptions): Promise<Head> {
  const [ref, commit] = await Promise.all([
    gitOrNull(root, ["symbolic-ref", "--quiet", "HEAD"], options),
    gitOrNull(root, ["rev-parse", "--quiet", "--verify", "HEAD"], options),
  ]);
  return { ref, commit };
}

/**
 * Returns text that changes when one of the files does, or an entry in one of the folders is replaced. Git changes a ref
 * by renaming a file, so the folders' own dates are enough.
 */
export function stampOf(dir: string, names: string[]): string {
  const paths = names.map((name) => `${dir}/${name}`);
  const stamps: string[] = [];
  for (const path of paths) {
    try {
      const info = Deno.lstatSync(path);
      stamps.push(fileStamp(info));
      if (!info.isDirectory || paths.length > MAX_FOLDERS_STAMPED) continue;
      for (const { name, isDirectory } of Deno.readDirSync(path)) if (isDirectory) paths.push(`${path}/${name}`);
    } catch {
      // The path is missing, or a command has made it unreadable.
      stamps.push("");
    }
  }
  return stamps.join(" ");
}
