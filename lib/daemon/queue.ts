import { userConfig } from "../config/resolve.ts";
import { DEFAULTS } from "../config/schema.ts";
import { Changes, messageOf } from "../core/async.ts";
import { clip } from "../core/escape.ts";
import { byIdOrPrefix, isSessionId } from "../core/ids.ts";
import { Failure, failure } from "../i18n/failure.ts";
import type { Login } from "../os/login.ts";
import { signalProcess } from "../os/processes.ts";
import { startService } from "../os/self.ts";
import type { RunnerInput } from "../run/runner.ts";
import type { Home } from "../store/home.ts";
import type { Log } from "../store/log.ts";
import { hasRoom, ROOM_RETRY_MS, writeOnceRoom } from "../store/room.ts";
import { type QueuedRun, RunFiles } from "../store/runs.ts";

const MAX_ACTIVE = 1000;
const ENDED_KEPT = 1000;
/** How much of a prompt and an answer a list has. */
const LISTED_TEXT = 1000;

type NewRun = Pick<QueuedRun, "id" | "spec" | "after" | "schedule" | "detached" | "actor">;

interface Active extends Pick<QueuedRun, "id" | "after" | "detached"> {
  /** The environment of whoever added it, which is never stored. */
  login: Login | null;
  /** Resolves once its process has claimed it. Null while it waits. */
  claimed: Promise<unknown> | null;
}

function brief({ spec, result, ...run }: QueuedRun): QueuedRun {
  return {
    ...run,
    spec: { ...spec, prompt: spec.prompt && clip(spec.prompt, LISTED_TEXT) },
    result: result && { ...result, text: clip(result.text, LISTED_TEXT) },
  };
}

function oldestFirst(runs: QueuedRun[]): QueuedRun[] {
  return runs.sort((a, b) => a.addedAt.localeCompare(b.addedAt));
}

/** Starts a process for each run when its turn comes. The files are the truth, and those processes write them. */
export class Queue {
  #home: Home;
  #log: Log;
  #files: RunFiles;
  #active = new Map<string, Active>();
  #changes = new Changes();
  #concurrency = DEFAULTS.queue.concurrency;
  #lastAdded = 0;
  #stopped = false;
  #retry?: ReturnType<typeof setTimeout>;

  constructor(home: Home, log: Log) {
    this.#home = home;
    this.#log = log;
    this.#files = new RunFiles(home);
    for (const { id, after, detached, status } of oldestFirst(Array.from(this.#files.active.all(), brief))) {
      const run: Active = { id, after, detached, login: null, claimed: null };
      this.#active.set(id, run);
      if (status === "running") this.#follow(run, Promise.resolve());
    }
    this.advance();
  }

  isActive(id: string): boolean {
    return this.#active.has(id);
  }

  /** Adding an id again changes nothing. */
  add(wanted: NewRun, login: Login | null): QueuedRun {
    const known = this.#files.read(wanted.id);
    if (known) return known;
    if (this.#active.size >= MAX_ACTIVE) throw failure("failed", "runQueueFull", MAX_ACTIVE);
    const after = wanted.after === null ? null : this.find(wanted.after).id;
    // No two have the same time, since that is their order.
    const addedAt = new Date(this.#lastAdded = Math.max(Date.now(), this.#lastAdded + 1)).toISOString();
    const unrun = { startedAt: null, endedAt: null, pid: null, sessionIds: [], notices: [], result: null, error: null };
    const run: QueuedRun = { ...wanted, status: "waiting", after, addedAt, ...unrun };
    this.#files.save(run);
    this.#active.set(run.id, { id: run.id, after, detached: run.detached, login, claimed: null });
    this.advance();
    return run;
  }

  list(): QueuedRun[] {
    return oldestFirst(
      this.#ids().flatMap((id) => {
        const run = this.#files.read(id);
        return run ? [brief(run)] : [];
      }),
    );
  }

  find(selector: string): QueuedRun {
    const id = byIdOrPrefix(this.#ids(), selector);
    const bySession = (): string | undefined =>
      this.#ids().find((id) => this.#files.read(id)?.sessionIds.includes(selector));
    const run = this.#files.read(id ?? (isSessionId(selector) && bySession() || ""));
    if (!run) throw failure("not_found", "noSuchRun", selector);
    return run;
  }

  /** Resolves once it has a session, or has ended without one. */
  async begun(id: string): Promise<QueuedRun> {
    using writes = Deno.watchFs(this.#files.active.dir, { recursive: false });
    for (const next = writes[Symbol.asyncIterator]();; await next.next()) {
      const run = this.find(id);
      if (run.sessionIds.length || run.endedAt) return run;
    }
  }

  async ended(selector: string, signal?: AbortSignal): Promise<QueuedRun> {
    const { id } = this.find(selector);
    await this.#changes.until(() => !this.#active.has(id), signal);
    return this.find(id);
  }

  async cancel(selector: string, signal?: AbortSignal): Promise<QueuedRun> {
    const { id } = this.find(selector);
    const active = this.#active.get(id);
    if (!active) return this.find(id);
    if (active.claimed) await active.claimed;
    {
      using lock = this.#files.tryLock(id);
      const run = this.find(id);
      if (!lock && run.pid) signalProcess(run.pid, "SIGTERM");
      if (lock && run.status === "waiting") {
        this.#files.finish(run, "cancelled", failure("interrupted", "runCancelled"));
      }
    }
    if (!active.claimed) this.#follow(active, Promise.resolve());
    while (!await this.#changes.within(ROOM_RETRY_MS, () => !this.#active.has(id))) {
      signal?.throwIfAborted();
      if (!hasRoom(this.#home.queue)) throw failure("failed", "cancelWaitsForRoom", id);
    }
    return this.find(id);
  }

  /** Starts what can be started. */
  advance(): void {
    if (this.#stopped || !this.#active.size) return;
    try {
      this.#concurrency = userConfig(this.#home).queue.concurrency;
    } catch (error) {
      // Every run would fail on it, so they wait until it is put right.
      return this.#log(`The queue waits: ${messageOf(error)}`);
    }
    const { dir: home, daemon: { log } } = this.#home;
    let free = this.#concurrency -
      this.#active.values().filter(({ claimed, detached }) => claimed && !detached).toArray().length;
    for (const run of this.#active.values()) {
      if (run.claimed || (run.after && this.#active.has(run.after)) || (!run.detached && free-- <= 0)) continue;
      if (!run.detached && !hasRoom(this.#home.queue)) {
        clearTimeout(this.#retry);
        this.#retry = setTimeout(() => this.advance(), ROOM_RETRY_MS);
        continue;
      }
      this.#log(`Starting ${run.id}`);
      const input = JSON.stringify({ run: run.id, login: run.login } satisfies RunnerInput);
      this.#follow(run, startService("run", { home, log, input }));
    }
  }

  /** Starts nothing more. Waiting runs stay on disk for the next daemon. */
  async stop({ cancelRunning = false } = {}): Promise<void> {
    this.#stopped = true;
    const running = cancelRunning ? [...this.#active.values()].filter(({ claimed }) => claimed) : [];
    await Promise.all(running.map(({ id }) =>
      this.cancel(id).catch((error) => {
        if (!Failure.from(error).is("cancelWaitsForRoom")) throw error;
      })
    ));
  }

  #ids(): string[] {
    return [...new Set([...this.#files.active.ids(), ...this.#files.done.ids()])];
  }

  async #follow(active: Active, claimed: Promise<unknown>): Promise<void> {
    const { id } = active;
    try {
      await (active.claimed = claimed);
      using lock = Deno.openSync(this.#files.lockPath(id), { create: true, write: true, mode: 0o600 });
      await lock.lock(true);
      const run = this.#files.read(id);
      if (run?.endedAt === null) {
        await writeOnceRoom(() => this.#files.finish(run, "failed", failure("failed", "runLost")));
      }
      this.#files.clearAway(id);
      this.#log(`${id} has ended: ${run?.endedAt ? run.status : "lost"}`);
      this.#forgetOldest();
    } catch (error) {
      this.#log(`${id}: ${messageOf(error)}`);
    }
    this.#active.delete(id);
    this.#changes.notify();
    this.advance();
  }

  /** Only their entries go. Their sessions stay until `prune`. */
  #forgetOldest(): void {
    const { done } = this.#files;
    const ids = done.ids();
    if (ids.length <= ENDED_KEPT) return;
    const awaited = new Set(this.#active.values().map(({ after }) => after));
    const byAge = ids.map((id) => ({ id, at: Number(Deno.statSync(done.path(id)).mtime) })).sort((a, b) => a.at - b.at);
    for (const { id } of byAge.slice(0, -ENDED_KEPT)) if (!awaited.has(id)) done.remove(id);
  }
}
