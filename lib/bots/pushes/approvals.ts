// Manages approval cards: sends them, handles taps, and updates them when their request is answered in any frontend.
import { settlesWithin } from "../../core/async.ts";
import { randomHex } from "../../core/ids.ts";
import type { Resolution } from "../../core/session/events.ts";
import type { Actor, Request, Session } from "../../core/session/session.ts";
import { escapeLine } from "../../core/text/escape.ts";
import { Failure } from "../../i18n/failure.ts";
import type { ApprovalChoice, Card, Sender, Tap, TapAnswer } from "../../platforms/platform.ts";
import { BoundedMap } from "../../platforms/transport/bounded_map.ts";
import { wholeChat } from "../../platforms/transport/chat.ts";
import type { DecideResult } from "../../protocol/approvals.ts";
import type { BotContext } from "../context.ts";
import { Outbox } from "../outgoing/outbox.ts";
import { approvalCard, handledCard, handledText, inThreadOf } from "./cards.ts";

/** A platform waits 3 s for the answer to a tap, and part of that time is spent on the network. */
const TAP_DEADLINE_MS = 2000;

/** Returns the actor to record for a sender. It includes the user id, because anyone can take another person's name. */
export function actorOf(bot: BotContext, { user, name }: Sender): Actor {
  return { by: name ? `${name.replaceAll("\0", "")} <${user}>` : user, frontend: bot.name };
}

export class Approvals {
  /** The outcomes of answered requests, for a tap or a send that was in progress when the answer arrived. */
  #outcomes = new BoundedMap<{ card: Card; text: string }>();
  /** For each card handle, whether the response to a tap already updated the card, which saves an API call. */
  #updatedByTap = new BoundedMap<Promise<boolean>>();
  /**
   * For each request, the chat that is answering it. That chat learns the outcome from the reply, so it needs no other
   * message.
   */
  #answeredIn = new BoundedMap<string>();

  /**
   * For each request, the latest `decide` call. The next call waits for it, so that the first answer to arrive wins.
   */
  #latestDecideCalls = new BoundedMap<Promise<DecideResult>>();

  constructor(readonly bot: BotContext & { outbox: Outbox }) {}

  /**
   * Sends a request's card to a chat, in its session's thread. A chat gets each card only once. With `again`, it is sent
   * anyway, and to the very chat or thread that is named.
   */
  sendCard(chat: string, request: Request, session: Session, { again = false } = {}): void {
    if (this.#outcomes.has(request.id)) return;
    const { store, outbox } = this.bot;
    const { card, chats } = store.state.cards[request.id] ??= {
      card: approvalCard(this.bot, request, session),
      chats: [],
    };
    if (again) return outbox.post(chat, { kind: "card", card }, { request: request.id });
    const known = [...chats, ...store.state.outbox.filter((item) => item.request === request.id)]
      .some((sent) => wholeChat(sent.chat) === wholeChat(chat));
    if (!known) {
      outbox.post(wholeChat(chat), { kind: "card", card }, { request: request.id, ...inThreadOf(this.bot, session) });
    }
  }

  onSent(request: string, chat: string, handle: string | null): void {
    const handles = handle === null ? [] : [handle];
    const chats = this.bot.store.state.cards[request]?.chats;
    const earlier = chats?.find((sent) => sent.chat === chat);
    if (earlier) earlier.handles.push(...handles);
    else if (chats) chats.push({ chat, handles });
    else this.#postOutcome(request, chat, handles);
  }

  onResolved(resolution: Resolution): void {
    const { bot } = this;
    const { requestId } = resolution;
    const { cards } = bot.store.state;
    const { card, chats = [] } = cards[requestId] ?? {};
    const text = `${requestId}: ${handledText(bot, resolution)}`;
    this.#outcomes.set(requestId, { card: handledCard(bot, resolution, card), text });
    delete cards[requestId];
    bot.outbox.dropUnsentCards(requestId);
    for (const { chat, handles } of chats) this.#postOutcome(requestId, chat, handles);
  }

  wasUpdatedByTap(handle: string): Promise<boolean> | undefined {
    return this.#updatedByTap.get(handle);
  }

  /** Answers a request. Returns the outcome, and a text that describes it. */
  async decide(
    sender: Sender,
    request: string,
    choice: ApprovalChoice,
    reason?: string,
  ): Promise<[DecideResult, string]> {
    const { client, t } = this.bot;
    if (!this.#answeredIn.has(request)) this.#answeredIn.set(request, wholeChat(sender.chat));
    const decision = choice === "deny" ? "deny" : "allow";
    const answer = {
      request,
      decision,
      always: choice === "always",
      reason,
      actor: actorOf(this.bot, sender),
    } as const;
    const deciding = Promise.allSettled([this.#latestDecideCalls.get(request)])
      .then(() => client.call("decide", { ...answer, callId: randomHex(16) }));
    this.#latestDecideCalls.set(request, deciding);
    const result = await deciding.catch((error) => {
      this.#answeredIn.delete(request);
      throw error;
    });
    const { requestId, alreadyHandled, grants, coveredBy } = result;
    const outcome = t.decisions[result.decision];
    const lines = [
      alreadyHandled ? t.alreadyHandled(requestId, t.actor(result), outcome) : t.decided(requestId, outcome),
      ...!grants
        ? []
        : grants.length
        ? [t.nowCovered, ...grants.map(({ pattern }) => pattern)]
        : [t.noGrant(coveredBy)],
    ];
    return [result, lines.map((line) => escapeLine(this.bot.redact(line))).join("\n")];
  }

  onTap(tap: Tap): Promise<TapAnswer> {
    const { bot } = this;
    const allowed = bot.settings.allowedUsers.includes(tap.user);
    bot.log(`in ${tap.chat} ${tap.user}: tap ${tap.choice} ${tap.request}${allowed ? "" : ": not in allowedUsers"}`);
    if (!allowed) return Promise.resolve({ toast: bot.words.strangerTapped, ok: false, card: null });
    const answer = this.#answerTapByDeadline(tap);
    const { card: handle, request } = tap;
    if (handle === null) return answer;
    this.#updatedByTap.set(handle, answer.then(({ card }) => card !== null));
    answer.then(({ card, toast }) => {
      if (!card || !tap.needsUpdate) return;
      bot.outbox.post(tap.chat, { kind: "handled", card, handles: [handle], text: toast, afterTap: true }, { request });
    });
    return answer;
  }

  async #answerTapByDeadline(tap: Tap): Promise<TapAnswer> {
    const { bot } = this;
    const originalCard = bot.store.state.cards[tap.request]?.card;
    const answer = this.decide(tap, tap.request, tap.choice).then(
      ([result, text]): TapAnswer => {
        // A toast disappears too quickly to read what the new grants approve, so that text goes on the card.
        const grantsText = result.grants && bot.platform?.updateCard ? text.split("\n").slice(1).join("\n") : "";
        const card = this.#outcomes.get(result.requestId)?.card ?? handledCard(bot, result, originalCard);
        return {
          toast: grantsText ? text.split("\n")[0]! : text,
          ok: !result.alreadyHandled,
          card: grantsText ? { ...card, blocks: [...card.blocks, { kind: "text", text: grantsText }] } : card,
        };
      },
      (error): TapAnswer => ({
        toast: escapeLine(bot.mask(Failure.from(error).translate(bot.t))),
        ok: false,
        card: null,
      }),
    );
    if (await settlesWithin(answer, TAP_DEADLINE_MS)) return answer;
    answer.then(({ toast }) => bot.outbox.postText(tap.chat, toast));
    return { toast: bot.words.tapTaken, ok: true, card: null };
  }

  #postOutcome(request: string, chat: string, handles: string[]): void {
    const handled = this.#outcomes.get(request);
    const text = this.#answeredIn.get(request) === wholeChat(chat) ? null : handled?.text ?? null;
    if (handled && (text || handles.length)) {
      this.bot.outbox.post(chat, { kind: "handled", card: handled.card, handles, text }, { request });
    }
  }
}
