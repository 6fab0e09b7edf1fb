import { join } from "node:path";
import type { Session } from "../../core/session/session.ts";
import type { WorkEvent } from "../../core/session/work.ts";
import { decodeName, records } from "../git/names.ts";
import { withObjectStore } from "../git/object_store.ts";
import type { Checkout } from "../git/repository.ts";
import type { GitOptions, Snapshot } from "../types.ts";
import { baselineOf } from "./baseline.ts";
import { SNAPSHOT_GIT_MS } from "./snapshot.ts";

const MAX_PATHS = 100;

/** Returns the event that says that a session's files are now those of `snapshot`, with the size of its diff. */
export async function changedEvent(
  { worktree }: Session,
  { checkout, start, snapshot }: { checkout: Checkout; start: Snapshot | null; snapshot: Snapshot },
  gitOptions: GitOptions,
): Promise<WorkEvent> {
  const { tree, store, tips = [] } = snapshot;
  const options = { ...withObjectStore(store, checkout.gitDir, gitOptions), timeoutMs: SNAPSHOT_GIT_MS };
  const from = worktree ? await baselineOf(worktree, { tree: checkout, tips }, options) : start?.tree;
  if (!from) return { type: "work.changed", tree };
  const lines = await records(checkout.root, ["diff-tree", "-r", "-z", "-M", "--numstat", from, tree], options);
  const changes = { files: 0, added: 0, removed: 0 };
  const paths: string[] = [];
  for (let at = 0; at < lines.length; at++) {
    const [, added, removed, path] = /^(\S+)\t(\S+)\t(.*)$/s.exec(lines[at]!)!;
    changes.files++;
    changes.added += Number(added) || 0;
    changes.removed += Number(removed) || 0;
    // A renamed file has no path here, and its two names follow.
    paths.push(...path ? [path] : [lines[++at]!, lines[++at]!]);
  }
  const root = worktree?.repo ?? checkout.root;
  return {
    type: "work.changed",
    tree,
    changes,
    paths: paths.slice(0, MAX_PATHS).map((path) => join(root, decodeName(path))),
  };
}
