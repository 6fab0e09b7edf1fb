import { hasEnded, type Request, type Session } from "../lib/core/session/session.ts";

/** A request or a question that is waiting for the user. */
export interface PendingItem {
  id: string;
  sessionId: string;
}

export function labelOf({ name, agent, id }: Session): string {
  return name ?? `${agent} ${id.slice(3, 7)}`;
}

export function needsPerson({ pending, question }: Session): boolean {
  return pending > 0 || question !== null;
}

export const UNREAD_BADGE = "◆";

/** The sessions that have a tab, in the order in which they appeared, and which of them is selected. */
export class SessionTabs {
  sessions: Session[] = [];
  requests: Request[] = [];
  /** False until the daemon has answered. */
  loaded = false;
  #selected: string | null = null;
  #pendingSelection: { id: string; onSelected?(): void } | null = null;

  get index(): number {
    return this.sessions.findIndex(({ id }) => id === this.#selected);
  }

  get current(): Session | undefined {
    return this.sessions[this.index];
  }

  get pendingItems(): PendingItem[] {
    const questions = this.sessions.flatMap(({ id, question }) => question ? [{ id: question.id, sessionId: id }] : []);
    return [...this.requests, ...questions];
  }

  requestsOf(session: Session | undefined): Request[] {
    return this.requests.filter(({ sessionId }) => sessionId === session?.id);
  }

  /** Applies the sessions' new states. A session that is missing from the list keeps its tab unchanged. */
  update(sessions: Session[], requests: Request[]): void {
    const tabs = new Map(this.sessions.map((session) => [session.id, session]));
    for (const session of sessions.toSorted((a, b) => a.startedAt.localeCompare(b.startedAt))) {
      if (tabs.has(session.id) || !hasEnded(session) || session.unread) tabs.set(session.id, session);
    }
    this.sessions = [...tabs.values()];
    this.requests = requests;
    this.loaded = true;
    const pending = this.#pendingSelection;
    if (pending) this.selectWhenListed(pending.id, pending.onSelected);
    this.#selected ??= (this.sessions.find(needsPerson) ?? this.sessions[0])?.id ?? null;
  }

  /** Shows what has become of a session's work since it ended. */
  replaceEnded(session: Session): void {
    this.sessions = this.sessions.map((old) =>
      old.id === session.id && hasEnded(old) && hasEnded(session) ? session : old
    );
  }

  select(index: number): void {
    this.#selected = this.sessions[index]?.id ?? this.#selected;
    this.#pendingSelection = null;
  }

  /** Selects a session as soon as it has a tab, unless the user selects another one first. */
  selectWhenListed(id: string, onSelected?: () => void): void {
    const index = this.sessions.findIndex((session) => session.id === id);
    if (index < 0) return void (this.#pendingSelection = { id, onSelected });
    this.select(index);
    onSelected?.();
  }

  selectAdjacent(by: 1 | -1): void {
    this.select((this.index + by + this.sessions.length) % this.sessions.length);
  }

  /** Selects the next session that needs the user, or else the next that is unread. Returns false if there is none. */
  selectNextWaiting(): boolean {
    const others = [...this.sessions.slice(this.index + 1), ...this.sessions.slice(0, this.index)];
    const next = others.find(needsPerson) ?? others.find(({ unread }) => unread) ?? this.sessions.find(needsPerson);
    if (next) this.select(this.sessions.indexOf(next));
    return next !== undefined;
  }

  dismiss(id: string): void {
    const { index } = this;
    this.sessions = this.sessions.filter((session) => session.id !== id);
    if (this.#selected === id) this.#selected = (this.sessions[index] ?? this.sessions.at(-1))?.id ?? null;
  }
}
