// Builds a git tree from another and a few changes. The time does not depend on the size of the tree, as it does with an
// index.
import { dirname } from "node:path";
import { git, type RunOptions } from "../../os/git.ts";
import { withAncestors } from "./disk.ts";
import { decodeName, joinRaw, records } from "./names.ts";

export interface TreeEntry {
  mode: string;
  id: string;
}

/** The new entry for each raw path, or null for one that is removed. */
export type TreeEdits = Map<string, TreeEntry | null>;

const FOLDER_MODE = "040000";
const TYPES: Record<string, string> = { [FOLDER_MODE]: "tree", "160000": "commit" };

const depthOf = (folder: string): number => folder === "." ? 0 : folder.split("/").length;
const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

/** The paths must be valid UTF-8, because they are passed as arguments. */
export async function editTree(root: string, tree: string, edits: TreeEdits, options: RunOptions): Promise<string> {
  if (!edits.size) return tree;
  const paths = [".", ...edits.keys().flatMap((path) => withAncestors(path).slice(0, -1))];
  const folders = new Map(paths.map((path) => [path, new Map<string, TreeEntry>()]));
  const listing = ["ls-tree", "-z", "-t", "--full-tree", tree, "--"];
  const literal = { ...options, variables: { ...options.variables, GIT_LITERAL_PATHSPECS: "1" } };
  const wanted = [...folders.keys()].map((folder) => `${decodeName(folder)}/`);
  for (const line of await records(root, [...listing, ...wanted], literal)) {
    const [, mode, id, path] = /^(\d+) \w+ (\w+)\t(.*)$/s.exec(line)!;
    folders.get(dirname(path!))?.set(nameOf(path!), { mode: mode!, id: id! });
  }
  for (const [path, entry] of edits) {
    if (entry) folders.get(dirname(path))!.set(nameOf(path), entry);
    else folders.get(dirname(path))!.delete(nameOf(path));
  }

  const write = async (batch: string[]): Promise<string[]> => {
    const lines = batch.flatMap((folder) => [
      ...folders.get(folder)!.entries().map(([name, { mode, id }]) =>
        `${mode} ${TYPES[mode] ?? "blob"} ${id}\t${name}`
      ),
      "",
    ]);
    const args = ["mktree", "-z", "--missing", "--batch"];
    return batch.length ? (await git(root, args, { ...options, input: joinRaw(lines) })).split("\n") : [];
  };
  const levels = Map.groupBy(folders.keys(), depthOf);
  for (let depth = levels.size - 1; depth > 0; depth--) {
    const [level, parentOf] = [levels.get(depth)!, (folder: string) => folders.get(dirname(folder))!];
    const filled = level.filter((folder) => folders.get(folder)!.size);
    for (const folder of level) {
      // A file may have taken the place of a folder that is now empty.
      if (parentOf(folder).get(nameOf(folder))?.mode === FOLDER_MODE) parentOf(folder).delete(nameOf(folder));
    }
    for (const [at, id] of (await write(filled)).entries()) {
      parentOf(filled[at]!).set(nameOf(filled[at]!), { mode: FOLDER_MODE, id });
    }
  }
  return (await write(["."]))[0]!;
}
