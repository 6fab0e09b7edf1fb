// Keeps confined commands from changing the files in the tree that a program outside would act on: the agents' settings,
// CodeMonkey's project file and git's hooks. One that exists is made read-only. One that is missing cannot be, so it is
// moved away as soon as it appears.
import { basename, dirname, join } from "node:path";
import { foldersFromRoot, isWithin } from "../../core/paths.ts";
import { makePrivateDir, namesIn, pathExists } from "../../os/files.ts";
import { haveSameBytes, lstatOrNull } from "../../worktree/git/disk.ts";

export interface GuardedFilesState {
  tree: string;
  /** The user's checkout. */
  origin: string;
  /** The folders from the tree's root down to the session's own. */
  folders: string[];
  /** The guarded paths that must stay missing. */
  missing: string[];
  /** The guarded paths that are links, each with its target. */
  links: Record<string, string>;
  /** The guarded paths that exist. */
  present: string[];
  /** Empty folders that were made only so that they could be made read-only. */
  placeholders: string[];
}

export interface GuardRequest {
  tree: string;
  origin: string;
  dir: string;
  /** The names to guard in each folder. */
  names: string[];
  /** The folders that are acted on at once, so that there would be no time to move them away. */
  urgent: string[];
}

export function planGuard({ tree, origin, dir, names, urgent }: GuardRequest): GuardedFilesState {
  const folders = foldersFromRoot(dir).filter((folder) => isWithin(folder, tree));
  const named = folders.flatMap((folder) => names.map((name) => join(folder, name)));
  const paths = [...new Set([join(tree, ".git"), ...named, ...urgent])];
  const links = paths.filter((path) => lstatOrNull(path)?.isSymlink).map((path) => [path, Deno.readLinkSync(path)]);
  return {
    tree,
    origin,
    folders: [...new Set([...folders, ...urgent.flatMap((path) => foldersFromRoot(dirname(path)))])]
      .filter((folder) => isWithin(folder, tree) && lstatOrNull(folder)?.isDirectory),
    missing: paths.filter((path) => !lstatOrNull(path) && !urgent.includes(path)),
    links: Object.fromEntries(links),
    present: paths.filter(lstatOrNull),
    placeholders: urgent.filter((path) => !lstatOrNull(path) && pathExists(dirname(path))),
  };
}

/** Whether everything at `path` is also at `original`. */
function isCopyOf(path: string, original: string): boolean {
  if (!lstatOrNull(path)?.isDirectory) return haveSameBytes(path, original);
  return pathExists(original) && namesIn(path).every((name) => isCopyOf(join(path, name), join(original, name)));
}

/** Accepts a guarded path as it is from now on, because a person has approved a change to it. */
export function acceptChange(state: GuardedFilesState, path: string): void {
  state.missing = state.missing.filter((other) => other !== path);
  delete state.links[path];
  if (!state.present.includes(path)) state.present.push(path);
}

/** Moves away the guarded files that have appeared, and restores replaced links. Returns the paths that it undid. */
export function undoChanges(state: GuardedFilesState, blockedDir: string): string[] {
  const appeared = state.missing.filter(lstatOrNull);
  // A rebase can bring in the settings that the user's own checkout has.
  for (const path of appeared) {
    if (isCopyOf(path, state.origin + path.slice(state.tree.length))) acceptChange(state, path);
  }
  const replaced = Object.entries(state.links)
    .filter(([path, target]) => !lstatOrNull(path)?.isSymlink || Deno.readLinkSync(path) !== target);
  const undone = [...appeared.filter((path) => state.missing.includes(path)), ...replaced.map(([path]) => path)];
  for (const path of undone.filter(lstatOrNull)) {
    makePrivateDir(blockedDir);
    Deno.renameSync(path, join(blockedDir, `${namesIn(blockedDir).length + 1}-${basename(path)}`));
  }
  for (const [path, target] of replaced) Deno.symlinkSync(target, path);
  return undone;
}

/** Returns the real paths that the next command must not be able to write. */
export function readOnlyPaths({ tree, present, placeholders }: GuardedFilesState): string[] {
  for (const path of placeholders) if (!lstatOrNull(path)) Deno.mkdirSync(path);
  return [...present, ...placeholders].filter(pathExists).map((path) => Deno.realPathSync(path))
    .filter((path) => isWithin(path, tree) && path !== tree);
}

export function removePlaceholders({ placeholders }: GuardedFilesState): void {
  for (const path of placeholders) if (lstatOrNull(path)?.isDirectory && !namesIn(path).length) Deno.removeSync(path);
}
