// Another machine as this daemon knows it: its link, and what it last said about its sessions.
import { messageOf } from "../core/async.ts";
import type { Session } from "../core/session/session.ts";
import type { MachineStatus } from "../protocol/machines.ts";
import type { OverviewUpdate } from "../protocol/results.ts";
import type { Home } from "../store/home.ts";
import type { Log } from "../store/log.ts";
import type { Address } from "./link/address.ts";
import type { Link } from "./link/dial.ts";
import { Machine } from "./link/machine.ts";
import { notifyOfNew } from "./notify.ts";
import { projectKeyOf, Records } from "./records.ts";
import { checkedList, checkedSessionIds, type Sender, SHAPES } from "./untrusted.ts";

const SAVE_AFTER_MS = 500;
/** How long a machine that answers pings gets to send a list. */
const LIST_TIMEOUT_MS = 10_000;
const RECENTLY_ENDED_MS = 86_400_000;

/** The calls that list something of every machine, and the shape of their items. */
export const LISTS = {
  history: SHAPES.session,
  jobs: SHAPES.job,
  queueList: SHAPES.run,
  scheduleList: SHAPES.schedule,
};
export type ListName = keyof typeof LISTS;
export type Listed = { id: string; name?: string | null; sessionIds?: string[]; unreachable?: true };

/** What has happened on a machine that its running sessions and requests do not show. */
export interface ChangeElsewhere {
  runEnded?: boolean;
  started?: string[];
}

export interface RemoteOptions {
  home: Home;
  log: Log;
  claim(sessionId: string): boolean;
  onChange(change: ChangeElsewhere): void;
}

export class Remote implements Sender {
  readonly name: string;
  readonly link: Machine;
  readonly records: Records;
  readonly claim: Sender["claim"];
  /** The sessions whose runs are held through this daemon. Calls about them wait for the link. */
  readonly held = new Set<string>();
  #options: RemoteOptions;
  #overview: OverviewUpdate = { sessions: [], requests: [], runsEnded: 0, started: [] };
  #lists = new Map<ListName, Listed[]>();
  #saving?: ReturnType<typeof setTimeout>;

  constructor(address: Address, options: RemoteOptions, link?: Link) {
    this.name = address.name;
    this.claim = options.claim;
    this.#options = options;
    this.records = new Records(options.home, address.name);
    const seen = this.records.read<OverviewUpdate & { seenAt: string }>("seen/overview");
    this.#overview = this.#checkedOverview(seen);
    this.link = new Machine(address, {
      log: options.log,
      onOverview: (overview) => this.#onOverview(overview),
      onStateChange: () => options.onChange({}),
    }, link);
    this.link.seenAt = seen?.seenAt ?? null;
  }

  /** The running sessions, as last seen. */
  get sessions(): Session[] {
    return this.#marked(this.#overview.sessions, this.link.isUp);
  }

  get requests(): OverviewUpdate["requests"] {
    return this.#overview.requests;
  }

  get status(): MachineStatus {
    return this.link.status(this.#overview.sessions.length);
  }

  /** Catches up after a call that has changed something, so that the caller's next `list` shows the change. */
  async refresh(signal: AbortSignal): Promise<void> {
    const limited = AbortSignal.any([signal, AbortSignal.timeout(LIST_TIMEOUT_MS)]);
    const now = await this.link.request("overview", {}, { signal: limited, reads: true }).catch(() => null);
    if (now) this.#onOverview({ ...now, runsEnded: this.#overview.runsEnded });
  }

  /**
   * Returns one of the machine's lists. If the machine does not answer at once, that is the list as last seen. A list
   * that the machine filters has nothing to fall back on, and so waits for a machine that is only slow.
   */
  async list(method: ListName, filter: { dir?: string; sinceMs?: number }, signal: AbortSignal): Promise<Listed[]> {
    const { dir, ...params } = filter;
    const isWhole = Object.values(params).every((value) => value === undefined);
    const limited = AbortSignal.any([signal, AbortSignal.timeout(LIST_TIMEOUT_MS)]);
    const answer = (isWhole ? await this.link.answers() : this.link.isUp) &&
      await this.link.request(method, params, { signal: limited, reads: true }).catch(() => null);
    const list: Listed[] = answer
      ? checkedList(LISTS[method] as typeof SHAPES.session, answer, this)
      : this.#marked(isWhole ? this.lastListed(method) : [], false);
    if (answer && isWhole && JSON.stringify(list) !== JSON.stringify(this.#lists.get(method))) {
      this.#lists.set(method, list);
      this.#save(`seen/${method}`, list);
    }
    if (dir === undefined) return list;
    const projects = this.records.projects;
    return (list as Session[]).filter((session) => {
      const root = projects[projectKeyOf(session)]?.root;
      return `${root ?? session.project}/`.startsWith(`${dir.replace(/\/$/, "")}/`);
    });
  }

  lastListed(method: ListName): Listed[] {
    if (!this.#lists.has(method)) {
      const shape = LISTS[method] as typeof SHAPES.session;
      this.#lists.set(method, checkedList(shape, this.records.read(`seen/${method}`), this));
    }
    return this.#lists.get(method)!;
  }

  /** Stores the sessions as last seen, for the next daemon. */
  saveOverview(): void {
    clearTimeout(this.#saving);
    this.#saving = undefined;
    this.#save("seen/overview", { ...this.#overview, seenAt: this.link.seenAt });
  }

  #save(record: string, value: unknown): void {
    try {
      this.records.write(record, value);
    } catch (error) {
      this.#options.log(`Cannot write ${this.records.pathOf(record)}: ${messageOf(error)}`);
    }
  }

  #marked<T extends object>(items: T[], isUp: boolean): T[] {
    return isUp ? items : items.map((item) => ({ ...item, unreachable: true }));
  }

  #checkedOverview(given: unknown): OverviewUpdate {
    const overview = given as Partial<OverviewUpdate> | null;
    const sessions = checkedList(SHAPES.session, overview?.sessions, this);
    const requests = checkedList(SHAPES.request, overview?.requests, this)
      .filter(({ id, sessionId }) => id.startsWith(sessionId) && sessions.some((session) => session.id === sessionId));
    const started = checkedSessionIds(overview?.started, this);
    return { sessions, requests, runsEnded: Number(overview?.runsEnded) || 0, started };
  }

  #onOverview(given: unknown): void {
    const { home, log, onChange } = this.#options;
    const before = this.#overview;
    const now = this.#overview = this.#checkedOverview(given);
    this.#saving ??= setTimeout(() => this.saveOverview(), SAVE_AFTER_MS);
    onChange({ runEnded: now.runsEnded !== before.runsEnded, started: now.started });
    const failed = (error: unknown): void => log(`Cannot send a notification: ${messageOf(error)}`);
    notifyOfNew(home, { before, now }, log).catch(failed);
    // A run ends with its turn, and so leaves the overview before its news is in it.
    const gone = [...before.sessions.map(({ id }) => id), ...now.started]
      .filter((id) => !now.sessions.some((session) => session.id === id));
    if (!gone.length) return;
    this.list("history", { sinceMs: RECENTLY_ENDED_MS }, AbortSignal.timeout(LIST_TIMEOUT_MS)).then((ended) => {
      const sessions = (ended as Session[]).filter(({ id }) => gone.includes(id));
      return notifyOfNew(home, { before, now: { sessions, requests: [] } }, log);
    }).catch(failed);
  }
}
