// Takes a checkpoint of the session's files at the start and at the end of each turn.
import { messageOf, SerialQueue, settlesWithin } from "../../core/async.ts";
import type { SessionEvent } from "../../core/session/events.ts";
import { makePrivateDir } from "../../os/files.ts";
import { findGit, GitError } from "../../os/git.ts";
import { withSessionMark } from "../../os/self.ts";
import { addCheckpoint } from "../../worktree/checkpoints/history.ts";
import { Snapshotter } from "../../worktree/checkpoints/snapshotter.ts";
import { changedEvent } from "../../worktree/diff/count.ts";
import { readSnapshot } from "../../worktree/diff/session_diff.ts";
import { finishInterruptedUpdate } from "../../worktree/git/file_update.ts";
import { withFolderLock } from "../../worktree/git/folder_lock.ts";
import { checkoutAt } from "../../worktree/git/repository.ts";
import type { GitOptions, Snapshot } from "../../worktree/types.ts";
import type { SessionCheckpoints, SessionContext } from "../session_context.ts";
import { watchFiles } from "./watch_files.ts";

/** The longest that a turn waits for its checkpoint, not counting the wait for an undo or a sync. */
const TURN_WAIT_MS = 10_000;

export class Checkpoints implements SessionCheckpoints {
  turnReady: Promise<unknown> = Promise.resolve();
  #session: SessionContext;
  #git: GitOptions;
  #snapshotter: Snapshotter | null = null;
  #queue = new SerialQueue();
  #latest: Snapshot | null = null;
  /** The turn whose start has a checkpoint, and whose end has none yet. */
  #openTurn: number | null = null;
  #watch: Disposable | null = null;
  #lastWarning = "";

  constructor(session: SessionContext) {
    this.#session = session;
    this.#git = { env: withSessionMark(session.spec.id, session.spec.env) };
  }

  /** Resolves with null where git has no checkout. */
  take(): Promise<Snapshot | null> {
    return this.#queue.run(() => this.#snapshot());
  }

  async refresh(): Promise<string | null> {
    const snapshot = await this.#queue.run(() => this.#session.ending ? Promise.resolve(null) : this.#snapshot())
      .catch(this.#warn);
    return snapshot?.tree ?? null;
  }

  onEvent(event: SessionEvent): void {
    if (this.#session.ending) return;
    if (event.type === "turn.started") this.turnReady = this.#startTurn(event.number!);
    else if (event.type === "turn.finished" && this.#session.journal.view.turn === null) {
      this.#queue.run(() => this.#endTurn()).catch(this.#warn);
    } else if (/^(check|work)\./.test(event.type)) queueMicrotask(() => this.#watchWhileChecked());
  }

  /** Takes the last snapshot, once the session's processes have ended. */
  close(): Promise<Snapshot | null> {
    this.#watch?.[Symbol.dispose]();
    return this.#queue.run(async () => {
      const { worktree, check } = this.#session.journal.view.session;
      if (this.#openTurn !== null) return await this.#endTurn();
      return worktree && !check ? null : await this.#snapshot();
    });
  }

  #warn = (error: unknown): null => {
    const message = `No checkpoint of the files: ${messageOf(error)}`;
    if (message !== this.#lastWarning && !this.#session.ending) {
      this.#session.journal.record({ type: "session.error", message, fatal: false });
    }
    this.#lastWarning = message;
    return null;
  };

  async #snapshot(): Promise<Snapshot | null> {
    const { journal, spec: { dir } } = this.#session;
    const { paths, view: { session } } = journal;
    if (!this.#snapshotter) {
      const checkout = findGit(this.#git.env) && await checkoutAt(dir, this.#git);
      if (!checkout) return null;
      makePrivateDir(paths.scratch);
      const place = {
        store: paths.snapshots,
        index: `${paths.scratch}/index`,
        worktree: session.worktree ?? undefined,
      };
      this.#snapshotter = new Snapshotter(checkout, place, this.#git);
    }
    await finishInterruptedUpdate(this.#snapshotter.checkout, this.#git);
    const snapshot = await this.#snapshotter.take();
    const known = session.tree ?? this.#latest?.tree ?? snapshot.tree;
    if (snapshot.tree !== known) {
      const files = { checkout: this.#snapshotter.checkout, start: readSnapshot(paths, "start"), snapshot };
      const event = await changedEvent(session, files, this.#git).catch((error) => {
        // The session's end kills a git that is still counting. The last snapshot then counts again.
        if (error instanceof GitError && error.why[0] === "killed") throw error;
        return this.#warn(error);
      });
      journal.record(event ?? { type: "work.changed", tree: snapshot.tree });
    }
    return this.#latest = snapshot;
  }

  /**
   * An undo or a sync holds the lock of the session's folder, and the turn must not begin before it is done. The lock is
   * shared here, because an exclusive one marks a save, during which a hung host is not killed.
   */
  async #startTurn(turn: number): Promise<void> {
    const { paths } = this.#session.journal;
    let isLate = false;
    const taking = (): Promise<void> =>
      this.#queue.run(async () => {
        const before = await this.#snapshot();
        if (!before || isLate) return;
        addCheckpoint(paths.snapshots, { turn, before });
        this.#openTurn = turn;
      });
    await withFolderLock(paths.dir, async () => {
      if (await settlesWithin(taking(), TURN_WAIT_MS)) return;
      isLate = true;
      throw new Error(`git took more than ${TURN_WAIT_MS} ms`);
    }, { shared: true }).catch(this.#warn);
  }

  async #endTurn(): Promise<Snapshot | null> {
    const after = await this.#snapshot();
    const turn = this.#openTurn;
    if (after && turn !== null) addCheckpoint(this.#session.journal.paths.snapshots, { turn, after });
    this.#openTurn = null;
    return after;
  }

  /** A check goes stale when a person or a job changes a file too, so the files are watched while one is fresh. */
  #watchWhileChecked(): void {
    const { journal: { view: { session: { check } } }, ending, log } = this.#session;
    this.#watch?.[Symbol.dispose]();
    const isFresh = !ending && this.#snapshotter && check?.tree && !check.stale;
    this.#watch = isFresh
      ? watchFiles(this.#snapshotter!, check.tree!, { ...this.#git, onChange: () => this.refresh(), log })
      : null;
  }
}
