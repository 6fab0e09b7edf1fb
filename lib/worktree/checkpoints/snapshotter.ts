// Takes one snapshot after another of the same checkout. The first is a full capture. A later one asks git what has
// changed since then, and adds only that, so that it stays quick in a large repository.
import { join } from "node:path";
import { fileStamp, removeIfPresent } from "../../os/files.ts";
import type { RunOptions } from "../../os/git.ts";
import { type Capture, capture, tryAddFiles, uncapturedPaths, withinLimits } from "../diff/capture.ts";
import { type CheckoutState, SNAPSHOT_GIT_MS, storeSnapshot } from "../diff/snapshot.ts";
import { findWithheldFiles, type WithheldFiles } from "../diff/withheld.ts";
import { lstatOrNull, withTempDir } from "../git/disk.ts";
import { editTree, type TreeEdits } from "../git/edit_tree.ts";
import { decodeName, encodeName, records } from "../git/names.ts";
import { withObjectStore } from "../git/object_store.ts";
import { commitAt } from "../git/refs.ts";
import { type Checkout, mergeHeadsOf } from "../git/repository.ts";
import { indexEntries, withIndexFile } from "../git/scratch_index.ts";
import type { GitOptions, Snapshot, Worktree } from "../types.ts";

/** Files are hashed again for each snapshot until the next full capture, so one is made when there are more than this. */
const MAX_CHANGES = 200;
/** Git reads every file that was written in the same second as the index, until the index is written again. */
const RACY_MS = 1500;
const RULE_FILE = /(^|\/)\.git(ignore|attributes|modules)$/;

interface Base {
  captured: Capture;
  /** The stamp of the checkout's own index, which decides what counts as tracked. */
  stamp: string;
  at: number;
  isRefreshed: boolean;
  /** The tracked files that were missing and match an ignore rule. Git would not report one that comes back. */
  deleted: string[];
  withholding?: WithheldFiles;
}

export class Snapshotter {
  #base: Base | null = null;
  #options: RunOptions;

  /** `index` is a temporary file, which is kept between snapshots. */
  constructor(
    readonly checkout: Checkout,
    readonly place: { store: string; index: string; worktree?: Worktree },
    options: GitOptions,
  ) {
    this.#options = { ...withObjectStore(place.store, checkout.gitDir, options), timeoutMs: SNAPSHOT_GIT_MS };
  }

  /** Calls must not overlap. */
  async take(): Promise<Snapshot> {
    const info = lstatOrNull(join(this.checkout.privateGitDir, "index"));
    const stamp = info ? fileStamp(info) : "";
    const state = this.#base?.stamp === stamp && await this.#addChanges(this.#base) || await this.#captureAll(stamp);
    return storeSnapshot(this.checkout, this.place.store, state);
  }

  #tipsWith(head: string | null | undefined): string[] {
    return head ? [head, ...mergeHeadsOf(this.checkout)] : [];
  }

  async #captureAll(stamp: string): Promise<CheckoutState> {
    const { checkout, place: { index, worktree } } = this;
    this.#base = null;
    for (const stale of [index, `${index}.lock`]) removeIfPresent(stale);
    const steps = [
      capture(checkout, { index, bounded: true, worktree }, this.#options),
      commitAt(checkout.root, "HEAD", this.#options),
      records(checkout.root, ["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"], this.#options),
    ] as const;
    // Even if another step fails, the capture must be done with the index before the next snapshot replaces it.
    await Promise.allSettled(steps);
    const [captured, head, ignored] = await Promise.all(steps);
    this.#base = {
      captured,
      stamp,
      at: performance.now(),
      isRefreshed: false,
      deleted: ignored.filter((path) => !this.#isFile(path)),
    };
    return { tree: captured.tree, skipped: uncapturedPaths(captured), tips: this.#tipsWith(head) };
  }

  #isFile(path: string): boolean {
    return lstatOrNull(join(this.checkout.root, decodeName(path)))?.isDirectory === false;
  }

  #status(base: Base): Promise<string[]> {
    const scratch = withIndexFile(this.place.index, this.#options);
    // With optional locks git writes the index, which then has the list of untracked files and newer file times.
    const variables = { ...scratch.variables, GIT_OPTIONAL_LOCKS: base.isRefreshed ? "0" : "1" };
    base.isRefreshed = performance.now() - base.at > RACY_MS;
    const settings = [...scratch.settings!, "core.untrackedCache=true", "status.showUntrackedFiles=all"];
    const flags = ["--branch", "--no-ahead-behind", "--no-renames", "--ignore-submodules=dirty"];
    return records(this.checkout.root, ["status", "--porcelain=v2", "-z", ...flags], {
      ...scratch,
      variables,
      settings,
    });
  }

  /** Returns null if the changes need a full capture. */
  async #addChanges(base: Base): Promise<CheckoutState | null> {
    const { checkout, checkout: { root }, place: { index, worktree } } = this;
    const { captured } = base;
    if (base.deleted.some((path) => this.#isFile(path))) return null;
    const lines = await this.#status(base);
    const head = lines.map((line) => /^# branch\.oid (\w+)/.exec(line)?.[1]).find(Boolean);
    const changed = lines.flatMap((line) => {
      const [, status, mode, path] = /^1 .([^.]) \S+ \d+ \d+ (\d+) \w+ \w+ (.*)$/s.exec(line) ?? [];
      return path ? [{ path, mode: mode!, isDeleted: status === "D" }] : [];
    });
    const untracked = lines.filter((line) => line.startsWith("? ")).map((line) => line.slice(2));
    const paths = [...changed.map(({ path }) => path), ...untracked];
    const isUnusual = (path: string): boolean =>
      RULE_FILE.test(path) || captured.submodules.includes(path) || encodeName(decodeName(path)) !== path;
    if (paths.length > MAX_CHANGES || paths.some(isUnusual)) return null;

    const nested = untracked.filter((path) => path.endsWith("/")).map((path) => path.slice(0, -1));
    const added = untracked.filter((path) => !path.endsWith("/"));
    if (added.length) {
      base.withholding ??= await findWithheldFiles(checkout, worktree, withIndexFile(index, this.#options));
    }
    const withheld = added.length ? await base.withholding!.selectFrom(added) : [];
    const files = [...changed.filter(({ isDeleted }) => !isDeleted).map(({ path }) => path), ...added]
      .filter((path) => !withheld.includes(path));
    const edits = await this.#store(withinLimits(root, files));
    const skipped = [...nested, ...withheld, ...files.filter((path) => !edits.has(path))];
    for (const { path, mode, isDeleted } of changed) {
      if (isDeleted) edits.set(path, null);
      // Where git is told not to trust the file system's modes, it keeps the one that it has.
      else if (edits.has(path)) edits.get(path)!.mode = mode;
    }
    return { tree: await editTree(root, captured.tree, edits, this.#options), skipped, tips: this.#tipsWith(head) };
  }

  /** Writes the files' objects, and returns the entries of those that git could read. */
  async #store(files: string[]): Promise<TreeEdits> {
    if (!files.length) return new Map();
    return await withTempDir(async (dir) => {
      const scratch = withIndexFile(join(dir, "index"), this.#options);
      await tryAddFiles(this.checkout.root, files, scratch);
      return new Map(
        (await indexEntries(this.checkout.root, scratch)).map(({ path, mode, id }) => [path, { mode, id }]),
      );
    });
  }
}
