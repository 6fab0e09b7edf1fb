// Removes the locks that a killed git leaves behind, and that would stop every later git command that needs them.
import { join } from "node:path";
import { delay } from "../../core/async.ts";
import { removeIfPresent } from "../../os/files.ts";
import type { Worktree } from "../types.ts";
import { lstatOrNull, readLines } from "./disk.ts";
import { hiddenRef, sessionIdOf } from "./refs.ts";
import { registeredGitDirOf } from "./repository.ts";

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

/** Removes the stale locks of a session's worktree and branch. The worktree must not be in the middle of being added. */
export async function removeSessionLocks(worktree: Worktree): Promise<void> {
  const privateGitDir = registeredGitDirOf(worktree);
  const lock = privateGitDir && join(privateGitDir, "locked");
  if (lock && readLines(lock)[0] === WHILE_ADDING) removeIfPresent(lock);
  const refs = [`refs/heads/${worktree.branch}`, hiddenRef(sessionIdOf(worktree), "removed")];
  await removeLocksThatStay(refs.map((ref) => join(worktree.gitDir, `${ref}.lock`)));
}
