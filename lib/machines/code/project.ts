// A checkout here that has a repository on another machine, and the commits that travel between the two.
import { basename, join } from "node:path";
import { randomHex } from "../../core/ids.ts";
import type { Session } from "../../core/session/session.ts";
import { failure } from "../../i18n/failure.ts";
import { writeAll } from "../../os/files.ts";
import { git, gitOrNull } from "../../os/git.ts";
import { sha256 } from "../../os/hash.ts";
import type { Home } from "../../store/home.ts";
import { readAt } from "../../store/line_file.ts";
import { INCLUDE_LIST, includedNames } from "../../worktree/create/include.ts";
import { lstatOrNull, readLines, withTempDir } from "../../worktree/git/disk.ts";
import { decodeName } from "../../worktree/git/names.ts";
import { commitAt, currentBranch } from "../../worktree/git/refs.ts";
import { type Checkout, checkoutAt } from "../../worktree/git/repository.ts";
import type { GitOptions } from "../../worktree/types.ts";
import { CHUNK_BYTES, identityOf, type IncludedFile, type SentRef } from "../bridge/api.ts";
import { projectKeyOf, type ProjectRecord } from "../records.ts";
import type { Remote } from "../remote.ts";
import { commitsAmong, isComplete, isObjectId, readPack, writePack } from "./pack.ts";

/** How many pieces are on their way at once, so that the round trip does not limit the speed. */
const IN_FLIGHT = 4;

export interface Errand {
  env: Record<string, string>;
  signal: AbortSignal;
}

async function inTurns<T>(items: T[], action: (item: T) => Promise<unknown>): Promise<void> {
  const queue = items.values();
  await Promise.all(Array.from({ length: IN_FLIGHT }, async () => {
    for (let next; !(next = queue.next()).done;) await action(next.value);
  }));
}

export class Project {
  readonly git: GitOptions;
  #remote: Remote;
  #key: string;
  #signal: AbortSignal;

  private constructor(remote: Remote, key: string, readonly checkout: Checkout, { env, signal }: Errand) {
    this.#remote = remote;
    this.#key = key;
    this.#signal = signal;
    this.git = { env };
  }

  /** Returns null if the folder is in no repository that has a commit. */
  static async at(remote: Remote, { home, dir }: { home: Home; dir: string }, errand: Errand): Promise<Project | null> {
    const checkout = await checkoutAt(dir, { env: errand.env });
    if (!checkout || !await commitAt(checkout.root, "HEAD", { env: errand.env })) return null;
    const { root } = checkout;
    const projects = remote.records.projects;
    const name = basename(root).replace(/^\W|[^\w.-]/g, "_").slice(0, 40);
    const key = Object.keys(projects).find((key) => projects[key]!.root === root) ??
      `${sha256(`${identityOf(home)} ${root}`).slice(0, 10)}/${name || "project"}`;
    if (!projects[key]) remote.records.write("projects", { ...projects, [key]: { root, branches: [], refs: [] } });
    return new Project(remote, key, checkout, errand);
  }

  /** Returns the checkout that a session's code was sent from, or null if it works on a folder of its own machine. */
  static async of(remote: Remote, session: Session, errand: Errand): Promise<Project | null> {
    const projects = remote.records.projects;
    const key = projectKeyOf(session);
    if (!Object.hasOwn(projects, key)) return null;
    const { root } = projects[key]!;
    const checkout = await checkoutAt(root, { env: errand.env });
    if (checkout?.root !== root) throw failure("failed", "repositoryGone", root);
    return new Project(remote, key, checkout, errand);
  }

  get record(): ProjectRecord {
    return this.#remote.records.projects[this.#key]!;
  }

  note(list: "branches" | "refs", names: string[]): void {
    const [{ records }, { record }] = [this.#remote, this];
    if (names.every((name) => record[list].includes(name))) return;
    record[list] = [...new Set([...record[list], ...names])];
    records.write("projects", { ...records.projects, [this.#key]: record });
  }

  /** Returns null if the name means no commit here. */
  async resolve(name: string): Promise<SentRef | null> {
    const { root } = this.checkout;
    const commit = name.startsWith("-") ? null : await commitAt(root, name, this.git);
    if (!commit) return null;
    const ref = await git(root, ["rev-parse", "--symbolic-full-name", name], this.git);
    return { commit, ref: /^refs\/(heads|remotes)\//.test(ref) ? ref : null };
  }

  /**
   * Sends the present commit, and `others`. Returns the repository's folder there, and the names that the commits go by
   * in it, the present one first.
   */
  async send(others: SentRef[] = []): Promise<{ dir: string; names: string[]; head: SentRef }> {
    const [{ root, gitDir }, { link }, project, signal] = [this.checkout, this.#remote, this.#key, this.#signal];
    const setting = async (key: string): Promise<string[][]> => {
      const value = await gitOrNull(root, ["config", key], this.git);
      return value ? [[key, value]] : [];
    };
    const [commit, branch, included, ...identity] = await Promise.all([
      commitAt(root, "HEAD", this.git),
      currentBranch(root, this.git),
      this.#includedFiles(),
      setting("user.name"),
      setting("user.email"),
    ]);
    if (!commit) throw failure("usage", "onNeedsGit", root);
    const head = { commit, ref: branch && `refs/heads/${branch}` };
    const refs = [head, ...others];
    this.note("refs", refs.flatMap(({ ref }) => ref ?? []));
    const objectFormat = commit.length === 40 ? "sha1" : "sha256";
    const tips = await link.call("openProject", { project, objectFormat }, signal);
    const known = Array.isArray(tips) ? tips.filter(isObjectId) : [];
    const commits = refs.map(({ commit }) => commit).filter((commit) => !known.includes(commit));
    const transfer = !commits.length ? null : await withTempDir(async (scratch) => {
      const path = join(scratch, "pack");
      await writePack(root, { commits, known, path }, this.git);
      return await this.#upload(path);
    });
    const shallow = readLines(join(gitDir, "shallow")).filter(isObjectId);
    const update = { project, transfer, shallow, refs, identity: Object.fromEntries(identity.flat()), included };
    const { dir, names, wanted } = await link.call("updateProject", update, signal);
    // The machine can only choose among the files that are listed here.
    const isWanted = new Set(wanted);
    await inTurns(included.filter(({ path }) => isWanted.has(path)), async (file) => {
      const transfer = file.link === null ? await this.#upload(join(root, file.path)) : "";
      await link.call("placeFile", { project, transfer, file }, signal);
    });
    return { dir: String(dir), names: refs.map((_, index) => String(names[index])), head };
  }

  openReview(head: string, snapshot: string): Promise<string> {
    const params = { project: this.#key, review: randomHex(12), head, snapshot };
    return this.#remote.link.call("openReview", params, this.#signal).then(String);
  }

  /** Brings a commit here. It changes no ref. `known` are commits that both sides are likely to have. */
  async fetch(commit: string, known: string[]): Promise<void> {
    const [{ root }, { link, name }, signal] = [this.checkout, this.#remote, this.#signal];
    if (!isObjectId(commit)) throw failure("failed", "badAnswer", name);
    const transfer = randomHex(16);
    const shared = await commitsAmong(root, known, this.git);
    await link.call("packCommit", { project: this.#key, transfer, commit, known: shared }, signal);
    await withTempDir(async (scratch) => {
      const path = join(scratch, "pack");
      using file = Deno.createSync(path);
      for (let offset = 0, data; (data = await link.call("download", { transfer, offset }, signal));) {
        offset += writeAll(file, Uint8Array.fromBase64(data));
      }
      await readPack(root, { path, strict: true }, this.git);
    });
    if (!await isComplete(root, [commit], this.git)) throw failure("failed", "badAnswer", name);
  }

  async #includedFiles(): Promise<IncludedFile[]> {
    const { root } = this.checkout;
    if (!lstatOrNull(join(root, INCLUDE_LIST))) return [];
    const isCommitted = await gitOrNull(root, ["rev-parse", "--quiet", "--verify", `HEAD:${INCLUDE_LIST}`], this.git);
    const paths = [...(await includedNames(root, this.git)).map(decodeName), ...isCommitted ? [] : [INCLUDE_LIST]];
    return [...new Set(paths)].flatMap((path) => {
      const info = lstatOrNull(join(root, path));
      if (!info?.isFile && !info?.isSymlink) return [];
      const link = info.isSymlink ? Deno.readLinkSync(join(root, path)) : null;
      return [{
        path,
        stamp: `${info.size} ${info.mtime?.getTime()} ${info.ctime?.getTime()}`,
        mode: info.mode!,
        link,
      }];
    });
  }

  /** Returns the name of the transfer. */
  async #upload(path: string): Promise<string> {
    const transfer = randomHex(16);
    using file = Deno.openSync(path);
    const pieces = Math.max(1, Math.ceil(file.statSync().size / CHUNK_BYTES));
    await inTurns(Array.from({ length: pieces }, (_, index) => index * CHUNK_BYTES), (offset) => {
      const data = readAt(file, offset, CHUNK_BYTES).toBase64();
      return this.#remote.link.call("upload", { transfer, offset, data }, this.#signal);
    });
    return transfer;
  }
}
