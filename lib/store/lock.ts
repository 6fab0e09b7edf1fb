/** Takes the lock at `path`, or returns null while it is held. The kernel frees it when its holder dies. */
export function tryLock(path: string): Deno.FsFile | null {
  const file = Deno.openSync(path, { create: true, write: true, mode: 0o600 });
  if (file.tryLockSync(true)) return file;
  file.close();
  return null;
}

/**
 * Creates a lock that is held from the moment its name exists, so that nobody takes a starting owner for a dead one.
 * Returns null when the name is taken.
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
