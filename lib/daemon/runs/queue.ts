import { userConfig } from "../../config/resolve.ts";
import { DEFAULTS } from "../../config/schema.ts";
import { ChangeNotifier, messageOf } from "../../core/async.ts";
import { findByIdOrPrefix, isSessionId } from "../../core/ids.ts";
import { clip } from "../../core/text/escape.ts";
import { Failure, failure } from "../../i18n/failure.ts";
import { openOrCreate } from "../../os/files.ts";
import type { LoginEnv } from "../../os/login.ts";
import { ancestryOf, signalProcess } from "../../os/process/processes.ts";
import { startService } from "../../os/self.ts";
import type { QueuedRun } from "../../protocol/runs.ts";
import type { RunnerInput } from "../../run/runner.ts";
import { every } from "../../startup/mod.ts";
import { DISK_RETRY_MS, hasDiskSpace, writeWhenDiskAllows } from "../../store/disk_full.ts";
import type { Home } from "../../store/home.ts";
import type { Log } from "../../store/log.ts";
import { RunFiles } from "../../store/runs.ts";
import { EnvHolderLink } from "./env_holder_link.ts";
import { envFingerprinter } from "./fingerprint.ts";

const MAX_ACTIVE = 1000;
const ENDED_KEPT = 1000;
/** How many characters of a run's prompt and answer are included in a listing. */
const LISTED_TEXT = 1000;
const CONTINUE_RUNNERS_MS = 1000;

type NewRun = Pick<QueuedRun, "id" | "spec" | "after" | "schedule" | "detached" | "actor">;

interface ActiveRun extends Pick<QueuedRun, "id" | "after" | "schedule" | "detached" | "caller" | "addedAt"> {
  /**
   * The environment of the caller that added the run. It is never written to disk, and is kept until the run is
   * claimed.
   */
  login: LoginEnv | null;
  /** Resolves once the run's process has claimed the run. Null while the run is waiting. */
  claimed: Promise<unknown> | null;
  /** Set once the run's lock has been released. From then on, the stored pid could belong to any program. */
  released?: boolean;
}

/** The other processes that the queue depends on. A test supplies its own. */
export interface QueueProcesses {
  /** Starts the process of one run. Resolves once that process has claimed the run. */
  startRunner(input: RunnerInput): Promise<unknown>;
  linkEnvHolder(wanted: () => Map<string, LoginEnv>): Pick<EnvHolderLink, "holds" | "recall" | "update">;
}

function realProcesses(home: Home, log: Log): QueueProcesses {
  return {
    startRunner: (input) => startService("run", { home: home.dir, log: home.daemon.log, input: JSON.stringify(input) }),
    linkEnvHolder: (wanted) => new EnvHolderLink(home, log, wanted),
  };
}

function activeRunOf({ id, after, schedule, detached, caller, addedAt }: QueuedRun, login: LoginEnv | null): ActiveRun {
  return { id, after, schedule, detached, caller, addedAt, login, claimed: null };
}

/**
 * A waiting run is paused if its caller's environment has been lost. In any other environment, the run could find a
 * different program or use up another account's quota.
 */
function isPaused({ schedule, login, claimed }: ActiveRun): boolean {
  return !schedule && !login && !claimed;
}

function clipForListing({ spec, result, ...run }: QueuedRun): QueuedRun {
  return {
    ...run,
    spec: { ...spec, prompt: spec.prompt && clip(spec.prompt, LISTED_TEXT) },
    result: result && { ...result, text: clip(result.text, LISTED_TEXT) },
  };
}

function oldestFirst(runs: QueuedRun[]): QueuedRun[] {
  return runs.sort((a, b) => a.addedAt.localeCompare(b.addedAt));
}

/**
 * Starts a process for each queued run when its turn comes. The runs' files are the source of truth, and those
 * processes write them.
 */
export class Queue {
  /**
   * Resolves once the previous daemon's environments have been restored. Until then, their runs appear to be paused.
   */
  readonly restored: Promise<void>;
  #home: Home;
  #log: Log;
  #files: RunFiles;
  #processes: QueueProcesses;
  #envHolder: ReturnType<QueueProcesses["linkEnvHolder"]>;
  #restoring = true;
  #active = new Map<string, ActiveRun>();
  #changes = new ChangeNotifier();
  #concurrency = DEFAULTS.queue.concurrency;
  #stopped = false;
  #stoppedForGood = false;
  #retry?: ReturnType<typeof setTimeout>;

  constructor(
    home: Home,
    log: Log,
    readonly onEnded: () => void,
    processes: QueueProcesses = realProcesses(home, log),
  ) {
    this.#home = home;
    this.#log = log;
    this.#files = new RunFiles(home);
    this.#processes = processes;
    this.#envHolder = processes.linkEnvHolder(() => this.#loginsToKeep());
    for (const stored of oldestFirst(Array.from(this.#files.active.all(), clipForListing))) {
      const run = activeRunOf(stored, null);
      this.#active.set(run.id, run);
      if (stored.status === "running") this.#follow(run, Promise.resolve());
    }
    this.restored = this.#envHolder.recall((id, login) => {
      const run = this.#active.get(id);
      if (run && isPaused(run)) run.login = login;
    }).then(() => {
      this.#restoring = false;
      this.startReadyRuns();
      this.#envHolder.update();
    });
  }

  isActive(id: string): boolean {
    return this.#active.has(id);
  }

  /** Adds a run. Adding the same id again has no effect. */
  add(wanted: NewRun, login: LoginEnv | null): QueuedRun {
    const known = this.#files.read(wanted.id);
    if (known) return known;
    if (this.#active.size >= MAX_ACTIVE) throw failure("failed", "runQueueFull", MAX_ACTIVE);
    const after = wanted.after === null ? null : this.find(wanted.after).id;
    // `addedAt` sets the run's place in the queue, so it must be later than the others even if the clock was set back.
    const earlier = this.#active.values().map(({ addedAt }) => Date.parse(addedAt) + 1);
    const addedAt = new Date(Math.max(Date.now(), ...earlier)).toISOString();
    const notStarted = {
      startedAt: null,
      endedAt: null,
      pid: null,
      sessionIds: [],
      notices: [],
      result: null,
      error: null,
    };
    const run: QueuedRun = { ...wanted, status: "waiting", after, addedAt, ...notStarted };
    if (login) run.caller = { fingerprint: envFingerprinter(login.env)(run.id), umask: login.umask };
    this.#files.save(run);
    this.#active.set(run.id, activeRunOf(run, login));
    this.startReadyRuns();
    return run;
  }

  /** Resolves once the environments of these runs would survive the daemon's death. */
  async waitUntilEnvsHeld(ids: string[]): Promise<void> {
    await Promise.all([this.#envHolder.update(), ...ids.map((id) => this.#active.get(id)?.claimed)]);
  }

  /** Resumes the paused runs that were originally added with this environment. */
  async resumeMatching(env: Record<string, string>): Promise<void> {
    const paused = this.#paused();
    if (!paused.length) return;
    const fingerprint = envFingerprinter(env);
    const own = paused.filter(({ id, caller }) => caller?.fingerprint === fingerprint(id));
    await this.#unpause(own, ({ caller }) => ({ env, umask: caller!.umask }));
  }

  /** Resumes one paused run, or all of them, with a new environment in place of the one that was lost. */
  async resume(selector: string | undefined, login: LoginEnv): Promise<QueuedRun[]> {
    const id = selector === undefined ? null : this.find(selector).id;
    const runs = this.#paused().filter((run) => id === null || run.id === id);
    await this.#unpause(runs, () => login);
    return runs.map(({ id }) => clipForListing(this.#read(id)!));
  }

  list(): QueuedRun[] {
    return oldestFirst(
      this.#ids().flatMap((id) => {
        const run = this.#read(id);
        return run ? [clipForListing(run)] : [];
      }),
    );
  }

  get(id: string): QueuedRun | null {
    return this.#read(id) ?? null;
  }

  find(selector: string): QueuedRun {
    const id = findByIdOrPrefix(this.#ids(), selector);
    const bySession = (): string | undefined =>
      this.#ids().find((id) => this.#files.read(id)?.sessionIds.includes(selector));
    const run = this.#read(id ?? (isSessionId(selector) && bySession() || ""));
    if (!run) throw failure("not_found", "noSuchRun", selector);
    return run;
  }

  /** Resolves once the run has a session, or has ended without one. */
  async waitForStart(id: string): Promise<QueuedRun> {
    using _watch = every(CONTINUE_RUNNERS_MS, () => this.#continueRunners());
    using writes = Deno.watchFs(this.#files.active.dir, { recursive: false });
    for (const next = writes[Symbol.asyncIterator]();; await next.next()) {
      const run = this.find(id);
      if (run.sessionIds.length || run.endedAt) return run;
    }
  }

  /** Waits for a run to end. Throws if the run is paused, or is queued after a run that is paused. */
  async waitForEnd(selector: string, signal?: AbortSignal): Promise<QueuedRun> {
    const { id } = this.find(selector);
    for (let run = this.#active.get(id); run; run = this.#active.get(run.after ?? "")) {
      if (this.#read(run.id)?.status === "paused") throw failure("failed", "runPaused", run.id);
    }
    // Fail the wait on a full stop. Otherwise the caller would retry on a new daemon, which would undo the stop.
    const isAbandoned = (): boolean => this.#stoppedForGood && !this.#active.get(id)!.claimed;
    using _watch = every(CONTINUE_RUNNERS_MS, () => this.#continueRunners());
    await this.#changes.until(() => !this.#active.has(id) || isAbandoned(), signal);
    if (this.#active.has(id)) throw failure("failed", "stoppedBeforeRun", id);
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
      if (!lock) await this.#signalRunner(active, "SIGTERM");
      if (lock && (run.status === "waiting" || run.status === "paused")) {
        this.#files.finish(run, "cancelled", failure("interrupted", "runCancelled"));
      }
    }
    if (!active.claimed) this.#follow(active, Promise.resolve());
    using _watch = every(CONTINUE_RUNNERS_MS, () => this.#continueRunners());
    while (!await this.#changes.within(DISK_RETRY_MS, () => !this.#active.has(id))) {
      signal?.throwIfAborted();
      if (!hasDiskSpace(this.#home.queue)) throw failure("failed", "cancelWaitsForDisk", id);
    }
    return this.find(id);
  }

  /** Starts every run that is ready to start. */
  startReadyRuns(): void {
    if (this.#stopped || this.#restoring || !this.#active.size) return;
    try {
      this.#concurrency = userConfig(this.#home).queue.concurrency;
    } catch (error) {
      // Every run would fail on the broken config, so they all wait until it is fixed.
      return this.#log(`No queued run can start until the config is fixed: ${messageOf(error)}`);
    }
    let free = this.#concurrency -
      this.#active.values().filter(({ claimed, detached }) => claimed && !detached).toArray().length;
    for (const run of this.#active.values()) {
      if (run.claimed || isPaused(run) || (run.after && this.#active.has(run.after))) continue;
      if (!run.detached && free-- <= 0) continue;
      if (!run.detached && !hasDiskSpace(this.#home.queue)) {
        clearTimeout(this.#retry);
        this.#retry = setTimeout(() => this.startReadyRuns(), DISK_RETRY_MS);
        continue;
      }
      this.#log(`Starting ${run.id}`);
      this.#follow(run, this.#processes.startRunner({ run: run.id, login: run.login }));
    }
  }

  /**
   * Stops starting runs. Waiting runs stay on disk for the next daemon. With `forGood`, no process is left behind:
   * running runs are cancelled, and the environments of waiting runs are discarded.
   */
  async stop({ forGood = false } = {}): Promise<void> {
    this.#stopped = true;
    if (!forGood) return;
    await this.restored;
    this.#stoppedForGood = true;
    this.#changes.notify();
    for (const run of this.#active.values()) run.login = null;
    await this.#envHolder.update();
    const running = [...this.#active.values()].filter(({ claimed }) => claimed);
    await Promise.all(running.map(({ id }) =>
      this.cancel(id).catch((error) => {
        if (!Failure.from(error).is("cancelWaitsForDisk")) throw error;
      })
    ));
  }

  #read(id: string): QueuedRun | null {
    const [run, active] = [this.#files.read(id), this.#active.get(id)];
    if (!run || !active || !isPaused(active)) return run;
    if (run.status === "waiting") return { ...run, status: "paused" };
    // The previous daemon had already started this run's process, and that process has since claimed the run.
    this.#follow(active, Promise.resolve());
    return run;
  }

  /**
   * Signals a run's process. The stored pid is trusted only while the run's lock is held, and only if that process
   * belongs to this home folder.
   */
  async #signalRunner(active: ActiveRun, signal: Deno.Signal): Promise<void> {
    const pid = this.#files.read(active.id)?.pid;
    const [runner] = pid ? await ancestryOf(pid) : [];
    if (runner?.serviceMark === this.#home.dir && !active.released) signalProcess(runner.pid, signal);
  }

  /** Sends SIGCONT to the runs' processes. A suspended one would block its own run and the runs queued behind it. */
  #continueRunners(): void {
    for (const active of this.#active.values()) if (active.claimed) this.#signalRunner(active, "SIGCONT");
  }

  #paused(): ActiveRun[] {
    return this.#active.values().filter(isPaused).toArray();
  }

  async #unpause(runs: ActiveRun[], loginOf: (run: ActiveRun) => LoginEnv): Promise<void> {
    for (const run of runs) run.login = loginOf(run);
    this.startReadyRuns();
    await this.waitUntilEnvsHeld(runs.map(({ id }) => id));
  }

  /**
   * Returns the environments that the env holder should keep. A run that starts at once does not need the env holder,
   * because its caller waits until the run is claimed.
   */
  #loginsToKeep(): Map<string, LoginEnv> {
    const runs = this.#active.values().filter(({ id, login, claimed }) =>
      login && (!claimed || this.#envHolder.holds(id))
    );
    return new Map(runs.map(({ id, login }) => [id, login!]));
  }

  #ids(): string[] {
    return [...new Set([...this.#files.active.ids(), ...this.#files.done.ids()])];
  }

  async #follow(active: ActiveRun, claimed: Promise<unknown>): Promise<void> {
    const { id } = active;
    try {
      await (active.claimed = claimed);
      active.login = null;
      this.#envHolder.update();
      using lock = openOrCreate(this.#files.lockPath(id));
      await lock.lock(true);
      active.released = true;
      const run = this.#files.read(id);
      if (run?.endedAt === null) {
        await writeWhenDiskAllows(() => this.#files.finish(run, "failed", failure("failed", "runLost")));
      }
      this.#files.removeActive(id);
      this.#log(`${id} has ended: ${run?.endedAt ? run.status : "lost"}`);
      this.#removeOldestEnded();
    } catch (error) {
      this.#log(`${id}: ${messageOf(error)}`);
    }
    this.#active.delete(id);
    this.#changes.notify();
    this.onEnded();
    this.startReadyRuns();
  }

  /** Removes the oldest ended runs. Only their queue entries are removed, and their sessions stay until `prune`. */
  #removeOldestEnded(): void {
    const { done } = this.#files;
    const ids = done.ids();
    if (ids.length <= ENDED_KEPT) return;
    const awaited = new Set(this.#active.values().map(({ after }) => after));
    const byAge = ids.map((id) => ({ id, at: Number(Deno.statSync(done.path(id)).mtime) })).sort((a, b) => a.at - b.at);
    for (const { id } of byAge.slice(0, -ENDED_KEPT)) if (!awaited.has(id)) done.remove(id);
  }
}
