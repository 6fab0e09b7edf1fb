// Shows what a running turn is doing, on one card that is edited in place.
import { messageOf } from "../../core/async.ts";
import type { EventType } from "../../core/session/events.ts";
import type { Session } from "../../core/session/session.ts";
import { addToTally, emptyTally, type Tally } from "../../core/session/tally.ts";
import { clip, escapeLine } from "../../core/text/escape.ts";
import type { Card } from "../../platforms/platform.ts";
import { age } from "../../show/session.ts";
import { toolsLine } from "../../show/summary.ts";
import { sessionLabel } from "./cards.ts";
import { type FollowedSession, subscribedChats } from "./pushes.ts";

const EVENT_TYPES: EventType[] = ["turn.started", "tool.started", "tool.finished", "turn.finished"];
const MAX_CALLS_SHOWN = 5;
const MAX_TITLE_CHARS = 100;
/** The card of a long turn is updated less often: after at least this share of the time that the turn has run. */
const PAUSE_SHARE = 0.1;

interface Turn {
  /** Names the turn among those of all sessions. */
  key: string;
  /** The last event that has been read. */
  after: number;
  startedAt: string;
  hasEnded: boolean;
  tally: Tally;
  calls: { id: string; mark: string; title: string }[];
  /** What the card showed last. */
  shown: string | null;
}

export class ProgressCard implements Disposable {
  #turn: Turn | null = null;
  #timer: ReturnType<typeof setTimeout> | undefined;
  /** Keeps an update from running beside the turn's end, as both read its events. */
  #reading: Promise<void> = Promise.resolve();

  constructor(private readonly followed: FollowedSession, private readonly session: Session) {}

  /** Starts on the cursor's turn, if a person started it. A turn that a job started would fill the chat with cards. */
  begin(): void {
    const { bot, cursor: { turn } } = this.followed;
    const timing = bot.platform?.progress;
    if (!timing || !turn || turn.woken || this.#turn) return;
    this.#turn = {
      key: `${this.session.id}:${turn.seq}`,
      ...{ after: turn.seq - 1, startedAt: new Date().toISOString(), hasEnded: false },
      ...{ tally: emptyTally(), calls: [], shown: null },
    };
    this.#updateAfter(timing.afterMs, this.#turn);
  }

  /** Makes the card say that the turn is over. A turn that has no card by now gets none. */
  async end(): Promise<void> {
    const turn = this.#turn;
    if (!turn) return;
    this[Symbol.dispose]();
    await this.#reading;
    const { store: { state }, outbox } = this.followed.bot;
    const chats = new Set([
      ...state.progress.filter((card) => card.turn === turn.key),
      ...state.outbox.filter((item) => item.progress?.turn === turn.key),
    ].map(({ chat }) => chat));
    if (!chats.size) return;
    await this.#readEvents(turn);
    const card = this.#card({ ...turn, hasEnded: true });
    for (const chat of chats) outbox.post(chat, { kind: "card", card }, { progress: { turn: turn.key, last: true } });
  }

  [Symbol.dispose](): void {
    clearTimeout(this.#timer);
    this.#turn = null;
  }

  #updateAfter(ms: number, turn: Turn): void {
    const { bot } = this.followed;
    this.#timer = setTimeout(async () => {
      await (this.#reading = this.#update(turn).catch((error) => bot.log(`cannot show progress: ${messageOf(error)}`)));
      const everyMs = bot.platform?.progress?.everyMs;
      if (this.#turn !== turn || !everyMs) return;
      this.#updateAfter(Math.max(everyMs, (Date.now() - Date.parse(turn.startedAt)) * PAUSE_SHARE), turn);
    }, ms);
  }

  async #update(turn: Turn): Promise<void> {
    const { bot, inThread } = this.followed;
    const chats = subscribedChats(this.followed);
    if (!chats.size) return;
    const { pending, question } = await bot.client.call("status", { session: this.session.id });
    // A request or a question has a message of its own, and should stay the last one in the chat.
    if (pending || question) return;
    await this.#readEvents(turn);
    const card = this.#card(turn);
    const content = JSON.stringify(card.blocks);
    if (this.#turn !== turn || turn.hasEnded || content === turn.shown) return;
    turn.shown = content;
    for (const chat of chats) {
      bot.outbox.post(chat, { kind: "card", card }, { ...inThread, progress: { turn: turn.key } });
    }
  }

  async #readEvents(turn: Turn): Promise<void> {
    const { bot } = this.followed;
    for await (const events of bot.client.events(this.session.id, { after: turn.after, types: EVENT_TYPES })) {
      for (const event of events) {
        if (turn.hasEnded) return;
        turn.after = event.seq;
        addToTally(turn.tally, event);
        if (event.type === "turn.started") turn.startedAt = event.ts;
        else if (event.type === "turn.finished") turn.hasEnded = true;
        else if (event.type === "tool.started") {
          turn.calls = [...turn.calls.slice(1 - MAX_CALLS_SHOWN), { id: event.callId, mark: "·", title: event.title }];
        } else if (event.type === "tool.finished") {
          const call = turn.calls.findLast(({ id }) => id === event.callId);
          if (call) call.mark = event.ok ? "✓" : "✗";
        }
      }
    }
  }

  #card({ tally, calls, startedAt, hasEnded }: Turn): Card {
    const { bot } = this.followed;
    const { t, words: { progress } } = bot;
    const label = bot.mask(sessionLabel(this.session));
    const tools = toolsLine(t, tally);
    const lines = calls.map(({ mark, title }) => `${mark} ${clip(escapeLine(bot.redact(title)), MAX_TITLE_CHARS)}`);
    return {
      title: hasEnded ? progress.ended(label) : progress.working(label, age(startedAt)),
      tone: "info",
      blocks: tools
        ? [{ kind: "text", text: tools }, { kind: "code", text: lines.join("\n") }]
        : [{ kind: "text", text: progress.noTools }],
      buttons: [],
    };
  }
}
