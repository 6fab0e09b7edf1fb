import { delay } from "../../core/async.ts";

const RETRY_MS = 10;
/**
 * After this long, the action runs without the lock, so that a suspended holder cannot stop another session from saving
 * its work. Git's own locks still apply.
 */
const MAX_WAIT_MS = 60_000;

/**
 * Runs an action under a lock that is shared with other CodeMonkey processes. The folder itself is locked, so no lock
 * file is written or left behind. With `waitsUntil`, the action never runs without the lock, and the signal ends the wait.
 * A `shared` lock only keeps out those who take the exclusive one.
 */
export async function withFolderLock<T>(
  dir: string,
  action: () => Promise<T>,
  { waitsUntil, shared = false }: { waitsUntil?: AbortSignal; shared?: boolean } = {},
): Promise<T> {
  const folder = Deno.openSync(dir);
  try {
    const deadline = waitsUntil ? Infinity : performance.now() + MAX_WAIT_MS;
    while (mustWait(folder, shared) && performance.now() < deadline) {
      waitsUntil?.throwIfAborted();
      await delay(RETRY_MS);
    }
    return await action();
  } finally {
    folder.close();
  }
}

function mustWait(folder: Deno.FsFile, shared: boolean): boolean {
  try {
    return !folder.tryLockSync(!shared);
  } catch {
    // Some network file systems cannot lock a folder.
    return false;
  }
}
