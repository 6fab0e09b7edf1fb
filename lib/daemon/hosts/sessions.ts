import { ChangeNotifier, delay, messageOf } from "../../core/async.ts";
import { isSessionId } from "../../core/ids.ts";
import { hasEnded } from "../../core/session/session.ts";
import type { View } from "../../core/session/view.ts";
import { failure } from "../../i18n/failure.ts";
import type { ChangeElsewhere } from "../../machines/remote.ts";
import { ifPresent, namesIn } from "../../os/files.ts";
import type { Overview } from "../../protocol/results.ts";
import type { Home } from "../../store/home.ts";
import type { Log } from "../../store/log.ts";
import { loadView } from "../../store/meta.ts";
import { HostLink } from "./host_link.ts";

const CANDIDATES_SHOWN = 5;
/** How many sessions are read from disk before yielding to other callers. */
const READ_BATCH_SIZE = 200;

/** A session's view, and the link to its host if it still has a host. */
export interface FoundSession {
  view: View;
  link: HostLink | null;
}

function oldestFirst(views: View[]): View[] {
  return views.sort((a, b) => a.session.startedAt < b.session.startedAt ? -1 : 1);
}

/** Finds sessions. Live sessions are read through their hosts, and ended sessions from their files. */
export class Sessions {
  /** Notified whenever a live session changes or a queued run ends. `version` is incremented each time. */
  readonly changes = new ChangeNotifier();
  version = 0;
  runsEnded = 0;
  /** The running sessions and the requests of other machines. */
  elsewhere: Overview = { sessions: [], requests: [] };
  /** Set once the daemon has begun to stop, which closes every open call. */
  isStopping = false;
  /** The resumes in progress, by session id. A second caller waits for the same one. */
  readonly resuming = new Map<string, Promise<void>>();
  /** Session names by id. A name never changes, so a lookup by name does not have to read every session again. */
  #names = new Map<string, string | null>();
  #links = new Map<string, HostLink>();
  #startListeners = new Set<(id: string) => void>();

  constructor(readonly home: Home, readonly log: Log) {}

  /** Creates a link to every host that has a lock file in the run folder. Ended sessions are not read. */
  discover(): HostLink[] {
    for (const id of this.home.hostedIds()) this.#link(id);
    return [...this.#links.values()];
  }

  async live(): Promise<View[]> {
    const views = await Promise.all(this.discover().map((link) => link.liveView()));
    return oldestFirst(views.filter((view) => view !== null).filter((view) => !hasEnded(view.session)));
  }

  async ended(): Promise<View[]> {
    return (await this.all()).filter(({ session }) => hasEnded(session));
  }

  /** Returns the live and the ended sessions. Those whose id fails `mayMatch` are not read. */
  async all(mayMatch?: (id: string) => boolean): Promise<View[]> {
    return oldestFirst(await this.#viewsOf(this.#storedIds(), mayMatch));
  }

  async get(id: string): Promise<FoundSession | null> {
    const paths = this.home.session(id);
    if (!this.#links.has(id) && !ifPresent(() => Deno.statSync(paths.lock))) {
      const view = loadView(paths);
      if (!view || hasEnded(view.session)) return view && { view, link: null };
    }
    const link = this.#link(id);
    const view = await link.currentView();
    return view && { view, link: link.gone ? null : link };
  }

  /**
   * Finds a session by id, by name, or by a unique prefix of its id. A name matches a live session first, and otherwise
   * the most recent session that had it.
   */
  async find(selector: string): Promise<FoundSession> {
    const id = isSessionId(selector) ? selector : await this.#idByName(selector) ?? this.#idByPrefix(selector);
    const found = id && await this.get(id);
    if (!found) throw failure("not_found", "noSuchSession", selector);
    return found;
  }

  /** Reports the end of a queued run as a change. This is needed because a run that fails to start has no session. */
  onRunEnded(): void {
    this.runsEnded++;
    this.#onChange();
  }

  /** Reports that sessions were started or resumed. A short one can have ended before anyone sees it running. */
  onStarted(ids: string[]): void {
    for (const listener of this.#startListeners) ids.forEach((id) => listener(id));
    this.#onChange();
  }

  listenForStarts(listener: (id: string) => void): Disposable {
    this.#startListeners.add(listener);
    return { [Symbol.dispose]: () => void this.#startListeners.delete(listener) };
  }

  onChangeElsewhere(overview: Overview, { runEnded, started = [] }: ChangeElsewhere): void {
    this.elsewhere = overview;
    if (runEnded) this.runsEnded++;
    this.onStarted(started);
  }

  #onChange(): void {
    this.version++;
    this.changes.notify();
  }

  async #idByName(name: string): Promise<string | undefined> {
    if (name.startsWith("cm_")) return undefined;
    const hasName = ({ session }: View): boolean => session.name === name;
    const live = (await this.live()).find(hasName);
    if (live) return live.session.id;
    const candidates = this.#storedIds().filter((id) => !this.#names.has(id) || this.#names.get(id) === name);
    return oldestFirst(await this.#viewsOf(candidates)).findLast(hasName)?.session.id;
  }

  async #viewsOf(ids: string[], mayMatch = (_id: string): boolean => true): Promise<View[]> {
    const read = async (id: string): Promise<FoundSession | null> => mayMatch(id) ? await this.get(id) : null;
    const views: View[] = [];
    for (let at = 0; at < ids.length; at += READ_BATCH_SIZE) {
      if (at) await delay(0);
      const found = await Promise.all(
        ids.slice(at, at + READ_BATCH_SIZE).map((id) =>
          // One folder that cannot be read must not hide the rest.
          read(id).catch((error) => this.log(`Cannot read ${id}: ${messageOf(error)}`))
        ),
      );
      views.push(...found.flatMap((entry) => entry ? [entry.view] : []));
    }
    for (const { session } of views) this.#names.set(session.id, session.name);
    return views;
  }

  #idByPrefix(selector: string): string | undefined {
    if (selector === "") return undefined;
    const ids = this.#storedIds().filter((id) => id.startsWith(selector) || id.startsWith(`cm_${selector}`));
    if (ids.length < 2) return ids[0];
    throw failure("usage", "ambiguousSession", selector, ids.length, ids.sort().slice(0, CANDIDATES_SHOWN).join(", "));
  }

  #storedIds(): string[] {
    return namesIn(this.home.sessions).filter(isSessionId);
  }

  #link(id: string): HostLink {
    const known = this.#links.get(id);
    if (known) return known;
    const link = new HostLink(id, this.home, this.log);
    this.#links.set(id, link);
    link.changes.listen(() => this.#onChange());
    link.changes.until(() => link.gone).then(() => this.#links.delete(id));
    return link;
  }
}
