// Clones the submodules of a new worktree from those in the user's checkout, so that no network is needed.
import { join } from "node:path";
import { isWithin } from "../../core/paths.ts";
import { namesIn, removeIfPresent } from "../../os/files.ts";
import { git, GitError, gitOrNull } from "../../os/git.ts";
import { lstatOrNull, readLines } from "../git/disk.ts";
import { decodeName } from "../git/names.ts";
import { commitAt } from "../git/refs.ts";
import { type Checkout, checkoutAt } from "../git/repository.ts";
import { indexEntries } from "../git/scratch_index.ts";
import { markCheckedOut } from "../save/unfiltered.ts";
import type { GitOptions } from "../types.ts";

/** This file in a clone's git folder contains the commit that was first checked out there. */
const INITIAL_COMMIT_FILE = "codemonkey-filled";

interface Submodule {
  name: string;
  path: string;
  commit: string;
}

export interface SubmoduleFailure {
  path: string;
  reason: string;
}

/** Returns the checkout whose root is exactly this folder, or null if there is none. */
export async function repositoryAt(dir: string, options: GitOptions): Promise<Checkout | null> {
  const checkout = lstatOrNull(join(dir, ".git")) && await checkoutAt(dir, options);
  return checkout?.root === dir ? checkout : null;
}

/** Returns the submodules that `.gitmodules` names, except those that a sparse checkout leaves out. */
async function submodulesOf(root: string, options: GitOptions): Promise<Submodule[]> {
  if (!lstatOrNull(join(root, ".gitmodules"))?.isFile) return [];
  const listing = ["config", "-z", "--file", ".gitmodules", "--get-regexp", "^submodule\\..*\\.path$"];
  const settings = (await gitOrNull(root, listing, options) ?? "").matchAll(/submodule\.([^\n]*)\.path\n([^\0]*)\0/g);
  const names = new Map(settings.map(([, name, path]) => [path!, name!]));
  return (await indexEntries(root, options)).flatMap(({ tag, mode, id, path }) => {
    const name = mode === "160000" && tag !== "S" && names.get(decodeName(path));
    return name ? [{ name, path: decodeName(path), commit: id }] : [];
  });
}

/** Returns the paths of the submodules, at any depth, that are not checked out. */
export async function uninitializedSubmodules(root: string, options: GitOptions): Promise<string[]> {
  const found: string[] = [];
  for (const { path } of await submodulesOf(root, options)) {
    const inner = lstatOrNull(join(root, path, ".git"))
      ? await uninitializedSubmodules(join(root, path), options)
      : [""];
    found.push(...inner.map((name) => join(path, name)));
  }
  return found;
}

async function cloneFrom(
  source: Checkout,
  tree: Checkout,
  { name, path }: Submodule,
  options: GitOptions,
): Promise<void> {
  // These settings apply to this one command, so the config that the worktree shares with the user's checkout is not
  // changed.
  const settings = [
    `submodule.${name}.url=${source.gitDir}`,
    `submodule.${name}.active=true`,
    "protocol.allow=never",
    "protocol.file.allow=always",
  ];
  const update = ["submodule", "--quiet", "update", "--checkout", "--no-fetch", "--no-recommend-shallow"];
  await git(tree.root, [...update, "--", `:(literal)${path}`], { ...options, settings });
  // A push from the worktree should go to the user's remote, and not into the user's submodule.
  const url = await gitOrNull(source.root, ["config", "remote.origin.url"], options);
  if (url) await git(join(tree.root, path), ["config", "remote.origin.url", url], options);
}

/** Removes a partial clone, which would otherwise look like a submodule whose files the agent had deleted. */
async function removeFailedClone(tree: Checkout, dir: string, options: GitOptions): Promise<void> {
  const clone = await repositoryAt(dir, options);
  if (clone && isWithin(clone.gitDir, join(tree.privateGitDir, "modules"))) {
    removeIfPresent(clone.gitDir, { recursive: true });
  }
  for (const name of namesIn(dir)) removeIfPresent(join(dir, name), { recursive: true });
}

/** Clones each empty submodule that is checked out in `origin`, and returns those that could not be cloned. */
export async function cloneSubmodules(
  tree: Checkout,
  origin: string,
  options: GitOptions,
): Promise<SubmoduleFailure[]> {
  const failures: SubmoduleFailure[] = [];
  for (const submodule of await submodulesOf(tree.root, options)) {
    const { path, commit } = submodule;
    const dir = join(tree.root, path);
    if (namesIn(dir).length) continue;
    try {
      const source = await repositoryAt(join(origin, path), options);
      if (!source) continue;
      if (!await commitAt(source.root, commit, options)) {
        failures.push({ path, reason: `${source.root} lacks the commit ${commit}` });
        continue;
      }
      await cloneFrom(source, tree, submodule, options);
      const clone = (await repositoryAt(dir, options))!;
      markCheckedOut(clone);
      Deno.writeTextFileSync(join(clone.gitDir, INITIAL_COMMIT_FILE), commit);
      const inner = await cloneSubmodules(clone, source.root, options);
      failures.push(...inner.map((entry) => ({ ...entry, path: join(path, entry.path) })));
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      await removeFailedClone(tree, dir, options);
      failures.push({ path, reason: error.message });
    }
  }
  return failures;
}

/**
 * Returns whether a submodule is still at the commit that it was cloned at. A merge or rebase in the worktree updates
 * only the submodule's pointer, and recording such a submodule would undo that update.
 */
export async function isAtInitialCommit(dir: string, { env }: GitOptions): Promise<boolean> {
  const clone = await repositoryAt(dir, { env });
  // The repository may be the agent's own, whose config could make git run a program to fetch a missing commit.
  const offline = { env, variables: { GIT_ALLOW_PROTOCOL: "" } };
  return clone !== null &&
    readLines(join(clone.gitDir, INITIAL_COMMIT_FILE))[0] === await commitAt(dir, "HEAD", offline);
}
