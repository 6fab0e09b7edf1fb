// The files that a confined session has for as long as its host runs.
import { basename } from "node:path";
import { makePrivateDir, removeIfPresent } from "../os/files.ts";
import type { SessionPaths } from "../store/home.ts";
import { lstatOrNull, makeFoldersWritable } from "../worktree/git/disk.ts";

export interface Folders {
  root: string;
  /** The repository that confined commands work in. */
  git: string;
  /** Holds what commands keep in the home folder, such as package caches. */
  home: string;
  /** The commands' temporary folder. Its path is short, because programs create sockets in it. */
  tmp: string;
  /** The launcher's scripts. Commands cannot see them. */
  scripts: string;
  /** Agent settings that a command has created are moved here. This folder outlasts the host. */
  blocked: string;
  sockets: Record<"launcher" | "proxy" | "inbound", string>;
}

export function foldersOf({ dir, socket }: Pick<SessionPaths, "dir" | "socket">): Folders {
  const root = `${dir}/confined`;
  // No socket's path may be longer than the host's own.
  const sibling = (extension: string): string => socket.replace(/sock$/, extension);
  return {
    root,
    git: `${root}/git`,
    home: `${root}/home`,
    tmp: `${Deno.realPathSync("/tmp")}/${basename(dir)}`,
    scripts: `${root}/scripts`,
    blocked: `${dir}/blocked`,
    sockets: { launcher: sibling("run"), proxy: sibling("out"), inbound: sibling("in") },
  };
}

export function createFolders({ git, home, tmp, scripts }: Folders): void {
  for (const dir of [git, home, scripts]) makePrivateDir(dir);
  // This throws if the folder exists, in which case another user has put it there.
  Deno.mkdirSync(tmp, { mode: 0o700 });
}

/** No confined process may be running. */
export async function removeFolders({ root, tmp, sockets }: Folders): Promise<void> {
  for (const socket of Object.values(sockets)) removeIfPresent(socket);
  for (const dir of [tmp, root]) {
    const info = lstatOrNull(dir);
    if (!info?.isDirectory || info.uid !== Deno.uid()) continue;
    makeFoldersWritable(dir);
    await Deno.remove(dir, { recursive: true });
  }
}
