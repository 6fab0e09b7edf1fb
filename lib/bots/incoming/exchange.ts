// The context that a chat command runs in: one incoming message, with helpers to find its session and to reply.
import { loginEnv } from "../../client/login_env.ts";
import { messageOf } from "../../core/async.ts";
import { randomHex } from "../../core/ids.ts";
import type { Actor, Session } from "../../core/session/session.ts";
import { escapeLine } from "../../core/text/escape.ts";
import { Failure } from "../../i18n/failure.ts";
import { formatNotice, type Notice } from "../../i18n/notice.ts";
import type { InboundMessage } from "../../platforms/platform.ts";
import { prefixWithinBytes } from "../outgoing/split.ts";
import { actorOf } from "../pushes/approvals.ts";
import type { RunningBot } from "../running_bot.ts";
import { type CommandName, splitFirstWord } from "./parse.ts";

/** How much of a long answer is sent at once. `/more` sends the next page. */
const PAGE_LIMITS = { bytes: 12_000, messages: 3 };
/**
 * A word such as "add" or "1" could also be an id prefix, so a word without `cm_` needs at least six hex digits to be
 * read as an id.
 */
const ID_LIKE = /^(cm_[0-9a-f]*|[0-9a-f]{6,12})$/;

/** An error whose message is sent to the user as the reply. The message is already in the user's language. */
export class UserFacingError extends Error {}

/** What is kept between the messages of one user in one chat. It is lost when the daemon stops. */
export interface ChatState {
  /** The messages that `/ok` would run. */
  unconfirmed: { messages: InboundMessage[]; kind: "voice" | "held"; at: number } | null;
  /** The rest of a long answer, which `/more` shows. */
  unread: string;
  /** The git tree of the last diff that was shown, by session id. `/merge` takes nothing else. */
  seenTrees: Map<string, string>;
}

export class Exchange {
  readonly selection: string | null;
  /** Whether the reply is sent with its secrets unmasked. The bots' own credentials are always masked. */
  raw = false;
  /** The command that the user can repeat with `raw` to see what this reply hides. */
  rawCommand: CommandName | null = null;
  /** The session that the reply is about. */
  #sessionId: string | null = null;
  #hasMasked = false;

  constructor(readonly bot: RunningBot, readonly message: InboundMessage, readonly chatState: ChatState) {
    this.selection = bot.store.sessionOfThread(message.chat) ?? bot.store.selectedSession(message);
  }

  reply(text: string): void {
    const { bot: { outbox, words }, message: { chat } } = this;
    outbox.post(chat, { kind: "text", text: this.mask(text), onDisk: this.raw ? words.rawNotKept : undefined });
    if (!this.#hasMasked) return;
    this.#hasMasked = false;
    // The note about masking goes in a separate message, so that a terminal screen is shown unchanged.
    const original = this.rawCommand && !this.raw ? `${words.slash}${this.rawCommand} ${this.#sessionId} raw` : null;
    outbox.postText(chat, words.masked(original));
  }

  /**
   * Masks part of a reply early. `reply` masks everything it sends, but cutting or quoting a text first could make a
   * secret unrecognisable.
   */
  mask(text: string, options?: { screen: boolean }): string {
    const { masker } = this.bot;
    const masked = this.raw ? masker.maskBotSecrets(text) : masker.mask(text, options);
    this.#hasMasked ||= masked !== text;
    return masked;
  }

  /** For a text that is secret as a whole: returns `placeholder`, unless the reply is raw. */
  withhold(text: string, placeholder: string): string {
    this.#hasMasked ||= !this.raw;
    return this.raw ? text : placeholder;
  }

  usageError(name: CommandName): UserFacingError {
    return new UserFacingError(this.bot.words.usage(this.bot.words.commands[name][0]));
  }

  /** Returns the first page of a text, with a note if there is more. */
  firstPage(text: string): string {
    const { platform, words } = this.bot;
    const whole = this.mask(text);
    const head = prefixWithinBytes(
      whole,
      Math.min(PAGE_LIMITS.bytes, PAGE_LIMITS.messages * (platform?.limits.text ?? Infinity)),
    );
    const unread = this.chatState.unread = whole.slice(head.length);
    return unread ? `${head.replace(/\n?$/, "\n")}${words.more(unread.length)}` : head;
  }

  /** Joins lines and a call's notices into one reply. Each line is escaped, because it may contain an agent's text. */
  lines(lines: (string | false | null)[], notices: Notice[] = []): string {
    const all = [...lines, ...notices.map((notice) => formatNotice(this.bot.t, notice))];
    return all.flatMap((line) => line ? [escapeLine(line)] : []).join("\n");
  }

  actorParams(): { actor: Actor; callId: string } {
    return { actor: actorOf(this.bot, this.message), callId: randomHex(16) };
  }

  async callerParams(): Promise<{ env: Record<string, string>; umask: number; actor: Actor; callId: string }> {
    return { ...await loginEnv(this.bot.home), ...this.actorParams() };
  }

  /** Returns the session that `selector` names, or the selected session if `selector` is empty. */
  async session(selector: string): Promise<Session> {
    const session = selector || this.selection;
    if (!session) throw new UserFacingError(this.bot.words.noSelection);
    const found = await this.bot.client.call("status", { session });
    await this.bot.masker.fetchSessionSecrets(found);
    this.#sessionId = found.id;
    if (this.rawCommand && !this.raw && this.bot.masker.hasLostSecrets(found.id)) {
      const { words } = this.bot;
      throw new UserFacingError(words.secretsLost(`${words.slash}${this.rawCommand} ${found.id} raw`));
    }
    return found;
  }

  /** Parses the arguments of a command of the form `[id] text`. Returns the session and the text. */
  async parseSessionAndText(text: string): Promise<[Session, string]> {
    const [word, rest] = splitFirstWord(text);
    if (this.selection === null || word.startsWith("cm_")) return [await this.session(word), rest];
    const { client } = this.bot;
    const named = (await client.call("list", {})).find(({ name }) => name === word);
    const found = (named || ID_LIKE.test(word)) && (
      await this.session(word).catch((error) => {
        if (!Failure.from(error).is("noSuchSession")) throw error;
      })
    );
    return found ? [found, rest] : [await this.session(""), text];
  }

  /** Records that a person has seen the session's work. The reply matters more, so a failure is only logged. */
  async markRead(session: string): Promise<void> {
    await this.bot.client.call("markRead", { session, actor: this.actorParams().actor })
      .catch((error) => this.bot.log(`cannot mark ${session} as read: ${messageOf(error)}`));
  }

  /** Subscribes this chat to the session's pushes. */
  subscribe(session: string, options?: { select: boolean }): void {
    this.bot.store.subscribe(this.message, session, options);
  }
}

/** A chat command. It returns its reply, or nothing if it has already sent one. */
export type Command = (exchange: Exchange, rest: string) => string | void | Promise<string | void>;

/** Wraps a command about a session so that it accepts a trailing `raw`, which turns masking off. */
export function withRawOption(name: CommandName, command: Command): Command {
  return (exchange, rest) => {
    exchange.raw = /(^|\s)raw$/i.test(rest);
    exchange.rawCommand = name;
    return command(exchange, exchange.raw ? rest.slice(0, -"raw".length).trimEnd() : rest);
  };
}
