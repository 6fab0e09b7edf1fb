// Notices when the files of a checkout may have changed.
import { join } from "node:path";
import { delay, messageOf } from "../../core/async.ts";
import { pathExists } from "../../os/files.ts";
import type { Log } from "../../store/log.ts";
import type { Snapshotter } from "../../worktree/checkpoints/snapshotter.ts";
import { decodeName, records } from "../../worktree/git/names.ts";
import { withObjectStore } from "../../worktree/git/object_store.ts";
import type { GitOptions } from "../../worktree/types.ts";

/** An ignored file such as a log can change all the time, so after each look there is a pause. */
const PAUSE_MS = 500;

/**
 * Calls `onChange` once the watch has begun, and after changes in the folders that `tree` has. A recursive watch would
 * also cover the ignored folders, which can be huge.
 */
export function watchFiles(
  { checkout: { root, gitDir }, place: { store } }: Snapshotter,
  tree: string,
  { env, onChange, log }: GitOptions & { onChange(): Promise<unknown>; log: Log },
): Disposable {
  const resources = new DisposableStack();
  let [isDue, isLooking] = [false, false];
  async function look(): Promise<void> {
    isDue = true;
    if (isLooking) return;
    for (isLooking = true; isDue && !resources.disposed;) {
      isDue = false;
      await onChange();
      if (isDue) await delay(PAUSE_MS);
    }
    isLooking = false;
  }
  async function watch(): Promise<void> {
    const listing = ["ls-tree", "-r", "-d", "-z", "--name-only", tree];
    const folders = await records(root, listing, withObjectStore(store, gitDir, { env }));
    if (resources.disposed) return;
    const paths = [root, ...folders.map((folder) => join(root, decodeName(folder)))].filter(pathExists);
    const watcher = resources.use(Deno.watchFs(paths, { recursive: false }));
    look();
    for await (const { kind } of watcher) if (kind !== "access") look();
  }
  watch().catch((error) => resources.disposed || log(`Cannot watch the files: ${messageOf(error)}`));
  return resources;
}
