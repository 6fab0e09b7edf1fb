// Brings what the export script wrote into the real repository. None of it is trusted: git checks each object against
// its id, and only the session's own refs are moved.
import { join } from "node:path";
import { makePrivateDir, namesIn, pathExists, removeIfPresent } from "../../os/files.ts";
import { git, type RunOptions, textOf, tryGit } from "../../os/git.ts";
import { sha256 } from "../../os/hash.ts";
import { lstatOrNull } from "../../worktree/git/disk.ts";
import { joinLines } from "../../worktree/git/names.ts";
import type { Checkout } from "../../worktree/git/repository.ts";
import { markSubmodulesUnchanged, withIndexFile } from "../../worktree/git/scratch_index.ts";
import type { Head, Refs } from "./refs.ts";
import { copyIfPresent } from "./seed.ts";

/** Git keeps these refs for one worktree alone, and the save at the session's end rescues what only they hold. */
const KEPT_REFS = "refs/worktree/confined";
const MAX_TEXT_BYTES = 64 * 1024 * 1024;

export interface Exported {
  head: Head;
  /** The index as a tree. Null while it has conflicts. */
  tree: string | null;
  /** The branches and tags that differ from the real repository's. */
  refs: Refs;
  stashes: string[];
  merging: string[];
}

/** Reads a file that the script wrote. It must not be a link, which could lead to any file of the user's. */
export function readOutput(path: string): Uint8Array {
  const info = lstatOrNull(path);
  return info?.isFile && info.size <= MAX_TEXT_BYTES ? Deno.readFileSync(path) : new Uint8Array();
}

export function parseExported(dir: string): Exported {
  const text = new TextDecoder().decode(readOutput(join(dir, "state")));
  const lines = Array.from(text.matchAll(/^([0-9a-f]{40,64}) ([^\s\0]+)$/gm), ([, id, word]) => [word!, id!] as const);
  const idsOf = (wanted: string): string[] => lines.filter(([word]) => word === wanted).map(([, id]) => id);
  return {
    head: { ref: /^head (refs\/heads\/[^\s\0]+)$/m.exec(text)?.[1] ?? null, commit: idsOf("commit")[0] ?? null },
    tree: idsOf("tree")[0] ?? null,
    refs: Object.fromEntries(lines.filter(([word]) => /^refs\/(heads|tags)\//.test(word))),
    stashes: idsOf("stash"),
    merging: idsOf("merging"),
  };
}

/** Stores the pack's objects, and throws unless the repository then has all that the exported ids need. */
export async function receiveObjects(
  { root }: Checkout,
  { pack, exported, had }: { pack: string; exported: Exported; had: string[] },
  options: RunOptions,
): Promise<void> {
  if (!lstatOrNull(pack)?.isFile) throw new Error("no objects were exported");
  await git(root, ["unpack-objects", "-q"], { ...options, input: Deno.openSync(pack).readable });
  const { head, tree, refs, stashes, merging } = exported;
  const ids = [head.commit ?? [], tree ?? [], Object.values(refs), stashes, merging].flat();
  const input = joinLines([...ids, ...had.map((id) => `^${id}`)]);
  await git(root, ["rev-list", "--objects", "--quiet", "--stdin"], { ...options, input });
}

/** Copies the git-lfs files that commands have stored. Each is named by its hash, which is checked. */
export function receiveLargeFiles(from: string, gitDir: string, path = "lfs"): void {
  const info = lstatOrNull(join(from, path));
  if (info?.isDirectory && path.split("/").length < 5) {
    for (const name of namesIn(join(from, path))) receiveLargeFiles(from, gitDir, `${path}/${name}`);
  }
  const [, id] = /^lfs\/objects\/..\/..\/([0-9a-f]{64})$/.exec(path) ?? [];
  if (!id || !info?.isFile) return;
  const folder = join(gitDir, "lfs/objects", id.slice(0, 2), id.slice(2, 4));
  if (pathExists(join(folder, id))) return;
  const bytes = Deno.readFileSync(join(from, path));
  if (sha256(bytes) !== id) return;
  makePrivateDir(folder);
  Deno.writeFileSync(join(folder, `${id}.tmp`), bytes);
  Deno.renameSync(join(folder, `${id}.tmp`), join(folder, id));
}

/** Moves a ref if it is still at `from`, and returns whether it did. Without `from`, the ref must not exist. */
export async function moveRef(
  { root }: Checkout,
  { ref, from = "", to }: { ref: string; from?: string; to: string },
  options: RunOptions,
): Promise<boolean> {
  return (await tryGit(root, ["update-ref", "--no-deref", "-m", "codemonkey: sync", ref, to, from], options)).code ===
    0;
}

/** Keeps the commits of the branches, tags and stashes that have no ref in the real repository. */
export async function keepCommits(
  { root }: Checkout,
  { before, now }: { before: string[]; now: string[] },
  options: RunOptions,
): Promise<void> {
  const updates = [
    ...now.filter((id) => !before.includes(id)).map((id) => `update ${KEPT_REFS}/${id} ${id}`),
    ...before.filter((id) => !now.includes(id)).map((id) => `delete ${KEPT_REFS}/${id}`),
  ];
  if (updates.length) await git(root, ["update-ref", "--stdin"], { ...options, input: joinLines(updates) });
}

export async function setHead({ root }: Checkout, { ref, commit }: Head, options: RunOptions): Promise<void> {
  await git(root, ref ? ["symbolic-ref", "HEAD", ref] : ["update-ref", "--no-deref", "HEAD", commit!], options);
}

export function setMerging({ privateGitDir }: Checkout, commits: string[]): void {
  const path = join(privateGitDir, "MERGE_HEAD");
  if (commits.length) Deno.writeFileSync(path, joinLines(commits));
  else removeIfPresent(path);
}

async function withIndexCopy<T>(
  { privateGitDir }: Checkout,
  options: RunOptions,
  use: (options: RunOptions, copy: string) => Promise<T>,
): Promise<T> {
  const copy = join(privateGitDir, `codemonkey-index-${Deno.pid}`);
  try {
    copyIfPresent(join(privateGitDir, "index"), copy);
    return await use(withIndexFile(copy, options), copy);
  } finally {
    removeIfPresent(copy);
  }
}

/** Returns the real index as a tree, or null while it has conflicts. */
export function indexTreeOf(checkout: Checkout, options: RunOptions): Promise<string | null> {
  return withIndexCopy(checkout, options, async (scratch) => {
    const result = await tryGit(checkout.root, ["write-tree"], scratch);
    return result.code === 0 ? textOf(result) : null;
  });
}

/** Gives the real index this content, or keeps its content if `tree` is null. `sparse` lists the files left out. */
export function writeIndex(
  checkout: Checkout,
  { tree, sparse }: { tree: string | null; sparse?: Uint8Array },
  options: RunOptions,
): Promise<void> {
  const { root, privateGitDir } = checkout;
  return withIndexCopy(checkout, options, async (scratch, copy) => {
    if (tree) await git(root, ["read-tree", "--reset", "-i", tree], scratch);
    if (sparse?.length) {
      await git(root, ["update-index", "-z", "--skip-worktree", "--stdin"], { ...scratch, input: sparse });
    }
    await markSubmodulesUnchanged(root, scratch);
    Deno.renameSync(copy, join(privateGitDir, "index"));
  });
}
