import { openOrCreate } from "../os/files.ts";

/** Takes the lock at `path`, or returns null if it is already held. The kernel releases a lock when its holder dies. */
export function tryLock(path: string): Deno.FsFile | null {
  const file = openOrCreate(path);
  if (file.tryLockSync(true)) return file;
  file.close();
  return null;
}

/**
 * Creates a lock file that is already locked when its name appears, so that an owner that is starting is never mistaken
 * for a dead one. Returns null if the file already exists.
 */
export function createHeldLock(path: string): Deno.FsFile | null {
  const draft = `${path}.${Deno.pid}.tmp`;
  const file = tryLock(draft)!;
  try {
    Deno.linkSync(draft, path);
    return file;
  } catch (error) {
    file.close();
    if (error instanceof Deno.errors.AlreadyExists) return null;
    throw error;
  } finally {
    Deno.removeSync(draft);
  }
}
