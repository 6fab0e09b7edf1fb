// Hands one of the outbox's messages to the platform: finds its thread, and sends it or edits an earlier one.
import { type Card, type Platform, SendError } from "../../platforms/platform.ts";
import { wholeChat } from "../../platforms/transport/chat.ts";
import type { BotContext } from "../context.ts";
import type { OutboxItem } from "../stored_state.ts";

const MAX_PROGRESS_CARDS = 200;

/** What delivery needs from the code that keeps approval cards up to date. */
export interface CardTracker {
  onSent(request: string, chat: string, handle: string | null): void;
  wasUpdatedByTap(handle: string): Promise<boolean> | undefined;
}

export type DeliveryContext = BotContext & { approvals: CardTracker };

/** Calls `send` with the chat or the thread that the message goes to. A thread that is gone is forgotten. */
async function sendToThread<T>(
  { store }: DeliveryContext,
  platform: Platform,
  { chat, key, thread }: OutboxItem,
  send: (to: string) => Promise<T>,
): Promise<T | null> {
  let to: string | null = chat;
  if (thread && chat === wholeChat(chat)) {
    to = store.threadOfSession(chat, thread.session);
    if (!to) {
      to = await platform.openThread?.(chat, thread.title, `thread-${key}`) ?? null;
      if (to) store.assignThread(to, thread.session);
    }
  }
  try {
    if (to) return await send(to);
  } catch (error) {
    if (!(error instanceof SendError && error.kind === "no-thread") || to === wholeChat(chat)) throw error;
    store.forgetThread(to!);
  }
  return thread?.only ? null : await send(wholeChat(chat));
}

async function showProgress(
  bot: DeliveryContext,
  platform: Platform,
  item: OutboxItem & { card: Card },
): Promise<void> {
  const { state } = bot.store;
  const { chat, card, key } = item;
  const { turn, last } = item.progress!;
  const shown = state.progress.find((one) => one.turn === turn && one.chat === chat);
  if (shown) {
    await platform.updateCard?.(shown.handle, card);
    if (last) state.progress = state.progress.filter((one) => one !== shown);
  } else if (!last) {
    const handle = await sendToThread(bot, platform, item, (to) => platform.sendCard(to, card, key));
    if (handle) state.progress = [...state.progress.slice(1 - MAX_PROGRESS_CARDS), { turn, chat, handle }];
  }
}

export async function deliver(bot: DeliveryContext, platform: Platform, item: OutboxItem): Promise<void> {
  const { chat, key, request } = item;
  if (item.kind === "card") {
    if (item.progress) return await showProgress(bot, platform, item);
    const handle = await sendToThread(bot, platform, item, (to) => platform.sendCard(to, item.card, key));
    if (request) bot.approvals.onSent(request, chat, handle);
  } else if (item.kind === "handled" && item.handles.length && platform.updateCard) {
    for (const handle of item.handles) {
      if (item.afterTap || !await bot.approvals.wasUpdatedByTap(handle)) await platform.updateCard(handle, item.card);
    }
  } else {
    const { text } = item;
    if (text) await sendToThread(bot, platform, item, (to) => platform.send(to, text, key));
  }
}
