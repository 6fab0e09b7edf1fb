import { tryLock } from "../../lib/store/lock.ts";

/**
 * Holds up the daemon's stream of changes until the result is disposed of, for two seconds at most. The daemon waits
 * for a host that has taken its lock and does not answer yet, and misses what other sessions do meanwhile.
 */
export async function stallOverview(cm) {
  const lock = tryLock(`${cm.home}/run/cm_000000000000.lock`);
  await cm.shell("cat");
  return lock;
}
