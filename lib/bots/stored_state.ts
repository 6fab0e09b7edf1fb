// The state of one bot that is stored on disk, so that it survives a restart.
import { dirname } from "node:path";
import { messageOf } from "../core/async.ts";
import type { EventOf } from "../core/session/events.ts";
import { failure } from "../i18n/failure.ts";
import { ifPresent, makePrivateDir, replaceFile, tryParseJson } from "../os/files.ts";
import type { Card, Sender } from "../platforms/platform.ts";
import { wholeChat } from "../platforms/transport/chat.ts";

const FORMAT = 1;
/** How long message ids are remembered. Feishu keeps redelivering a message for over seven hours. */
const SEEN_IDS_KEPT_MS = 24 * 3600_000;
/** If this limit drops an id early, its message is stale by then, so a redelivery would not run without `/ok`. */
const MAX_SEEN_IDS = 5000;
const MAX_SUBSCRIPTIONS = 500;
const MAX_THREADS = 2000;

export type ChatUser = Pick<Sender, "chat" | "user">;

export type OutgoingContent =
  /**
   * If `onDisk` is set, `text` may contain secrets. `text` then stays in memory, and `onDisk` is stored in its place.
   */
  | { kind: "text"; text: string; onDisk?: string }
  | { kind: "card"; card: Card }
  /** Replaces the cards with these handles by `card`. `text` is sent instead on a platform that cannot edit cards. */
  | { kind: "handled"; card: Card; handles: string[]; text: string | null; afterTap?: true };

/** What a message is about, which decides where it goes and whether it may be dropped. */
export interface Subject {
  request?: string;
  /**
   * The message goes to this session's thread, which is opened with `title` if there is none yet. In a chat without
   * threads it goes to the chat, unless `only` is set.
   */
  thread?: { session: string; title: string; only?: true };
  /** The card shows this turn's progress, and replaces the one sent before. The `last` one is only ever a replacement. */
  progress?: { turn: string; last?: true };
}

export type OutboxItem = OutgoingContent & Subject & {
  key: string;
  chat: string;
  /** This message reports that another one could not be sent, so its own failure is only logged. */
  lastResort?: true;
};

/** Turns that have not been pushed yet: the events after the `seq` in `after`, up to the last turn's `end`. */
export interface UnpushedTurns {
  after: number;
  end: EventOf<"turn.finished">;
}

/** How far the bot has read one session's log, and what it still has to push. */
export interface Cursor {
  seq: number;
  /** Where the running turn began. `woken` means that a job or a child session started it. */
  turn: { id: string; seq: number; woken?: true } | null;
  /** The pushes for turns started by a job or a child session, since the last turn that a person started. */
  woken?: { pushes: number; at: number; failed: boolean };
  untold?: UnpushedTurns;
  /** The last question that was pushed. */
  question: string | null;
}

export interface BotState {
  format: number;
  /** The platform app that this state belongs to. Chat and user ids are valid for one app only. */
  appId: string;
  /** When the bot was switched on. Earlier turn ends and errors are not pushed. */
  since: number | null;
  seen: [id: string, at: number][];
  /** Messages that were acknowledged to the platform, and not yet handled. */
  unfinished: (ChatUser & { id: string; start: string })[];
  /**
   * Which user in which chat has addressed which session, most recent last. These chats get the session's pushes. At
   * most one entry per chat and user is `selected`. A chat here is never a thread.
   */
  drivers: (ChatUser & { session: string; selected: boolean })[];
  /** The threads that belong to a session, most recent last. A session's pushes go to its latest one in each chat. */
  threads: { name: string; session: string }[];
  /** The cards that show the progress of running turns. */
  progress: { turn: string; chat: string; handle: string }[];
  cursors: Record<string, Cursor>;
  /** The card of each pending request, and its handles in each chat that it was sent to. */
  cards: Record<string, { card: Card; chats: { chat: string; handles: string[] }[] }>;
  outbox: OutboxItem[];
}

function isSameChatUser(a: ChatUser, b: ChatUser): boolean {
  return wholeChat(a.chat) === wholeChat(b.chat) && a.user === b.user;
}

function toStoredItems(item: OutboxItem, index: number, outbox: OutboxItem[]): OutboxItem[] {
  if (item.kind !== "text" || item.onDisk === undefined) return [item];
  const { onDisk: text, ...rest } = item;
  const before = outbox[index - 1];
  // Store a single note for all the parts of a long answer.
  return before?.kind === "text" && before.chat === item.chat && before.onDisk === text ? [] : [{ ...rest, text }];
}

export class BotStore {
  readonly state: BotState;
  #path: string;
  #log: (message: string) => void;

  constructor(path: string, appId: string, log: (message: string) => void) {
    this.#path = path;
    this.#log = log;
    const text = ifPresent(() => Deno.readTextFileSync(path));
    const stored = text === null ? null : tryParseJson<BotState>(text);
    if (stored && stored.format > FORMAT) throw failure("failed", "newerFormat", path, stored.format);
    if (text !== null && !stored) log(`${path} is damaged, so selections and held messages are lost`);
    this.state = {
      since: null,
      seen: [],
      unfinished: [],
      drivers: [],
      threads: [],
      progress: [],
      cursors: {},
      cards: {},
      outbox: [],
      ...stored?.appId === appId ? stored : {},
      format: FORMAT,
      appId,
    };
  }

  /**
   * Writes the state to disk. A failure is only logged: on a full disk the bot continues from memory, because the user
   * must still be able to deny requests and stop sessions.
   */
  save(): void {
    try {
      makePrivateDir(dirname(this.#path));
      replaceFile(this.#path, JSON.stringify({ ...this.state, outbox: this.state.outbox.flatMap(toStoredItems) }));
    } catch (error) {
      this.#log(`cannot write ${this.#path}: ${messageOf(error)}`);
    }
  }

  /** Records a message id. Returns false if it was seen before. */
  markSeen(id: string): boolean {
    const { state } = this;
    if (state.seen.some(([seen]) => seen === id)) return false;
    state.seen = [...state.seen.filter(([, at]) => Date.now() - at < SEEN_IDS_KEPT_MS).slice(1 - MAX_SEEN_IDS), [
      id,
      Date.now(),
    ]];
    return true;
  }

  sessionOfThread(name: string): string | null {
    return this.state.threads.find((thread) => thread.name === name)?.session ?? null;
  }

  threadOfSession(chat: string, session: string): string | null {
    return this.state.threads.findLast((one) => one.session === session && wholeChat(one.name) === chat)?.name ?? null;
  }

  assignThread(name: string, session: string): void {
    this.forgetThread(name);
    this.state.threads = [...this.state.threads.slice(1 - MAX_THREADS), { name, session }];
    this.save();
  }

  forgetThread(name: string): void {
    this.state.threads = this.state.threads.filter((thread) => thread.name !== name);
  }

  /** Returns the session that the user has selected in the whole chat. A thread's own session comes before it. */
  selectedSession(who: ChatUser): string | null {
    return this.state.drivers.find((driver) => driver.selected && isSameChatUser(driver, who))?.session ?? null;
  }

  /** Subscribes the chat to the session's pushes. With `select`, the session also becomes the user's selected one. */
  subscribe({ chat, user }: ChatUser, session: string, { select = false } = {}): void {
    const who = { chat: wholeChat(chat), user };
    const selected = select || this.selectedSession(who) === session;
    this.unsubscribe(who, session);
    const { drivers } = this.state;
    if (selected) drivers.filter((driver) => isSameChatUser(driver, who)).forEach((driver) => driver.selected = false);
    if (drivers.push({ ...who, session, selected }) > MAX_SUBSCRIPTIONS) {
      drivers.splice(Math.max(0, drivers.findIndex((driver) => !driver.selected)), 1);
    }
    this.save();
  }

  unsubscribe(who: ChatUser, session: string): void {
    this.state.drivers = this.state.drivers.filter((driver) =>
      driver.session !== session || !isSameChatUser(driver, who)
    );
  }
}
