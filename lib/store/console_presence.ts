// Tracks whether the user has a console open. Each console holds a shared lock, which the kernel releases however the
// console ends.
import { openOrCreate } from "../os/files.ts";
import type { Home } from "./home.ts";

/** Marks a console as open, until the result is disposed of. */
export function markConsoleOpen(home: Home): Disposable {
  const file = openOrCreate(home.consoleLock);
  file.lockSync(false);
  return file;
}

export function isConsoleOpen(home: Home): boolean {
  // Hosts check one at a time, or each would mistake the other's lock for a console's.
  using turn = openOrCreate(`${home.consoleLock}.turn`);
  turn.lockSync(true);
  using file = openOrCreate(home.consoleLock);
  return !file.tryLockSync(true);
}
