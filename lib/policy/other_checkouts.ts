// Finds the checkouts that a session must leave alone: other sessions' worktrees and, if the session has a worktree of
// its own, every other checkout of the same repository.
import { isWithin } from "../core/paths.ts";
import { baseName, type Disk } from "./disk.ts";
import type { PolicyContext } from "./types.ts";

/** Returns the root of the session's worktree that contains a real path, or null if there is none. */
function sessionTreeOf(path: string, { codemonkeyHome }: PolicyContext): string | null {
  const sessions = `${codemonkeyHome}/sessions/`;
  const tree = path.startsWith(sessions) && /^[^/]+\/worktree(?=\/|$)/.exec(path.slice(sessions.length))?.[0];
  return tree ? sessions + tree : null;
}

/** Reads the files in which git records a repository's checkouts, which is quicker than running git. */
function checkoutsSharingWith(tree: string, disk: Disk): string[] {
  const follow = (folder: string, file: string, pattern = /^(.+)/): string[] => {
    const [, path] = pattern.exec(disk.readText(`${folder}/${file}`) ?? "") ?? [];
    return path ? [disk.realPath(path.startsWith("/") ? path : `${folder}/${path}`)] : [];
  };
  const [gitDir] = follow(tree, ".git", /^gitdir: (.+)/).flatMap((own) => follow(own, "commondir"));
  if (!gitDir) return [];
  const linked = disk.listFolder(`${gitDir}/worktrees`).flatMap(({ name }) =>
    follow(`${gitDir}/worktrees/${name}`, "gitdir")
  );
  return [
    gitDir,
    ...[gitDir, ...linked].filter((path) => baseName(path) === ".git").map((path) => disk.realPath(`${path}/..`)),
    // A submodule's git folder is not inside its checkout.
    ...follow(gitDir, "config", /^\s*worktree = "?(.+?)"?$/m),
  ];
}

export class OtherCheckouts {
  #context: PolicyContext;
  #ownTree: string | null;
  #roots: string[];

  constructor(context: PolicyContext, disk: Disk) {
    this.#context = context;
    this.#ownTree = sessionTreeOf(context.workspace, context);
    const roots = this.#ownTree ? checkoutsSharingWith(this.#ownTree, disk) : [];
    this.#roots = roots.map((root) => root.toLowerCase());
  }

  get isInWorktree(): boolean {
    return this.#ownTree !== null;
  }

  /** Whether some text, such as inline code, has the path of one of the checkouts. */
  isNamedIn(text: string): boolean {
    const others = text.replaceAll(this.#ownTree ?? "\0", "").toLowerCase();
    return this.#roots.some((root) => new RegExp(`${RegExp.escape(root)}(?![\\w.-])`).test(others));
  }

  /** Whether a real path is in one of the checkouts. Case is ignored, as it is on macOS. */
  contains(path: string): boolean {
    const tree = sessionTreeOf(path, this.#context);
    if (tree) return tree !== this.#ownTree;
    return this.#roots.some((root) => isWithin(path.toLowerCase(), root));
  }
}
