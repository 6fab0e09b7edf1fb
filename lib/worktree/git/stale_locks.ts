// Removes the locks that a killed git leaves behind, and that would stop every later git command that needs them.
import { join } from "node:path";
import { delay } from "../../core/async.ts";
import { namesIn, removeIfPresent } from "../../os/files.ts";
import type { Worktree } from "../types.ts";
import { lstatOrNull, readLines } from "./disk.ts";
import { withFolderLock } from "./folder_lock.ts";
import { hiddenRef, sessionIdOf } from "./refs.ts";
import { recordsOf } from "./repository.ts";

/** A lock that another program holds on a ref is gone after this long. */
const LOCK_WAIT_MS = 1000;
/** The reason with which `git worktree add` locks a worktree until it has finished. */
const WHILE_ADDING = "initializing";

/** Removes those of the lock files that are still the same file after a wait. */
export async function removeLocksThatStay(paths: string[]): Promise<void> {
  const locks = paths.flatMap((path) => lstatOrNull(path) ? [[path, lstatOrNull(path)?.ino] as const] : []);
  if (locks.length) await delay(LOCK_WAIT_MS);
  for (const [path, ino] of locks) if (lstatOrNull(path)?.ino === ino) removeIfPresent(path);
}

/**
 * Undoes a `git worktree add` that was cut short. Its half-written record can make git fail on every worktree of the
 * repository. A folder that has been given files since is only unlocked.
 */
async function undoInterruptedAdd(worktree: Worktree): Promise<void> {
  const records = recordsOf(worktree);
  // Git makes the folder before it writes the folder's path into the record.
  const isEmpty = !records.length && lstatOrNull(worktree.path)?.isDirectory && !namesIn(worktree.path).length;
  if (isEmpty) removeIfPresent(worktree.path);
  for (const record of records) {
    const lock = join(record, "locked");
    if (readLines(lock)[0] !== WHILE_ADDING) continue;
    if (lstatOrNull(join(record, "index")) || namesIn(worktree.path).some((name) => name !== ".git")) {
      removeIfPresent(lock);
      continue;
    }
    for (const path of [join(worktree.path, ".git"), worktree.path]) removeIfPresent(path);
    await withFolderLock(worktree.gitDir, () => Promise.resolve(removeIfPresent(record, { recursive: true })));
  }
}

/** Removes the stale locks of a session's worktree and branch. No git may be adding that worktree at this moment. */
export async function removeSessionLocks(worktree: Worktree): Promise<void> {
  await undoInterruptedAdd(worktree);
  const refs = [`refs/heads/${worktree.branch}`, hiddenRef(sessionIdOf(worktree), "removed")];
  await removeLocksThatStay(refs.map((ref) => join(worktree.gitDir, `${ref}.lock`)));
}
