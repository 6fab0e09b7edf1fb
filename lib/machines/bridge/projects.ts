// The repositories that hold the commits which another machine has sent. Sessions work in worktrees of them.
import { dirname, join } from "node:path";
import { loginEnv } from "../../client/login_env.ts";
import { failure } from "../../i18n/failure.ts";
import {
  ifPresent,
  makePrivateDir,
  namesIn,
  pathExists,
  readStoredJson,
  removeIfPresent,
  replaceFile,
  writeAll,
} from "../../os/files.ts";
import { git, tryGit } from "../../os/git.ts";
import type { Handlers } from "../../protocol/method.ts";
import type { Home } from "../../store/home.ts";
import { readAt } from "../../store/line_file.ts";
import { lstatOrNull, readLines } from "../../worktree/git/disk.ts";
import { withFolderLock } from "../../worktree/git/folder_lock.ts";
import { joinLines } from "../../worktree/git/names.ts";
import { commitAt, currentBranch } from "../../worktree/git/refs.ts";
import type { GitOptions } from "../../worktree/types.ts";
import { isComplete, readPack, writePack } from "../code/pack.ts";
import { type BridgeCalls, CHUNK_BYTES, type CodeUpdate, type SentRef } from "./api.ts";

type ProjectCalls = Omit<BridgeCalls, "ping" | "replaceDaemon" | "runDoctor" | "findDir">;

/** Files in transit, and the checkouts of reviews, are deleted after this long. */
const KEPT_MS = 24 * 3600_000;

function inside(folder: string, name: string): string {
  if (!/^\w[\w.-]*$/.test(name)) throw failure("usage", "badCall", `"${name}" is no name for a file`);
  makePrivateDir(folder);
  return join(folder, name);
}

/** Returns whether anything was deleted. */
function removeOld(folder: string): boolean {
  const old = namesIn(folder).map((name) => join(folder, name))
    .filter((path) => Date.now() - (lstatOrNull(path)?.mtime?.getTime() ?? Date.now()) > KEPT_MS);
  for (const path of old) removeIfPresent(path, { recursive: true });
  return old.length > 0;
}

/** The stamps of the included files that the repository's checkout has. */
function includedRecord(dir: string): { stamps: Map<string, string>; save(): void } {
  const path = join(dir, ".git/codemonkey-included.json");
  const stamps = new Map(readStoredJson<[string, string][]>(path) ?? []);
  return { stamps, save: () => replaceFile(path, JSON.stringify([...stamps])) };
}

/** A branch follows the sender's only while it has no commits from here, and no session works on it. */
async function mayMove(dir: string, ref: string, options: GitOptions): Promise<boolean> {
  const [tip, sent] = await Promise.all([ref, `refs/sent/${ref}`].map((name) => commitAt(dir, name, options)));
  if (tip === null) return true;
  const [, ...worktrees] = (await git(dir, ["worktree", "list", "--porcelain"], options)).split("\n\n");
  return tip === sent && !worktrees.some((entry) => entry.split("\n").includes(`branch ${ref}`));
}

/** Returns the name that the commit goes by from now on. */
async function setRef(dir: string, { commit, ref }: SentRef, isHead: boolean, options: GitOptions): Promise<string> {
  const name = ref?.replace(/^refs\/(heads|remotes)\//, "");
  const isCurrent = ref === `refs/heads/${await currentBranch(dir, options)}`;
  if (isCurrent && await commitAt(dir, "HEAD", options) === commit) return name!;
  if (isHead || isCurrent) await git(dir, ["checkout", "--quiet", "--detach", commit], options);
  const transaction = joinLines([`update ${ref} ${commit}`, `update refs/sent/${ref} ${commit}`]);
  const hasMoved = ref !== null && await mayMove(dir, ref, options) &&
    (await tryGit(dir, ["update-ref", "--stdin"], { ...options, input: transaction })).code === 0;
  if (hasMoved && (isHead || isCurrent)) await git(dir, ["symbolic-ref", "HEAD", ref], options);
  if (!hasMoved) await git(dir, ["update-ref", `refs/sent/commits/${commit}`, commit], options);
  return hasMoved ? name! : commit;
}

async function updateProject(
  { dir, pack }: { dir: string; pack: string | null },
  { shallow, refs, identity, included }: CodeUpdate,
  options: GitOptions,
): Promise<{ dir: string; names: string[]; wanted: string[] }> {
  const shallowFile = join(dir, ".git/shallow");
  if (shallow.length) replaceFile(shallowFile, `${[...new Set([...readLines(shallowFile), ...shallow])].join("\n")}\n`);
  // A call that is repeated finds the pack already read.
  if (pack && pathExists(pack)) await readPack(dir, { path: pack, strict: false }, options);
  if (pack) removeIfPresent(pack);
  if (!await isComplete(dir, refs.map(({ commit }) => commit), options)) throw failure("failed", "packFailed", dir);
  for (const [key, value] of Object.entries(identity)) await git(dir, ["config", "--", key, value], options);

  const { stamps, save } = includedRecord(dir);
  const listed = new Map(included.map(({ path, stamp }) => [path, stamp]));
  for (const [path, stamp] of stamps) {
    if (listed.get(path) === stamp && lstatOrNull(join(dir, path))) continue;
    removeIfPresent(join(dir, path));
    stamps.delete(path);
  }
  save();
  const names = [];
  for (const [index, ref] of refs.entries()) names.push(await setRef(dir, ref, index === 0, options));
  return { dir, names, wanted: [...listed.keys()].filter((path) => !stamps.has(path)) };
}

export function projectHandlers(home: Home): Handlers<ProjectCalls> {
  const [transfers, reviews] = [join(home.repos, ".transfers"), join(home.repos, ".reviews")];
  const folderOf = (project: string): string => project.split("/").reduce(inside, home.repos);
  const gitOptions = async (): Promise<GitOptions> => ({ env: (await loginEnv(home)).env });
  /** Runs an action on a project's repository. A bridge whose link has broken may still be at work on it. */
  const inProject = async <T>(
    project: string,
    action: (dir: string, options: GitOptions) => Promise<T>,
  ): Promise<T> => {
    const [dir, options] = [folderOf(project), await gitOptions()];
    makePrivateDir(dir);
    return await withFolderLock(dir, () => action(dir, options), { waitsUntil: new AbortController().signal });
  };
  return {
    upload({ transfer, offset, data }) {
      using file = Deno.openSync(inside(transfers, transfer), { create: true, write: true, mode: 0o600 });
      file.seekSync(offset, Deno.SeekMode.Start);
      writeAll(file, Uint8Array.fromBase64(data));
      return null;
    },
    download({ transfer, offset }) {
      const path = inside(transfers, transfer);
      using file = ifPresent(() => Deno.openSync(path));
      const bytes = file && readAt(file, offset, CHUNK_BYTES);
      if (!bytes?.length) removeIfPresent(path);
      return bytes?.toBase64() ?? "";
    },
    openProject: ({ project, objectFormat }) =>
      inProject(project, async (dir, options) => {
        removeOld(transfers);
        if (!pathExists(join(dir, ".git/HEAD"))) {
          await git(dir, ["init", "--quiet", ...objectFormat === "sha1" ? [] : ["--object-format=sha256"]], options);
        }
        return [...new Set((await git(dir, ["for-each-ref", "--format=%(objectname)"], options)).split("\n"))];
      }),
    updateProject: (update) =>
      inProject(update.project, (dir, options) => {
        const pack = update.transfer === null ? null : inside(transfers, update.transfer);
        return updateProject({ dir, pack }, update, options);
      }),
    placeFile({ project, transfer, file: { path, stamp, mode, link } }) {
      const dir = folderOf(project);
      const [target, { stamps, save }] = [join(dir, path), includedRecord(dir)];
      if (stamps.get(path) === stamp) return null;
      Deno.mkdirSync(dirname(target), { recursive: true });
      removeIfPresent(target);
      if (link !== null) Deno.symlinkSync(link, target);
      else {
        Deno.chmodSync(inside(transfers, transfer), mode & 0o777);
        Deno.renameSync(inside(transfers, transfer), target);
      }
      stamps.set(path, stamp);
      save();
      return null;
    },
    openReview: ({ project, review, head, snapshot }) =>
      inProject(project, async (dir, options) => {
        const path = inside(reviews, review);
        if (removeOld(reviews)) await git(dir, ["worktree", "prune"], options);
        if (!pathExists(path)) await git(dir, ["worktree", "add", "--quiet", "--detach", path, head], options);
        await git(path, ["read-tree", "-u", "--reset", snapshot], options);
        return path;
      }),
    async packCommit({ project, transfer, commit, known }) {
      const request = { commits: [commit], known, path: inside(transfers, transfer) };
      await writePack(folderOf(project), request, await gitOptions());
      return null;
    },
  };
}
