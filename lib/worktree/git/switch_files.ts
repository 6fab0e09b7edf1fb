// Takes a checkout's files from one git tree to another, without its own index or HEAD.
import { join } from "node:path";
import { git, type RunOptions } from "../../os/git.ts";
import { lstatOrNull, withAncestors } from "./disk.ts";
import { changesBetween, type FileChange, type FileUpdate, updateFiles } from "./file_update.ts";
import { decodeName } from "./names.ts";
import type { Checkout } from "./repository.ts";
import { withIndexFile } from "./scratch_index.ts";

/** Returns the paths at which the changes would replace something that git does not have. Git spares no ignored file. */
function pathsInTheWay(root: string, changes: FileChange[]): string[] {
  const deleted = new Set(changes.filter(({ status }) => status === "D").map(({ path }) => decodeName(path)));
  const holdsAnything = (path: string): boolean => {
    const info = lstatOrNull(join(root, path));
    if (!info?.isDirectory) return info !== null && !deleted.has(path);
    return [...Deno.readDirSync(join(root, path))].some(({ name }) => holdsAnything(`${path}/${name}`));
  };
  const blocked = changes.filter(({ status }) => status === "A").flatMap(({ path }) => {
    const name = decodeName(path);
    const place = withAncestors(name).find((part) => !lstatOrNull(join(root, part))?.isDirectory) ?? name;
    return holdsAnything(place) ? [place] : [];
  });
  return [...new Set(blocked)];
}

/**
 * `index` is the index of a capture of `from`, which becomes that of `to`. Returns the files that are in the way, if
 * there are any, and then changes nothing.
 */
export async function switchFiles(
  checkout: Checkout,
  { index, prepareIndex, ...update }: FileUpdate & {
    index: string;
    prepareIndex?(options: RunOptions): Promise<unknown>;
  },
  options: RunOptions,
): Promise<string[]> {
  const { root } = checkout;
  const changes = await changesBetween(root, update.from, update.to, options);
  const inTheWay = pathsInTheWay(root, changes);
  if (inTheWay.length) return inTheWay;
  await updateFiles(checkout, { ...update, changes }, async (marked) => {
    const scratch = withIndexFile(index, marked);
    // Git refuses to replace a file that has changed since the capture.
    await git(root, ["read-tree", "-m", "-u", update.from, update.to], scratch);
    await prepareIndex?.(scratch);
  }, options);
  return [];
}
