// A run lasts only while some process holds a lock on its `owner` file. The kernel releases that lock however its
// holder dies.
import { ChangeNotifier, delay } from "../core/async.ts";
import { ifPresent, makePrivateDir, openOrCreate, removeIfPresent, writeAll } from "../os/files.ts";
import type { CallOptions } from "../protocol/method.ts";
import type { SessionPaths } from "./home.ts";
import { readAt } from "./line_file.ts";

/** How long a run waits for its caller to hold it again through the next daemon. */
const HANDOVER_MS = 30_000;
const POLL_MS = 250;

interface HoldOptions extends CallOptions<{ held: true }> {
  /**
   * Passed only by a daemon that holds the run on behalf of its caller. The `owner` file is then not empty. If the
   * daemon exits without emptying the file, the host waits for another holder.
   */
  isDaemonStopping?(): boolean;
  /** How long the host then waits. */
  handoverMs?: number;
}

/** Holds a run's lock, which keeps the run alive, until the signal aborts. */
export async function holdRun(
  { owner }: SessionPaths,
  { signal, onItem, isDaemonStopping, handoverMs = HANDOVER_MS }: HoldOptions,
): Promise<never> {
  signal?.throwIfAborted();
  makePrivateDir(owner.slice(0, owner.lastIndexOf("/")));
  using file = openOrCreate(owner);
  const release = (): void => {
    if (isDaemonStopping?.()) return;
    file.truncateSync();
    file.unlockSync();
    removeIfPresent(owner);
  };
  if (!file.tryLockSync(false)) await file.lock(false);
  if (isDaemonStopping) writeAll(file, `${handoverMs}\n`);
  // A caller may exit right after its abort, so the release cannot wait for a later tick.
  if (signal?.aborted) release();
  else signal?.addEventListener("abort", release, { once: true });
  try {
    await onItem?.({ held: true });
    return await new ChangeNotifier().until(() => false, signal) as never;
  } finally {
    signal?.removeEventListener("abort", release);
  }
}

/** Called by the run's host. Resolves when no process holds the run. */
export async function untilReleased({ owner }: SessionPaths): Promise<void> {
  using file = ifPresent(() => Deno.openSync(owner));
  if (!file) return;
  const isThroughDaemon = (): boolean => file.statSync().size > 0;
  // Only the next daemon would open the file again, so it can be removed unless a daemon holds the run.
  if (!isThroughDaemon()) removeIfPresent(owner);
  await file.lock(true);
  const handoverMs = parseInt(new TextDecoder().decode(readAt(file, 0, file.statSync().size))) || HANDOVER_MS;
  for (let waitedMs = 0; isThroughDaemon() && waitedMs < handoverMs; waitedMs += POLL_MS) {
    file.unlockSync();
    await delay(POLL_MS);
    if (file.tryLockSync(true)) continue;
    await file.lock(true);
    waitedMs = 0;
  }
}
