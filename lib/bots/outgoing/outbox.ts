// The queue for everything that a bot sends. A message stays on disk until the platform accepts it, and each chat's
// messages are sent in order, together with those of its threads.
import { messageOf, settlesWithin } from "../../core/async.ts";
import { randomHex } from "../../core/ids.ts";
import { clip } from "../../core/text/escape.ts";
import { SendError } from "../../platforms/platform.ts";
import { wholeChat } from "../../platforms/transport/chat.ts";
import { cardText } from "../../platforms/transport/plain_text.ts";
import type { OutboxItem, OutgoingContent, Subject } from "../stored_state.ts";
import { deliver, type DeliveryContext } from "./delivery.ts";
import { byteLength, splitByBytes } from "./split.ts";

/** The delays between attempts to send a held message. The last delay repeats. */
const RETRY_DELAYS_MS = [1000, 3000, 10_000, 30_000, 120_000, 600_000, 1800_000];
/**
 * About a day of retries. API calls are rationed, so after that only a new message to or from the chat triggers another
 * attempt.
 */
const MAX_RETRIES = 50;
/**
 * How long to keep retrying after an error that the platform's code does not recognise. Such an error may be temporary,
 * or may happen every time this message is sent, and the chat's other messages wait behind it.
 */
const UNKNOWN_ERROR_PATIENCE_MS = 2 * 60_000;
const STOP_WAIT_MS = 3000;
const MAX_HELD = 200;
/** Shorter text is not split further: a platform that calls it too long must be refusing it for another reason. */
const MIN_SPLIT_BYTES = 200;
const MAX_REASON_CHARS = 300;

interface ChatSendState {
  /** The message that is being sent to the platform. */
  sending: OutboxItem | null;
  failures: number;
  dropped: number;
  /** The message that is failing with an unknown error, and when it first did. */
  unexplained?: { item: OutboxItem; since: number };
  /** The platform asked us to wait, so nothing but `timer` may start the next attempt. */
  mustWait?: boolean;
  timer?: ReturnType<typeof setTimeout>;
}

export class Outbox {
  #sendStates = new Map<string, ChatSendState>();
  #draining = new Set<Promise<void>>();

  constructor(readonly bot: DeliveryContext) {}

  /** Queues a message, and saves it together with any other changes to the bot's stored state. */
  post(chat: string, content: OutgoingContent, subject: Subject = {}): void {
    const { state } = this.bot.store;
    const sendState = this.#sendStateOf(wholeChat(chat));
    if (subject.progress) {
      const { turn, last } = subject.progress;
      // Each post is another attempt, and progress is not worth one while the chat's messages are held.
      if (sendState.failures && !last) return;
      state.outbox = state.outbox.filter((item) =>
        item.chat !== chat || item.progress?.turn !== turn || item === sendState.sending
      );
    }
    const parts = content.kind === "text"
      ? this.#splitText(content.text).map((part) => ({ ...content, ...part }))
      : [content];
    state.outbox.push(...parts.map((part) => ({ ...part, ...subject, chat, key: randomHex(32) })));
    const held = state.outbox.filter((item) => wholeChat(item.chat) === wholeChat(chat));
    const droppable = held.filter((item) => !item.request && item !== sendState.sending);
    const dropped = new Set(droppable.slice(0, Math.max(0, held.length - Math.max(MAX_HELD, parts.length))));
    state.outbox = state.outbox.filter((item) => !dropped.has(item));
    sendState.dropped += dropped.size;
    // Save later in this tick, so that a cursor that moves past an event is saved together with that event's messages.
    queueMicrotask(() => {
      this.bot.store.save();
      this.flush(chat);
    });
  }

  postText(chat: string, text: string, subject?: Subject): void {
    this.post(chat, { kind: "text", text }, subject);
  }

  /** Removes a request's cards that have not been sent yet. */
  dropUnsentCards(request: string): void {
    const { state } = this.bot.store;
    state.outbox = state.outbox.filter((item) =>
      item.request !== request || item.kind !== "card" || item === this.#sendStates.get(wholeChat(item.chat))?.sending
    );
  }

  /** Tries to send the held messages immediately, for one chat or for all chats. */
  flush(only?: string): void {
    for (const chat of new Set(this.bot.store.state.outbox.map(({ chat }) => wholeChat(chat)))) {
      if (chat !== wholeChat(only ?? chat)) continue;
      const { sending, mustWait } = this.#sendStateOf(chat);
      if (sending || mustWait) continue;
      const draining = this.#drain(chat).finally(() => this.#draining.delete(draining));
      this.#draining.add(draining);
    }
  }

  /** Waits briefly for the messages that are being sent. One that is cut off is sent again, and may show twice. */
  async stop(): Promise<void> {
    await settlesWithin(Promise.all(this.#draining), STOP_WAIT_MS);
    for (const sendState of this.#sendStates.values()) {
      clearTimeout(sendState.timer);
      sendState.mustWait = false;
    }
  }

  #sendStateOf(chat: string): ChatSendState {
    if (!this.#sendStates.has(chat)) this.#sendStates.set(chat, { sending: null, failures: 0, dropped: 0 });
    return this.#sendStates.get(chat)!;
  }

  #splitText(text: string, maxBytes = this.bot.platform?.limits.text ?? Infinity): OutgoingContent[] {
    const parts = byteLength(text) > maxBytes ? splitByBytes(text, maxBytes) : [text];
    return parts.filter((part) => part.trim()).map((part) => ({ kind: "text", text: part }));
  }

  async #drain(chat: string): Promise<void> {
    const { bot } = this;
    const { state } = bot.store;
    const sendState = this.#sendStateOf(chat);
    clearTimeout(sendState.timer);
    while (bot.platform && (sendState.sending = state.outbox.find((item) => wholeChat(item.chat) === chat) ?? null)) {
      const item = sendState.sending;
      let replacements: (OutgoingContent & Partial<OutboxItem>)[] = [];
      try {
        await deliver(bot, bot.platform, item);
        bot.log(`out ${item.chat}: ${item.kind}${item.request ? ` ${item.request}` : ""}`);
        if (sendState.dropped) replacements = this.#splitText(bot.words.dropped(sendState.dropped));
        sendState.dropped = 0;
      } catch (error) {
        bot.log(`out ${item.chat}: ${item.kind} not sent: ${messageOf(error)}`);
        const refusal = error instanceof SendError ? error.kind : null;
        if (refusal === "later" || (!refusal && this.#isWorthRetrying(item, sendState))) {
          this.#retryLater(chat, sendState, error instanceof SendError ? error.retryAfterMs : 0);
          break;
        }
        replacements = this.#fallbackFor(item, refusal ?? "failed", messageOf(error));
      }
      sendState.failures = 0;
      const { request, thread } = item;
      const subject = { chat: item.chat, request, thread: thread?.only ? undefined : thread };
      const next = replacements.map((content) => ({ ...subject, ...content, key: randomHex(32) }));
      state.outbox = state.outbox.flatMap((other) => other === item ? next : [other]);
      bot.store.save();
    }
    sendState.sending = null;
    if (!sendState.failures) this.#sendStates.delete(chat);
  }

  #isWorthRetrying(item: OutboxItem, sendState: ChatSendState): boolean {
    if (item.progress) return false;
    if (sendState.unexplained?.item !== item) sendState.unexplained = { item, since: performance.now() };
    return item.lastResort || performance.now() - sendState.unexplained.since < UNKNOWN_ERROR_PATIENCE_MS;
  }

  #retryLater(chat: string, sendState: ChatSendState, retryAfterMs: number): void {
    const { failures, unexplained } = sendState;
    const usualPause = RETRY_DELAYS_MS[failures] ?? RETRY_DELAYS_MS.at(-1)!;
    // The chat must not wait half an hour to learn that a message has been given up.
    const isOnTrial = unexplained?.item === sendState.sending && !unexplained.item.lastResort;
    const pause = retryAfterMs || (isOnTrial ? Math.min(usualPause, UNKNOWN_ERROR_PATIENCE_MS) : usualPause);
    sendState.failures++;
    if (!this.bot.platform || (failures >= MAX_RETRIES && !isOnTrial)) return;
    sendState.mustWait = retryAfterMs > 0;
    sendState.timer = setTimeout(() => {
      sendState.mustWait = false;
      this.flush(chat);
    }, pause);
  }

  /** Returns what to send in place of a message that the platform refused. */
  #fallbackFor(
    item: OutboxItem,
    refusal: SendError["kind"],
    reason: string,
  ): (OutgoingContent & Partial<OutboxItem>)[] {
    if (item.progress || item.thread?.only) return [];
    if (item.kind === "handled") return item.handles.length && item.text ? this.#splitText(item.text) : [];
    if (item.kind === "card" && item.request) this.bot.approvals.onSent(item.request, item.chat, null);
    if (item.kind === "card" && refusal !== "failed") return this.#splitText(cardText(item.card));
    if (item.kind === "text" && refusal === "too-long" && byteLength(item.text) > MIN_SPLIT_BYTES) {
      const halves = this.#splitText(item.text, Math.ceil(byteLength(item.text) / 2));
      return halves.map((half) => ({ ...half, onDisk: item.onDisk }));
    }
    if (item.lastResort) return [];
    const text = this.bot.words.notSent(this.bot.mask(clip(reason, MAX_REASON_CHARS)), item.request ?? null);
    // The note goes to the chat itself, as it may be the thread that cannot be opened.
    return [{ kind: "text", text, lastResort: true, thread: undefined }];
  }
}
