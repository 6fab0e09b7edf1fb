const SETSID = "/usr/bin/setsid";

/**
 * Returns how to start `command` in a new session, which gives it its own process group and no terminal. For a
 * `detached` process Deno forks, and that takes longer the larger this process is. Linux's `setsid` program needs no
 * fork. It would hide an error in starting the command, so the command's program must be known to exist.
 */
export function inOwnSession(
  command: string[],
  exists: (path: string) => boolean,
): { command: string[]; detached: boolean } {
  return exists(SETSID) ? { command: [SETSID, ...command], detached: false } : { command, detached: true };
}
