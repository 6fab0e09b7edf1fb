// A temporary checkout of a commit, in which a session's work is checked. Git keeps no record of it, so removing its
// folder is enough.
import { join } from "node:path";
import { makePrivateDir, namesIn, pathExists, removeIfPresent } from "../../os/files.ts";
import { git } from "../../os/git.ts";
import { lstatOrNull, makeFoldersWritable } from "../git/disk.ts";
import { sessionCheckoutOf } from "../git/repository.ts";
import { statusOf } from "../save/ignored.ts";
import { splitKeptAndDeleted } from "../save/rebuildable.ts";
import type { GitOptions, Worktree } from "../types.ts";
import { copyGitCryptKeys } from "./git_crypt.ts";
import { copyIncluded } from "./include.ts";
import { cloneSubmodules } from "./submodules.ts";

const PACKAGES = /(^|\/)node_modules$/;

export function removeScratchTree(dir: string): void {
  if (lstatOrNull(dir)) makeFoldersWritable(dir);
  removeIfPresent(dir, { recursive: true });
}

/** Checks the commit out below `dir`, with its submodules and the files that `.worktreeinclude` lists. */
export async function createScratchTree(
  session: Worktree,
  { dir, commit }: { dir: string; commit: string },
  options: GitOptions,
): Promise<Worktree> {
  const { gitDir, repo } = session;
  const [privateGitDir, root] = [join(dir, "git"), join(dir, "worktree")];
  for (const folder of [privateGitDir, root]) makePrivateDir(folder);
  const files = { commondir: gitDir, gitdir: join(root, ".git"), HEAD: commit };
  for (const [name, text] of Object.entries(files)) Deno.writeTextFileSync(join(privateGitDir, name), `${text}\n`);
  Deno.writeTextFileSync(join(root, ".git"), `gitdir: ${privateGitDir}\n`);
  copyGitCryptKeys([gitDir], privateGitDir);
  await git(root, ["read-tree", "--reset", "-u", "HEAD"], options);
  const scratch = { ...session, path: root };
  await cloneSubmodules({ root, privateGitDir, gitDir }, repo, options);
  await copyIncluded(scratch, options);
  return scratch;
}

/**
 * Returns the ignored files that the session's work may need, each with the place to copy it from. Caches are left out,
 * and so are Python's environments, which would go on using the code at their old path.
 */
export async function ignoredFilesOf(
  worktree: Worktree,
  { keptDir, deleted, into }: { keptDir: string; deleted: string[]; into: string },
  options: GitOptions,
): Promise<[path: string, source: string][]> {
  const below = (root: string, paths: string[]): [string, string][] =>
    paths.map((path): [string, string] => [path, join(root, path)])
      .filter(([, source]) => lstatOrNull(source) && !pathExists(join(source, "pyvenv.cfg")));
  const live = await sessionCheckoutOf(worktree, options);
  if (live) {
    const { kept, deleted } = splitKeptAndDeleted(live.root, (await statusOf(live.root, options)).ignored, new Map());
    return below(live.root, [...kept, ...deleted.filter((path) => PACKAGES.test(path))]);
  }
  const keptBelow = (folder: string): string[] =>
    namesIn(join(keptDir, folder)).map((name) => join(folder, name)).flatMap((path) =>
      lstatOrNull(join(keptDir, path))?.isDirectory && pathExists(join(into, path)) ? keptBelow(path) : [path]
    );
  // The session's packages were deleted when it ended, and the user's own are the closest that there is.
  return [...below(keptDir, keptBelow(".")), ...below(worktree.repo, deleted.filter((path) => PACKAGES.test(path)))];
}
