// A marker file that distinguishes a daemon that the user stopped from one that was killed or replaced. The next daemon
// removes it.
import { ifPresent, openOrCreate } from "../os/files.ts";
import type { Home } from "./home.ts";

/** The file is empty, so that it can be created on a full disk. */
export function markStopped(home: Home): void {
  openOrCreate(home.daemon.stopped).close();
}

export function isMarkedStopped(home: Home): boolean {
  return ifPresent(() => Deno.statSync(home.daemon.stopped)) !== null;
}
