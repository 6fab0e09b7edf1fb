// Keeps the link to one machine up, and carries calls over it.
import { ChangeNotifier, settlesWithin } from "../../core/async.ts";
import { clip, escapeLine } from "../../core/text/escape.ts";
import { Failure, failure } from "../../i18n/failure.ts";
import { Disconnected, NO_SUCH_METHOD } from "../../protocol/messages.ts";
import type { MachineStatus } from "../../protocol/machines.ts";
import type { CallOptions, Params, Result } from "../../protocol/method.ts";
import { every } from "../../startup/mod.ts";
import type { Log } from "../../store/log.ts";
import { type BridgeApi, HEARTBEAT_MS } from "../bridge/api.ts";
import { checkedError } from "../untrusted.ts";
import type { Address } from "./address.ts";
import { dial, type Link, needsPerson } from "./dial.ts";

/** After this much silence a machine counts as unreachable, and after the second its link is made again. */
const SILENT_MS = 2.5 * HEARTBEAT_MS;
const DROP_MS = 15_000;
const RETRY_MS = { first: 250, whileAwaited: 2000, longest: 30_000, needsPerson: 300_000 };
/** How long a call that may have taken effect waits for the link, in order to learn whether it has. */
const REPEAT_MS = 120_000;
/** How much longer than usual an answer to a ping may take before commands stop waiting for the machine. */
const LATE_MS = 200;

export interface MachineOptions {
  log: Log;
  /** Receives each overview that the machine sends, unchecked. */
  onOverview(overview: unknown): void;
  onStateChange(): void;
}

export interface RequestOptions extends CallOptions {
  /** The call waits for the link however long that takes, as one that waits for an event does anyway. */
  isPatient?: boolean;
  /** The call changes nothing, so it can simply fail if the link does. */
  reads?: boolean;
}

export class Machine {
  /** When the machine was last heard. */
  seenAt: string | null = null;
  #options: MachineOptions;
  #link: Link | null = null;
  #problem: Failure | null = null;
  #isSilent = false;
  #health: Pick<MachineStatus, "version" | "roundTripMs" | "load" | "cores"> = {
    version: null,
    roundTripMs: null,
    load: null,
    cores: null,
  };
  #ping: { answered: Promise<unknown>; sentAt: number } | null = null;
  /** How many links have been tried and have failed or ended. */
  #failures = 0;
  #waiting = 0;
  #retriesNow = false;
  #changes = new ChangeNotifier();
  #closed = new AbortController();

  constructor(public address: Address, options: MachineOptions, link?: Link) {
    this.#options = options;
    this.#keepLinked(link);
  }

  get name(): string {
    return this.address.name;
  }

  get isUp(): boolean {
    return this.#link !== null && !this.#isSilent;
  }

  status(sessions: number): MachineStatus {
    const { name, address: { target, command }, isUp, seenAt } = this;
    const problem = isUp ? null : (this.#link ? failure("failed", "machineSilent", name) : this.#problem)?.wire ?? null;
    const state = isUp ? "up" : problem ? "unreachable" : "connecting";
    return { name, target: target ?? command!, state, problem, ...this.#health, sessions, seenAt };
  }

  /** Resolves once the first try to connect is over. */
  tried(signal?: AbortSignal): Promise<void> {
    return this.#changes.until(() => this.#link !== null || this.#failures > 0, signal);
  }

  /** Whether the machine answers right now. Of all the calls that ask a frozen machine, only the first waits at all. */
  async answers(): Promise<boolean> {
    if (!this.isUp) return false;
    const { answered, sentAt } = this.#sendPing(this.#link!);
    const leftMs = sentAt + LATE_MS + 3 * (this.#health.roundTripMs ?? LATE_MS) - performance.now();
    return leftMs > 0 && await settlesWithin(answered, leftMs) && this.isUp;
  }

  retryNow(): void {
    this.#retriesNow = this.#link === null;
    this.#changes.notify();
  }

  /** Makes a new link, to a bridge of the version that is installed now. */
  async reconnect(signal: AbortSignal): Promise<void> {
    const old = this.#link;
    old?.connection.close();
    await this.#changes.until(() => !old || this.#link !== old, signal);
    await this.linked(signal);
  }

  /** Resolves once the link is up. Throws why it is not, after one more try and at least `waitMs`. */
  async linked(signal?: AbortSignal, waitMs = 0): Promise<Link> {
    if (this.isUp) return this.#link!;
    const [failures, deadline] = [this.#failures, performance.now() + waitMs];
    const isOver = (): boolean => this.#link ? !waitMs : this.#failures > failures && performance.now() >= deadline;
    this.#waiting++;
    this.retryNow();
    await this.#changes.until(() => this.isUp || this.#closed.signal.aborted || isOver(), signal)
      .finally(() => this.#waiting--);
    this.#closed.signal.throwIfAborted();
    if (this.isUp) return this.#link!;
    throw new Failure(this.status(0).problem!);
  }

  call<M extends keyof BridgeApi>(
    method: M,
    params: Params<BridgeApi, M>,
    signal?: AbortSignal,
  ): Promise<Result<BridgeApi, M>> {
    return this.request(method, params, { signal }) as Promise<Result<BridgeApi, M>>;
  }

  /** Makes a call, and repeats it if the link breaks meanwhile. Its ids make it take effect once. */
  async request(method: string, params: unknown, { isPatient, reads, ...options }: RequestOptions): Promise<unknown> {
    for (let mayHaveActed = false;; mayHaveActed = !reads) {
      const { connection } = await this.linked(options.signal, isPatient ? Infinity : mayHaveActed ? REPEAT_MS : 0)
        .catch((error) => {
          throw mayHaveActed && !options.signal?.aborted ? failure("failed", "linkLostInCall", this.name) : error;
        });
      try {
        return await connection.request(method, params, options);
      } catch (error) {
        options.signal?.throwIfAborted();
        if (connection.isOpen) throw this.#failureFrom(error);
        await this.#changes.until(() => this.#link?.connection !== connection);
      }
    }
  }

  /** Ends the link. The calls that are open fail with `reason`, and are not cancelled there. */
  close(reason: Failure): void {
    this.#closed.abort(reason);
    this.#link?.connection.close();
    this.#changes.notify();
  }

  #failureFrom(error: unknown): Failure {
    if (!(error instanceof Failure)) return failure("failed", "badAnswer", this.name);
    const checked = checkedError(this.name, error.wire);
    return checked.wire.code === NO_SUCH_METHOD ? failure("failed", "machineOlder", this.name) : checked;
  }

  async #keepLinked(given: Link | undefined): Promise<void> {
    const { signal } = this.#closed;
    for (let pauseMs = RETRY_MS.first; !signal.aborted; given = undefined) {
      const began = performance.now();
      const problem = await (given ? Promise.resolve(given) : dial(this.address, signal))
        .then((link) => this.#serve(link)).catch(Failure.from);
      if (problem.message !== this.#problem?.message && !signal.aborted) this.#options.log(problem.message);
      const wasUp = this.#link !== null;
      [this.#link, this.#problem, this.#retriesNow] = [null, problem, false];
      this.#failures++;
      this.#onStateChange();
      const hasLasted = wasUp && performance.now() - began > RETRY_MS.whileAwaited;
      pauseMs = hasLasted ? RETRY_MS.first : Math.min(2 * pauseMs, RETRY_MS.longest);
      const longestMs = this.#waiting ? RETRY_MS.whileAwaited : pauseMs;
      const waitMs = needsPerson(problem) ? RETRY_MS.needsPerson : Math.min(pauseMs, longestMs);
      await this.#changes.within(waitMs, () => this.#retriesNow || signal.aborted);
    }
  }

  /** Follows the machine's sessions until the link ends, and returns why it has. */
  async #serve(link: Link): Promise<Failure> {
    const { connection, channel } = link;
    using _open = connection;
    using _heartbeat = every(HEARTBEAT_MS, () => {
      if (channel.silentMs > DROP_MS) return connection.close();
      this.#setSilent(channel.silentMs > SILENT_MS);
      this.#sendPing(link);
    });
    const onItem = (overview: unknown): void => {
      this.#options.onOverview(overview);
      if (this.#link === link) return;
      if (this.#problem) this.#options.log(`Connected to ${this.name}`);
      [this.#link, this.#problem, this.#isSilent] = [link, null, false];
      this.#onStateChange();
    };
    this.#ping = null;
    this.#sendPing(link);
    const error = await connection.request("changes", {}, { onItem, signal: this.#closed.signal }).catch((it) => it);
    if (!connection.isOpen || error instanceof Disconnected) return failure("failed", "machineSilent", this.name);
    const problem = this.#failureFrom(error);
    return problem.is("otherProtocol") ? failure("failed", "machineOlder", this.name) : problem;
  }

  #sendPing({ connection }: Link): { answered: Promise<unknown>; sentAt: number } {
    if (this.#ping) return this.#ping;
    const sentAt = performance.now();
    const answered = connection.call("ping", {}).then(({ load, cores, version }) => {
      const roundTripMs = Math.round(10 * (performance.now() - sentAt)) / 10;
      const shown = escapeLine(clip(String(version), 40));
      this.#health = { version: shown, roundTripMs, load: Number(load) || 0, cores: Number(cores) || 0 };
      this.seenAt = new Date().toISOString();
      this.#setSilent(false);
    }).catch(() => "the link's end is reported by itself").finally(() => {
      if (this.#ping?.answered === answered) this.#ping = null;
    });
    return this.#ping = { answered, sentAt };
  }

  #setSilent(isSilent: boolean): void {
    if (isSilent === this.#isSilent) return;
    this.#isSilent = isSilent;
    this.#onStateChange();
  }

  #onStateChange(): void {
    this.#options.onStateChange();
    this.#changes.notify();
  }
}
