// Keeps the confined commands' own repository and the session's real worktree in step. Their commits are exported after
// each command, and what has changed in the user's repository is imported before the next.
import { join } from "node:path";
import { settlesWithin } from "../../core/async.ts";
import type { Executor } from "../../executor/mod.ts";
import { ifPresent, makePrivateDir, removeIfPresent, replaceFile } from "../../os/files.ts";
import type { RunOptions } from "../../os/git.ts";
import { signalProcess } from "../../os/process/processes.ts";
import { makeFoldersWritable } from "../../worktree/git/disk.ts";
import type { Checkout } from "../../worktree/git/repository.ts";
import { recordCommitsInReflog } from "../../worktree/branch/own_commits.ts";
import type { Worktree } from "../../worktree/types.ts";
import { currentSystem } from "../system/current.ts";
import type { Folders } from "../folders.ts";
import { objectStoresOf } from "../view/layout.ts";
import * as real from "./exported.ts";
import { type Head, headOf, type Refs, sharedRefs, stampOf } from "./refs.ts";
import { DAMAGED, EXPORT, IMPORT } from "./scripts.ts";
import { copyIfPresent, headText, type Seed, writeSeed } from "./seed.ts";

const SCRIPT_TIMEOUT_MS = 5 * 60_000;
const REF_FILES = ["HEAD", "packed-refs", "refs", "reftable", "logs/HEAD", "MERGE_HEAD"];
/** The files in which git keeps an unfinished operation. */
const OPERATION_FILES = ["MERGE_MSG", "MERGE_MODE", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"];

/** What the two repositories last agreed on. It is stored, so that the daemon can finish for a host that was killed. */
interface State {
  worktree: Worktree;
  checkout: Checkout;
  /** The folders of git and its helpers, if those are not the system's. */
  programs: string[];
  path: string;
  /** The real refs, as the private repository last got or gave them. */
  known: Refs;
  /** The refs that the session may move in the real repository. */
  owned: string[];
  /** The real HEAD and index. */
  head: Head;
  tree: string | null;
  /** The commits that `keepCommits` keeps. */
  kept: string[];
}

export interface RepositoryContext {
  folders: Folders;
  env: Record<string, string>;
  executor: Executor;
}

export class PrivateRepository {
  #context: RepositoryContext;
  #state: State;
  #git: RunOptions;
  #seed: Omit<Seed, "refs" | "head"> | null = null;
  #exported: real.Exported | null = null;
  #stamps = { refs: "", index: "", real: "" };
  #queue: Promise<unknown> = Promise.resolve();

  private constructor(context: RepositoryContext, state: State) {
    this.#context = context;
    this.#state = state;
    this.#git = { env: context.env };
  }

  static async create(
    context: RepositoryContext,
    seed: Omit<Seed, "refs" | "head">,
    place: Pick<State, "worktree" | "programs">,
  ): Promise<PrivateRepository> {
    const { checkout } = seed;
    const { folders, env } = context;
    const options = { env };
    const [known, head, tree] = await Promise.all([
      sharedRefs(checkout, options),
      headOf(checkout, options),
      real.indexTreeOf(checkout, options),
    ]);
    writeSeed(folders.git, { ...seed, refs: known, head });
    for (const name of ["index", "MERGE_HEAD"]) {
      copyIfPresent(join(checkout.privateGitDir, name), join(folders.git, name));
    }
    await real.writeIndex(checkout, { tree: null }, options);
    const owned = [`refs/heads/${place.worktree.branch}`];
    const state = { ...place, checkout, path: env.PATH ?? "", known, owned, head, tree, kept: [] };
    const repository = new PrivateRepository(context, state);
    repository.#seed = seed;
    repository.#stamps = { ...repository.#privateStamps(), real: repository.#realStamp() };
    repository.#save();
    return repository;
  }

  /** Opens the repository that a session's host has left, if there is one. */
  static reopen(context: RepositoryContext): PrivateRepository | null {
    const text = ifPresent(() => Deno.readTextFileSync(join(context.folders.root, "git.json")));
    return text ? new PrivateRepository(context, JSON.parse(text)) : null;
  }

  /** Whether a command has moved a ref since the last export. Nobody needs to wait for the export of an index alone. */
  get hasNewRefs(): boolean {
    return this.#privateStamps().refs !== this.#stamps.refs;
  }

  /** Resolves once no export or import is under way. */
  get settled(): Promise<unknown> {
    return this.#queue;
  }

  /** Carries the commands' commits, branch, HEAD and index over to the real worktree. */
  export(): Promise<void> {
    return this.#inTurn(() => this.#export());
  }

  /** `afterOutsideCommand` also takes over a merge or a rebase which that command has left unfinished. */
  import({ afterOutsideCommand = false } = {}): Promise<void> {
    if (!afterOutsideCommand && this.#realStamp() === this.#stamps.real) return Promise.resolve();
    return this.#inTurn(async () => {
      if (!afterOutsideCommand && this.#realStamp() === this.#stamps.real) return;
      await this.#export();
      await this.#import(afterOutsideCommand);
    });
  }

  /**
   * Prepares for a command that runs outside, such as a push. The new branches and tags that it needs are created in the
   * real repository, and belong to the session from then on. `isWanted` gets each one's short name.
   */
  publish(isWanted: (name: string, facts: { isCurrent: boolean; isOnRemote: boolean }) => boolean): Promise<void> {
    return this.#inTurn(async () => {
      await this.#export();
      const { checkout, known, owned } = this.#state;
      if (!this.#exported) return;
      for (const [ref, to] of Object.entries(this.#exported.refs)) {
        const name = ref.replace(/^refs\/\w+\//, "");
        const isOnRemote = Object.keys(known).some((other) =>
          other.startsWith("refs/remotes/") && other.endsWith(`/${name}`)
        );
        if (ref in known || !isWanted(name, { isCurrent: ref === this.#exported.head.ref, isOnRemote })) continue;
        if (!await real.moveRef(checkout, { ref, to }, this.#git)) continue;
        known[ref] = to;
        owned.push(ref);
      }
      await this.#applyRefs(this.#exported);
      this.#save();
    });
  }

  #inTurn(step: () => Promise<void>): Promise<void> {
    const done = this.#queue.then(step);
    this.#queue = done.catch(() => "its caller reports it");
    return done;
  }

  #save(): void {
    replaceFile(join(this.#context.folders.root, "git.json"), JSON.stringify(this.#state));
  }

  #privateStamps(): { refs: string; index: string } {
    const { git } = this.#context.folders;
    return { refs: stampOf(git, [...REF_FILES, "objects/info"]), index: stampOf(git, ["index"]) };
  }

  #realStamp(): string {
    const { gitDir, privateGitDir } = this.#state.checkout;
    return stampOf(gitDir, REF_FILES.slice(1, 4)) + stampOf(privateGitDir, ["HEAD", "reftable", "index", "FETCH_HEAD"]);
  }

  /** Runs one of the scripts confined, in a new folder that `prepare` fills. Returns that folder and the exit code. */
  async #run(script: string, prepare: (dir: string) => void): Promise<{ dir: string; code: number }> {
    const { folders, env, executor } = this.#context;
    const { worktree, checkout, programs, path } = this.#state;
    const dir = join(folders.root, "transfer");
    ifPresent(() => makeFoldersWritable(dir));
    removeIfPresent(dir, { recursive: true });
    makePrivateDir(dir);
    prepare(dir);
    const access = { readable: [...programs, ...objectStoresOf(checkout.gitDir)], writable: [folders.git, dir] };
    const command = ["/bin/sh", "-c", script, "sh", dir, worktree.base];
    const child = executor.spawn((await currentSystem()).wrapAlone(command, access, { ...env, PATH: path }), {
      cwd: "/",
      env: { PATH: path, GIT_DIR: folders.git, GIT_WORK_TREE: dir, LC_ALL: "C" },
      stderr: "null",
    });
    child.stdout.cancel();
    if (!await settlesWithin(child.exited, SCRIPT_TIMEOUT_MS)) signalProcess(-child.pid, "SIGKILL");
    return { dir, code: (await child.exited).exitCode ?? 1 };
  }

  async #export(): Promise<void> {
    const stamps = this.#privateStamps();
    if (stamps.refs === this.#stamps.refs && stamps.index === this.#stamps.index) return;
    Object.assign(this.#stamps, stamps);
    const state = this.#state;
    const { checkout, worktree } = state;
    const had = [worktree.base, state.head.commit ?? [], state.tree ?? [], state.kept].flat();
    const { dir, code } = await this.#run(EXPORT, (dir) => {
      const known = Object.entries(state.known).map(([ref, id]) => `${id} ${ref}\n`);
      Deno.writeTextFileSync(join(dir, "known"), known.join(""));
      Deno.writeTextFileSync(join(dir, "had"), had.map((id) => `${id}\n`).join(""));
    });
    if (code === DAMAGED && this.#seed) await this.#replace(this.#seed);
    if (code !== 0) throw new Error(code === DAMAGED ? "a command has damaged its repository" : `exit code ${code}`);

    const exported = real.parseExported(dir);
    const wasInStep = this.#realStamp() === this.#stamps.real;
    if (JSON.stringify(exported) === JSON.stringify(this.#exported)) return;
    await real.receiveObjects(checkout, { pack: join(dir, "pack"), exported, had }, this.#git);
    real.receiveLargeFiles(this.#context.folders.git, checkout.gitDir);
    recordCommitsInReflog(worktree, new TextDecoder().decode(real.readOutput(join(dir, "reflog"))));
    await this.#applyRefs(exported);
    const tree = exported.tree ?? exported.head.commit;
    if (tree && tree !== state.tree) {
      await real.writeIndex(checkout, {
        tree,
        sparse: exported.tree ? real.readOutput(join(dir, "sparse")) : undefined,
      }, this.#git);
      state.tree = exported.tree ?? await real.indexTreeOf(checkout, this.#git);
    }
    real.setMerging(checkout, exported.merging);
    this.#exported = exported;
    if (wasInStep) this.#stamps.real = this.#realStamp();
    this.#save();
  }

  async #applyRefs({ head, refs, stashes }: real.Exported): Promise<void> {
    const state = this.#state;
    const { checkout, known } = state;
    for (const ref of state.owned) {
      const to = refs[ref];
      if (to && to !== known[ref] && await real.moveRef(checkout, { ref, from: known[ref], to }, this.#git)) {
        known[ref] = to;
      }
    }
    const others = Object.entries(refs).filter(([ref, id]) => known[ref] !== id).map(([, id]) => id);
    const kept = [...new Set([...others, ...stashes])];
    await real.keepCommits(checkout, { before: state.kept, now: kept }, this.#git);
    state.kept = kept;
    if (!head.commit) return;
    // On any branch but its own, the session's real HEAD is detached.
    const isOwn = head.ref !== null && state.owned.includes(head.ref) && known[head.ref] === head.commit;
    const wanted = { ref: isOwn ? head.ref : null, commit: head.commit };
    if (headText(wanted) !== headText(state.head)) await real.setHead(checkout, wanted, this.#git);
    state.head = wanted;
  }

  async #import(takesOperation: boolean): Promise<void> {
    const state = this.#state;
    const { checkout, known } = state;
    this.#stamps.real = this.#realStamp();
    const [refs, head, tree] = await Promise.all([
      sharedRefs(checkout, this.#git),
      headOf(checkout, this.#git),
      real.indexTreeOf(checkout, this.#git),
    ]);
    // A branch that commands have moved, or are on, stays as they have it. The real worktree's own branch moves along
    // with its index.
    const { refs: own = {}, head: ownHead = state.head } = this.#exported ?? {};
    const isInUse = (ref: string): boolean =>
      own[ref] !== undefined && own[ref] !== known[ref] || ref === ownHead.ref && ref !== head.ref;
    const changed = Object.keys({ ...known, ...refs }).filter((ref) => refs[ref] !== known[ref] && !isInUse(ref));
    const moved = headText(head) !== headText(state.head);
    const files = [
      "FETCH_HEAD",
      ...tree !== state.tree ? ["index", "MERGE_HEAD"] : [],
      ...takesOperation ? OPERATION_FILES : [],
    ];
    if (!changed.length && !moved && files.length === 1) return;
    const { code } = await this.#run(IMPORT, (dir) => {
      const updates = changed.map((ref) => refs[ref] ? `update ${ref} ${refs[ref]}\n` : `delete ${ref}\n`);
      Deno.writeTextFileSync(join(dir, "updates"), updates.join(""));
      makePrivateDir(join(dir, "files"));
      for (const name of files) copyIfPresent(join(checkout.privateGitDir, name), join(dir, "files", name));
      if (moved) Deno.writeTextFileSync(join(dir, "files/HEAD"), headText(head));
    });
    if (code !== 0) throw new Error(`exit code ${code}`);
    for (const name of takesOperation ? OPERATION_FILES : []) {
      removeIfPresent(join(checkout.privateGitDir, name), { recursive: true });
    }
    for (const ref of changed) {
      if (refs[ref]) known[ref] = refs[ref];
      else delete known[ref];
      delete own[ref];
    }
    Object.assign(state, { head, tree });
    if (moved && this.#exported) this.#exported.head = head;
    Object.assign(this.#stamps, this.#privateStamps());
    this.#save();
  }

  /** Replaces a damaged repository with a new copy of the real one. The files in the tree stay as they are. */
  async #replace(seed: Omit<Seed, "refs" | "head">): Promise<void> {
    const state = this.#state;
    const { checkout } = state;
    [state.known, state.head] = await Promise.all([sharedRefs(checkout, this.#git), headOf(checkout, this.#git)]);
    await this.#run(IMPORT, (dir) => {
      for (const name of ["replace", "updates"]) Deno.writeTextFileSync(join(dir, name), "");
      writeSeed(join(dir, "files"), { ...seed, refs: state.known, head: state.head });
      copyIfPresent(join(checkout.privateGitDir, "index"), join(dir, "files/index"));
    });
    // The commits that were kept have no ref in the new copy, and must not be dropped for that.
    [state.kept, this.#exported] = [[], null];
    Object.assign(this.#stamps, this.#privateStamps());
    this.#save();
  }
}
