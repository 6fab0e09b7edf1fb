// A marker file that distinguishes a daemon that the user stopped from one that was killed or replaced. The next daemon
// removes it.
import { ifPresent, openOrCreate } from "../os/files.ts";
import type { Home } from "./home.ts";

/**
 * With this argument, a new daemon exits if it finds the marker. Whoever starts it has looked already, but `stop-daemon`
 * can finish in between. Only the holder of the daemon's lock can tell for certain.
 */
export const UNLESS_STOPPED = "--unless-stopped";

/** The file is empty, so that it can be created on a full disk. */
export function markStopped(home: Home): void {
  openOrCreate(home.daemon.stopped).close();
}

export function isMarkedStopped(home: Home): boolean {
  return ifPresent(() => Deno.statSync(home.daemon.stopped)) !== null;
}
