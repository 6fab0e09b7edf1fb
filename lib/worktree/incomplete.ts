// A tree can lack files that nobody deleted: its checkout, or its removal, was cut short. They must never count as deleted.
import { join } from "node:path";
import { git } from "../os/git.ts";
import { removeIfPresent } from "../store/files.ts";
import { infoOf } from "./disk.ts";
import type { Checkout } from "./repository.ts";
import type { GitOptions } from "./types.ts";

const MARK = "codemonkey-incomplete";

/** A checkout that was cut short has no index yet. */
export function isIncomplete({ ownDir }: Checkout): boolean {
  return !infoOf(join(ownDir, "index")) || infoOf(join(ownDir, MARK)) !== null;
}

export function markIncomplete({ ownDir }: Checkout, incomplete: boolean): void {
  if (incomplete) Deno.writeTextFileSync(join(ownDir, MARK), "");
  else removeIfPresent(join(ownDir, MARK));
}

/** Writes the files that are missing, and touches no other. */
export async function complete(tree: Checkout, options: GitOptions): Promise<void> {
  if (!infoOf(join(tree.ownDir, "index"))) {
    markIncomplete(tree, true);
    await git(tree.root, ["read-tree", "HEAD"], options);
  }
  await git(tree.root, ["checkout-index", "--all", "--quiet", "--index"], options);
  markIncomplete(tree, false);
}
