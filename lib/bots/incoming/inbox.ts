// Receives a bot's messages: checks the allowlist, drops duplicates, and handles each user's messages in order.
import { messageOf } from "../../core/async.ts";
import { isWithinMsOf } from "../../core/clock.ts";
import { clip, escapeLine } from "../../core/text/escape.ts";
import { Failure } from "../../i18n/failure.ts";
import type { InboundMessage } from "../../platforms/platform.ts";
import { whoami } from "../commands/help.ts";
import type { RunningBot } from "../running_bot.ts";
import { handleMessage } from "./conversation.ts";
import { type ChatState, Exchange, UserFacingError } from "./exchange.ts";
import { type CommandName, parseChatMessage } from "./parse.ts";

/**
 * These commands skip the queue, because a slow command ahead of them may be waiting for the approval that they give.
 */
const UNQUEUED_COMMANDS: CommandName[] = ["allow", "always", "deny", "perms", "whoami"];
/**
 * When one of these commands fails, the messages queued behind it were meant for a session that is not the selected
 * one.
 */
const SELECTING_COMMANDS: CommandName[] = ["new", "use", "resume"];
const MAX_WAITING = 50;
/**
 * Limits the replies to users who are not on the allowlist. Every reply costs an API call, and a free account has
 * 10,000 a month. Replies to `/whoami` are counted separately.
 */
const STRANGER_REPLY_LIMITS = { repliesEach: 5, repliesInAll: 20, perMs: 3600_000 };
const MAX_PREVIEW_CHARS = 60;

interface UserQueue extends ChatState {
  tail: Promise<void>;
  waiting: number;
  /**
   * How many waiting messages were sent behind a failed `/new`, `/use` or `/resume`, and must not run without `/ok`.
   */
  afterFailedSelect: number;
}

export class Inbox {
  #queues = new Map<string, UserQueue>();
  #strangerReplies: { id: string; user: string; isWhoami: boolean; at: number }[] = [];

  constructor(readonly bot: RunningBot) {}

  receive(message: InboundMessage): void {
    const { bot } = this;
    const { id, chat, user, text } = message;
    const note = (what: string): void => bot.log(`in ${chat} ${user}: ${id}: ${what}`);
    if (!bot.settings.allowedUsers.includes(user)) {
      note("refused: not in allowedUsers");
      return this.#answerStranger(message);
    }
    if (!bot.store.markSeen(id)) return note("ignored: duplicate");
    const parsed = parseChatMessage(text, true);
    const name = parsed.kind === "command" ? parsed.name : null;
    note(name ? `/${name}` : message.voice ? "voice" : `${text.length} characters`);

    const key = JSON.stringify([chat, user]);
    const queue = this.#queues.get(key) ??
      {
        unconfirmed: null,
        unread: "",
        seenTrees: new Map(),
        tail: Promise.resolve(),
        waiting: 0,
        afterFailedSelect: 0,
      };
    this.#queues.set(key, queue);
    const urgent = name && UNQUEUED_COMMANDS.includes(name);
    if (!urgent && queue.waiting >= MAX_WAITING) return bot.outbox.postText(chat, bot.words.tooMany(MAX_WAITING));
    bot.store.state.unfinished.push({
      id,
      chat,
      user,
      start: clip(bot.redact(text.slice(0, 1000)), MAX_PREVIEW_CHARS),
    });
    bot.store.save();
    bot.outbox.flush(chat);
    if (urgent) return void this.#handle(message, queue);
    queue.waiting++;
    queue.tail = queue.tail.then(async () => {
      const afterFailedSelect = queue.afterFailedSelect > 0;
      if (afterFailedSelect) queue.afterFailedSelect--;
      const done = await this.#handle(message, queue, { afterFailedSelect });
      queue.waiting--;
      if (!done && name && SELECTING_COMMANDS.includes(name)) queue.afterFailedSelect = queue.waiting;
    });
  }

  /**
   * Tells each chat about the messages that were being handled when the daemon stopped. The platform will not deliver
   * them again, and they may or may not have taken effect.
   */
  reportUnfinished(): void {
    const { store, outbox, words } = this.bot;
    for (const { chat, start } of store.state.unfinished.splice(0)) {
      outbox.postText(chat, words.unfinished(escapeLine(start)));
    }
  }

  /** Handles one message, and replies with the error if that fails. Returns whether it succeeded. */
  async #handle(
    message: InboundMessage,
    chatState: ChatState,
    { afterFailedSelect = false } = {},
  ): Promise<boolean> {
    const { bot } = this;
    try {
      // The allowlist may have changed while the message was waiting.
      if (bot.settings.allowedUsers.includes(message.user)) {
        await handleMessage(bot, message, chatState, afterFailedSelect);
      }
      return true;
    } catch (error) {
      bot.log(`in ${message.chat} ${message.user}: ${message.id}: ${bot.redact(messageOf(error))}`);
      const text = error instanceof UserFacingError ? error.message : escapeLine(Failure.from(error).translate(bot.t));
      new Exchange(bot, message, chatState).reply(text);
      return false;
    } finally {
      const { state } = bot.store;
      state.unfinished = state.unfinished.filter(({ id }) => id !== message.id);
      bot.store.save();
    }
  }

  #answerStranger(message: InboundMessage): void {
    const { id, chat, user, text } = message;
    const recent = this.#strangerReplies = this.#strangerReplies.filter(({ at }) =>
      isWithinMsOf(STRANGER_REPLY_LIMITS.perMs, at)
    );
    const parsed = parseChatMessage(text, false);
    const isWhoami = parsed.kind === "command" && parsed.name === "whoami";
    const sameKind = recent.filter((reply) => reply.isWhoami === isWhoami);
    const toThisUser = sameKind.filter((reply) => reply.user === user);
    if (
      toThisUser.length >= STRANGER_REPLY_LIMITS.repliesEach || sameKind.length >= STRANGER_REPLY_LIMITS.repliesInAll
    ) return;
    if (toThisUser.some((reply) => reply.id === id)) return;
    recent.push({ id, user, isWhoami, at: Date.now() });
    this.bot.outbox.postText(chat, isWhoami ? whoami(this.bot, message) : this.bot.words.stranger);
  }
}
