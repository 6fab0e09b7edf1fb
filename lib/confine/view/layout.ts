// Decides which files a confined command can read and write. Whatever is not listed here does not exist for it.
import { resolve } from "node:path";
import { isWithin } from "../../core/paths.ts";
import { wordList } from "../../core/text/word_lists.ts";
import { pathExists } from "../../os/files.ts";
import { isSetupLink, readProvided } from "../../worktree/create/provided.ts";
import { readLines } from "../../worktree/git/disk.ts";
import type { Checkout } from "../../worktree/git/repository.ts";
import type { Worktree } from "../../worktree/types.ts";
import { toolchainPaths } from "./toolchains.ts";

export const SYSTEM_FOLDERS: string[] = wordList(
  Deno.build.os === "darwin"
    ? `/usr /bin /sbin /opt /nix /System/Library /System/Cryptexes /System/Volumes/Preboot /Library /Applications
      /private/etc /private/var/db/timezone /private/var/select`
    : `/usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /opt /sys /nix/store /gnu/store /snap /home/linuxbrew/.linuxbrew
      /run/current-system /var/lib/dpkg /var/cache/fontconfig`,
);

/** The system's own credentials, which root could otherwise read. */
const SYSTEM_SECRETS = wordList(
  `/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/sudoers /etc/sudoers.d /etc/ssh /etc/ssl/private
  /etc/pki/tls/private /etc/letsencrypt /etc/krb5.keytab /etc/kubernetes /etc/rancher /etc/docker /etc/wireguard
  /etc/NetworkManager/system-connections /etc/apt/auth.conf /etc/apt/auth.conf.d /etc/credstore /etc/environment
  /Library/Keychains`,
);

const PACKAGE_FOLDER = /(^|\/)(node_modules|\.?venv|vendor)$/;

export interface Layout {
  tree: string;
  userHome: string;
  /** The worktree's git folder. Commands see their own repository in its place. */
  gitDir: string;
  /** The paths outside the system's folders that commands can read. */
  readable: string[];
  /** The paths that commands can write, besides their temporary folder and their own repository. */
  writable: string[];
  /** The paths below `userHome` that commands have their own version of. */
  privatePaths: string[];
  /** These are hidden even where a folder above them is readable. A readable or writable path below them still shows. */
  hidden: string[];
}

export interface LayoutRequest {
  worktree: Worktree;
  checkout: Checkout;
  env: Record<string, string>;
  codemonkeyHome: string;
  privatePaths: string[];
  /** Further paths, from the config. */
  read: string[];
  write: string[];
}

/** Returns the repository's object store, and those that it borrows objects from. */
export function objectStoresOf(gitDir: string): string[] {
  const stores = new Set([`${gitDir}/objects`]);
  for (const store of stores) {
    for (const line of readLines(`${store}/info/alternates`)) stores.add(resolve(store, line));
  }
  return [...stores].filter(pathExists);
}

/** Returns the folders of packages in the user's checkout that the setup command has linked into the worktree. */
function linkedPackageFolders(worktree: Worktree): string[] {
  const provided = readProvided(worktree);
  return [...provided.keys()].filter((path) => PACKAGE_FOLDER.test(path) && isSetupLink(worktree.path, path, provided))
    .map((path) => `${worktree.repo}/${path}`).filter(pathExists);
}

/** Drops the paths that another path of the list, or a system folder, already shows. */
function withoutCovered(paths: string[], covers: string[]): string[] {
  const all = [...new Set(paths)];
  const isShownBy = (path: string, folder: string): boolean =>
    isWithin(path, folder) && !covers.some((cover) => isWithin(path, cover) && isWithin(cover, folder));
  return all.filter((path) =>
    !SYSTEM_FOLDERS.some((folder) => isShownBy(path, folder)) &&
    !all.some((other) => other !== path && isShownBy(path, other))
  );
}

export function layoutFor(request: LayoutRequest): Layout {
  const { worktree, checkout, env, codemonkeyHome, privatePaths } = request;
  const userHome = resolve(env.HOME || "/nonexistent");
  const tree = checkout.root;
  const own = [userHome, codemonkeyHome, worktree.repo, checkout.gitDir];
  // A toolchain's folder must not bring in the user's own files, nor a folder where programs keep their sockets.
  const isToolchain = (path: string): boolean =>
    !isWithin(path, codemonkeyHome) && !own.some((folder) => isWithin(folder, path)) &&
    !/^\/(var|run|proc|dev|(var\/)?tmp|run\/user\/\d+)$/.test(path);
  const toolchains = toolchainPaths(env, userHome).map((path) => resolve(path)).filter(pathExists).filter(isToolchain);
  const configured = (paths: string[]): string[] =>
    paths.map((path) => resolve(worktree.repo, path.replace(/^~(?=\/|$)/, userHome)))
      .filter((path) => pathExists(path) && !isWithin(Deno.realPathSync(path), codemonkeyHome));
  const [read, write] = [configured(request.read), configured(request.write)];
  const shown = [...read, ...write];

  const hidden = [...own, ...SYSTEM_SECRETS].filter((path) => path !== "/" && pathExists(path))
    .filter((path) => path === codemonkeyHome || !shown.some((folder) => isWithin(path, folder)));
  const ownPaths = privatePaths.filter((path) => !shown.some((folder) => isWithin(`${userHome}/${path}`, folder)));
  const covers = [...hidden, ...ownPaths.map((path) => `${userHome}/${path}`)];
  const repository = [...objectStoresOf(checkout.gitDir), `${checkout.gitDir}/lfs/objects`].filter(pathExists);
  return {
    tree,
    userHome,
    gitDir: checkout.privateGitDir,
    readable: withoutCovered([...toolchains, ...repository, ...linkedPackageFolders(worktree), ...read], covers),
    writable: [tree, ...write],
    privatePaths: ownPaths,
    hidden: [...new Set(hidden)],
  };
}

/** Returns the layout of a box that has only an empty tree below `dir`, and the programs on the PATH. */
export function layoutOfProbe(dir: string, env: Record<string, string>): Layout {
  const [tree, userHome] = [`${dir}/tree`, resolve(env.HOME || "/nonexistent")];
  const programs = toolchainPaths(env, userHome).filter((path) => pathExists(path) && !isWithin(dir, path));
  const readable = withoutCovered(programs.map((path) => resolve(path)), []);
  return { tree, userHome, gitDir: `${dir}/git`, readable, writable: [tree], privatePaths: [], hidden: [] };
}

/** Whether a path outside the box is one that confined commands see too. */
export function isVisible(path: string, { readable, writable, hidden }: Layout): boolean {
  const closest = (folders: string[]): number =>
    Math.max(0, ...folders.filter((folder) => isWithin(path, folder)).map(({ length }) => length));
  return closest([...SYSTEM_FOLDERS, ...readable, ...writable]) > closest(hidden);
}
