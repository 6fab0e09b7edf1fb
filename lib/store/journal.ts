import { ChangeNotifier, messageOf } from "../core/async.ts";
import type { EventBody, SessionEvent } from "../core/session/events.ts";
import { hasEnded, type LaunchSpec, type SessionOrigin } from "../core/session/session.ts";
import { applyEvent, deriveState, initialView, type View } from "../core/session/view.ts";
import { clip } from "../core/text/escape.ts";
import { Failure, failure } from "../i18n/failure.ts";
import { makePrivateDir, writeAll } from "../os/files.ts";
import { RECAP_EVERY, recapOf } from "./derived/recap.ts";
import { DISK_RETRY_MS, hasDiskSpace, PendingWrites } from "./disk_full.ts";
import type { SessionPaths } from "./home.ts";
import { dropUnfinishedLine } from "./line_file.ts";
import { loadView, saveView } from "./meta.ts";

/** The most events that a reader has to fold on top of the checkpoint. */
const CHECKPOINT_EVERY = 1000;
/** While writes fail, up to this many characters of events wait in memory. Beyond that, streamed text is dropped. */
const MAX_BACKLOG = 16 * 1024 * 1024;
/** In characters. A text of this length still fits into a socket message, however much JSON escaping it needs. */
export const MAX_EVENT_TEXT = 8 * 1024 * 1024;

/** Writes a session's event log, and keeps the view that is folded from it. Its owner must hold the session's lock. */
export class Journal {
  /** Notified when events have been written to the file. */
  readonly changes = new ChangeNotifier();
  /** Pending writes to the session's other files. The journal is not finished until these are written too. */
  readonly otherFiles = new PendingWrites();
  /** Called for each event as it is added. */
  onEvent: (event: SessionEvent) => void = () => {};
  /** Set while a full disk stops the session from closing. Callers that need the session closed get this error. */
  closeError: Failure | null = null;
  #isWaitingToRetry = false;
  #file: Deno.FsFile;
  #size: number;
  #backlog = "";
  #writeError: string | null = null;
  #retry?: ReturnType<typeof setTimeout>;
  #checkpointSeq = 0;
  #recapSeq = 0;
  #closed = false;

  /** Continues from `view`, which must be the fold of the session's files. */
  constructor(readonly paths: SessionPaths, readonly view: View) {
    dropUnfinishedLine(paths.events);
    this.#file = Deno.openSync(paths.events, { create: true, append: true, mode: 0o600 });
    this.#size = this.#file.statSync().size;
  }

  static create(paths: SessionPaths, sessionId: string, origin: SessionOrigin & { launch: LaunchSpec }): Journal {
    const created = { seq: 1, ts: new Date().toISOString(), sessionId, type: "session.created", ...origin } as const;
    const view = initialView(created);
    try {
      makePrivateDir(paths.dir);
      Deno.writeTextFileSync(paths.events, `${JSON.stringify(created)}\n`, { createNew: true, mode: 0o600 });
      saveView(paths, view);
    } catch (error) {
      throw failure("failed", "cannotRecord", paths.events, messageOf(error));
    }
    return new Journal(paths, view);
  }

  /** Opens an ended session's log for a new host. */
  static resume(paths: SessionPaths, { confined }: { confined?: boolean } = {}): Journal {
    const journal = new Journal(paths, loadView(paths)!);
    journal.record({ type: "session.resumed", hostPid: Deno.pid, confined }, {
      type: "session.state",
      state: "starting",
    });
    journal.assertWritable();
    return journal;
  }

  /** Whether everything in the view has been written to the file. Only then may the view be shown to others. */
  get isFlushed(): boolean {
    return this.#writeError === null;
  }

  /** Throws while the log cannot be written, so that the caller does not do something that would go unrecorded. */
  assertWritable(): void {
    if (this.#writeError !== null) throw failure("failed", "cannotRecord", this.paths.events, this.#writeError);
  }

  /** Appends the events, followed by a `session.state` event if they change the session's state. */
  record(...bodies: EventBody[]): void {
    if (this.#closed) return;
    const stateBefore = this.view.session.state;
    for (const body of bodies) this.#add(body);
    const state = deriveState(this.view);
    if (state !== this.view.session.state) this.#add({ type: "session.state", state });
    // A host of an older version does not know this event, and learns a caller's permission mode from the checkpoint.
    const changesMode = bodies.some(({ type }) => type === "permission.changed");
    if (this.isFlushed) this.#flush({ milestone: state !== stateBefore || changesMode });
  }

  /** Stops accepting events, and returns whether everything is on disk. If it returns false, it can be called again. */
  finish(): boolean {
    this.#closed = true;
    clearTimeout(this.#retry);
    try {
      this.#write();
      this.#file.syncDataSync();
      this.#writeError = null;
    } catch (error) {
      this.#writeError = messageOf(error);
    }
    this.changes.notify();
    return this.otherFiles.flush() && this.isFlushed;
  }

  /** Stops accepting events, and resolves when everything is on disk, however long the disk stays full. */
  close(): Promise<void> {
    return this.#retryUntil(() => this.finish());
  }

  /**
   * Waits for disk space, for work that must be done before the session closes. Resolves with true if the disk was
   * full.
   */
  async waitForSpace(): Promise<boolean> {
    if (hasDiskSpace(this.paths.dir)) return false;
    await this.#retryUntil(() => hasDiskSpace(this.paths.dir));
    return true;
  }

  /**
   * Triggers the next attempt to close at once. Rejects if that attempt or a later one finds the disk full, and never
   * resolves.
   */
  async retryClosing(): Promise<never> {
    this.#isWaitingToRetry = false;
    this.changes.notify();
    await this.changes.until(() => this.#isWaitingToRetry);
    throw this.closeError;
  }

  [Symbol.dispose](): void {
    this.#file.close();
  }

  async #retryUntil(succeeds: () => boolean): Promise<void> {
    while (!succeeds()) {
      this.closeError = failure("failed", "endWaitsForRoom", this.view.session.id);
      this.#isWaitingToRetry = true;
      this.changes.notify();
      await this.changes.within(DISK_RETRY_MS, () => !this.#isWaitingToRetry);
      this.#isWaitingToRetry = false;
    }
  }

  #add(body: EventBody): void {
    if (body.type === "message.assistant.delta" && this.#backlog.length > MAX_BACKLOG) return;
    const { seq, session } = this.view;
    let event: SessionEvent = { seq: seq + 1, ts: new Date().toISOString(), sessionId: session.id, ...body };
    let line = JSON.stringify(event);
    if (line.length > MAX_EVENT_TEXT) {
      line = JSON.stringify(event, (_, value) => typeof value === "string" ? clip(value, MAX_EVENT_TEXT) : value);
      event = JSON.parse(line);
    }
    this.#backlog += `${line}\n`;
    applyEvent(this.view, event);
    this.onEvent(event);
  }

  #write(): void {
    // A failed write can leave half a line.
    if (!this.isFlushed) this.#file.truncateSync(this.#size);
    this.#size += writeAll(this.#file, this.#backlog);
    this.#backlog = "";
  }

  #checkpoint(): void {
    this.#checkpointSeq = this.view.seq;
    try {
      saveView(this.paths, this.view);
      if (this.view.seq - this.#recapSeq >= RECAP_EVERY) this.#recapSeq = recapOf(this.paths, this.view.seq).seq;
    } catch {
      // Nothing is lost: a reader folds the events that the last checkpoint lacks.
    }
  }

  #flush({ milestone }: { milestone: boolean }): void {
    try {
      this.#write();
      this.#writeError = null;
    } catch (error) {
      if (this.isFlushed) {
        this.#add({ type: "session.error", message: `Cannot write the event log: ${messageOf(error)}`, fatal: false });
      }
      this.#writeError = messageOf(error);
      this.#retry = setTimeout(() => this.#flush({ milestone: true }), DISK_RETRY_MS);
      return;
    }
    if (milestone || this.view.seq - this.#checkpointSeq >= CHECKPOINT_EVERY) this.#checkpoint();
    // A change of state should survive a power cut, but nobody should have to wait for the sync.
    if (milestone && !hasEnded(this.view.session)) this.#file.syncData().catch(console.error);
    this.changes.notify();
  }
}
