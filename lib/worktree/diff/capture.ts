import { join } from "node:path";
import { git, GitError, type RunOptions, tryGit } from "../../os/git.ts";
import { isAtInitialCommit } from "../create/submodules.ts";
import { decodeName, joinRaw, parseNameStatus, records } from "../git/names.ts";
import type { Checkout } from "../git/repository.ts";
import { copyIndex, withIndexFile } from "../git/scratch_index.ts";
import { isIncomplete } from "../save/incomplete.ts";
import type { Worktree } from "../types.ts";
import { findWithheldFiles } from "./withheld.ts";

const MAX_FILE_BYTES = 8 * 1024 * 1024;
const MAX_TOTAL_BYTES = 64 * 1024 * 1024;
const MAX_FILES = 5000;
/** Limits the attempts to add files. Isolating one bad file takes two attempts for each halving of the list. */
const MAX_TRIES = 200;

/** The result of capturing a checkout. Its paths are raw (see `git/names.ts`). */
export interface Capture {
  /** The git tree of the staged files. */
  staged: string;
  /** The git tree of the files on disk that are not ignored. */
  tree: string;
  submodules: string[];
  /** The submodules whose pointer has been updated while their checkout has not. */
  staleSubmodules: string[];
  /** Untracked repositories. Git could record only a pointer to them. */
  nested: string[];
  /** Files that git could not add, or that are beyond the limits. */
  skipped: string[];
  /** Those of `skipped` that are beyond the limits. */
  beyondLimits: string[];
  /** New secret files, and files that were provided to the worktree. Neither `staged` nor `tree` contains them. */
  withheld: string[];
}

export interface CaptureRequest {
  /** The path of a temporary file, which becomes the index of the captured tree. */
  index: string;
  /** If true, files beyond the size and count limits are skipped to save time. */
  bounded?: boolean;
  /** Set if the checkout is a session's worktree. */
  worktree?: Worktree;
}

/** Records a checkout's files as a git tree, without changing the files, the checkout's index or any ref. */
export async function capture(checkout: Checkout, request: CaptureRequest, options: RunOptions): Promise<Capture> {
  const { root } = checkout;
  const submodules = await copyIndex(checkout, request.index, options);
  const scratch = withIndexFile(request.index, options);
  const remove = (paths: string[]): Promise<string> =>
    git(root, ["update-index", "-z", "--force-remove", "--stdin"], { ...scratch, input: joinRaw(paths) });
  const compare = ["diff-files", "-z", "--name-status", "--no-renames", "--ignore-submodules=dirty"];
  const listUntracked = (): Promise<string[]> =>
    records(root, ["ls-files", "-z", "--others", "--exclude-standard"], scratch);
  const examine = (): Promise<[string, string[], string[]]> =>
    Promise.all([git(root, ["write-tree"], scratch), records(root, compare, scratch), listUntracked()]);
  // Usually nothing has to be removed from the index, so these commands run side by side and are repeated if need be.
  const [withholding, examined] = await Promise.all([
    findWithheldFiles(checkout, request.worktree, scratch),
    examine(),
  ]);
  const [staged, differences, untrackedAtFirst] = withholding.staged.length
    ? await remove(withholding.staged).then(examine)
    : examined;
  const changes = parseNameStatus(differences);
  const deleted = changes.filter(({ status }) => status === "D").map(({ path }) => path);
  const removes = deleted.length > 0 && !isIncomplete(checkout);
  if (removes) await remove(deleted);
  // A deleted entry hides a repository that has taken its place.
  const untracked = removes ? await listUntracked() : untrackedAtFirst;
  const staleSubmodules: string[] = [];
  for (const { path } of changes.filter(({ path }) => request.worktree && submodules.includes(path))) {
    if (await isAtInitialCommit(join(root, decodeName(path)), options)) staleSubmodules.push(path);
  }
  const modified = changes.filter(({ status, path }) => status !== "D" && !staleSubmodules.includes(path)).map((
    { path },
  ) => path);
  const added = untracked.filter((path) => !path.endsWith("/"));
  const files = [...modified, ...added];
  const chosen = new Set(request.bounded ? withinLimits(root, files) : files);
  const beyondLimits = files.filter((path) => !chosen.has(path));
  const withheld = await withholding.selectFrom(added.filter((path) => chosen.has(path)));
  for (const path of withheld) chosen.delete(path);
  const failed = await tryAddFiles(root, [...chosen], scratch);
  return {
    staged,
    tree: removes || chosen.size ? await git(root, ["write-tree"], scratch) : staged,
    submodules,
    staleSubmodules,
    nested: untracked.filter((path) => path.endsWith("/")).map((path) => path.slice(0, -1)),
    skipped: [...failed, ...beyondLimits],
    beyondLimits,
    withheld: [...new Set([...withholding.staged, ...withheld])],
  };
}

/** Returns the id of the tree that a capture without limits would have. The further files are hashed, but not stored. */
export async function unboundedTreeOf(
  checkout: Checkout,
  { tree, beyondLimits }: Capture,
  { index, worktree }: CaptureRequest,
  options: RunOptions,
): Promise<string> {
  if (!beyondLimits.length) return tree;
  const scratch = withIndexFile(index, options);
  const withheld = new Set(await (await findWithheldFiles(checkout, worktree, scratch)).selectFrom(beyondLimits));
  await tryAddFiles(checkout.root, beyondLimits.filter((path) => !withheld.has(path)), scratch, ["--info-only"]);
  return await git(checkout.root, ["write-tree", "--missing-ok"], scratch);
}

/** Returns the paths that are missing from the captured tree although git does not ignore them. */
export function uncapturedPaths({ nested, skipped, withheld }: Capture): string[] {
  return [...nested, ...skipped, ...withheld];
}

export function withinLimits(root: string, files: string[]): string[] {
  let total = 0;
  return files.slice(0, MAX_FILES).filter((path) => {
    const size = sizeOf(join(root, decodeName(path)));
    if (size > MAX_FILE_BYTES || total + size > MAX_TOTAL_BYTES) return false;
    total += size;
    return true;
  });
}

function sizeOf(path: string): number {
  try {
    return Deno.lstatSync(path).size;
  } catch {
    // The file is gone or inaccessible, or its name is not UTF-8. Git deals with each case when it adds the file.
    return 0;
  }
}

/**
 * Adds as many files as possible, and returns the rest. `git add --ignore-errors` is not enough, because it aborts when
 * a filter fails.
 */
export async function tryAddFiles(
  root: string,
  files: string[],
  options: RunOptions,
  flags: string[] = [],
): Promise<string[]> {
  const args = ["update-index", "-z", "--add", "--remove", "--replace", ...flags, "--stdin"];
  let tries = 0;
  const add = async (batch: string[]): Promise<string[]> => {
    if (!batch.length || ++tries > MAX_TRIES) return batch;
    const result = await tryGit(root, args, { ...options, input: joinRaw(batch) });
    if (result.code === null) throw new GitError(args, result);
    if (result.code === 0) return [];
    if (batch.length === 1) return batch;
    const half = batch.length >> 1;
    return [...await add(batch.slice(0, half)), ...await add(batch.slice(half))];
  };
  return await add(files);
}
