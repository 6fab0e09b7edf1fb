// Turns a layout into bubblewrap's arguments.
import { isWithin } from "../../core/paths.ts";
import { pathExists } from "../../os/files.ts";
import { lstatOrNull, readLines } from "../../worktree/git/disk.ts";
import type { Folders } from "../folders.ts";
import { isVisible, type Layout, SYSTEM_FOLDERS } from "../view/layout.ts";

/** The last word is the path in the box. */
type Mount = string[];

export const readOnly = (path: string): Mount => ["--ro-bind", path, path];
export const writable = (path: string, from = path): Mount => ["--bind", from, path];

export function systemMounts(): Mount[] {
  return SYSTEM_FOLDERS.filter(pathExists).map((path) =>
    lstatOrNull(path)!.isSymlink && isWithin(Deno.realPathSync(path), "/usr")
      ? ["--symlink", Deno.readLinkSync(path), path]
      : readOnly(path)
  );
}

/** A read-only mount does not stop a connection to a socket, so those in the readable folders are hidden. */
function visibleSockets(layout: Layout): string[] {
  const paths = readLines("/proc/net/unix").flatMap((line) => / (\/.*)$/.exec(line)?.[1] ?? []);
  return [...new Set(paths)].filter((path) => pathExists(path) && Deno.statSync(path).isSocket)
    .map((path) => Deno.realPathSync(path))
    .filter((path) => isVisible(path, layout) && !layout.readable.includes(path) && !layout.writable.includes(path));
}

/** A path below a system folder may be a link, and bubblewrap cannot mount on those. */
function mountPoint(path: string): string {
  return SYSTEM_FOLDERS.some((folder) => isWithin(path, folder)) ? Deno.realPathSync(path) : path;
}

export function mountArgs(layout: Layout, folders: Folders): string[] {
  const { userHome, gitDir } = layout;
  const shown: Mount[] = [
    ...layout.readable.map(readOnly),
    ...layout.writable.map((path) => writable(path)),
    ...layout.privatePaths.map((path) => writable(`${userHome}/${path}`, `${folders.home}/${path}`)),
    writable(gitDir, folders.git),
    // Submodules keep their real repositories, which commands can read but not commit to.
    ...[`${gitDir}/modules`].filter(pathExists).map(readOnly),
  ];
  // Without this, the path to a project in /tmp would be made of folders that commands can write in and move.
  const inTmp = shown.flatMap((mount) => /^(\/var)?\/tmp\/[^/]+(?=\/)/.exec(mount.at(-1)!)?.[0] ?? [])
    .filter((path) => !shown.some((mount) => mount.at(-1) === path));
  const hidden = [...new Set([...inTmp, ...layout.hidden.map(mountPoint), ...visibleSockets(layout)])];
  const emptyFolders = hidden.filter((path) => Deno.statSync(path).isDirectory);
  const mounts: Mount[] = [
    ...systemMounts(),
    ...["/tmp", "/var/tmp", folders.tmp].map((path) => writable(path, folders.tmp)),
    ...hidden.map((path) => emptyFolders.includes(path) ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path]),
    ...shown,
  ];
  // A folder has to be mounted before anything that is below it.
  const depthOf = (mount: Mount): number => mount.at(-1)!.split("/").filter(Boolean).length;
  return [
    ...mounts.toSorted((a, b) => depthOf(a) - depthOf(b)),
    ["--proc", "/proc", "--dev", "/dev"],
    ...[...emptyFolders, "/"].map((path) => ["--remount-ro", path]),
  ].flat();
}
