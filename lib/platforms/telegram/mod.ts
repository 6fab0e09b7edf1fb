import * as v from "valibot";
import type { Platform, PlatformContext, PlatformModule } from "../platform.ts";
import { BoundedMap } from "../transport/bounded_map.ts";
import { splitThread, threadName } from "../transport/chat.ts";
import { codeOf, PlatformError } from "../transport/http.ts";
import { describeError, ProblemTracker, toSendError } from "../transport/problems.ts";
import { Api, botIdOf, type Identity, type TelegramSettings } from "./api.ts";
import { causeOf, causeOfCode, SEND_ERROR_KINDS } from "./errors.ts";
import { Poller } from "./poller.ts";
import { renderCard, renderText } from "./render.ts";
import { toInbound, toTap } from "./updates.ts";
import { telegramEn, telegramZh } from "./words.ts";

/** A message holds 4,096 characters. A card's limit leaves space for what is added once it is answered. */
const LIMITS = { text: 4096, card: 3600 };
/** A group takes 20 messages a minute, edits included. */
const PROGRESS = { afterMs: 3000, everyMs: 5000 };
const MAX_TOAST_CHARS = 200;
const MAX_TOPIC_NAME_CHARS = 128;
/** How long a chat that refused a topic is not asked for another. */
const TOPICS_PAUSE_MS = 10 * 60_000;

function addressOf(name: string): { chat_id: number; message_thread_id?: number } {
  const { chat, thread } = splitThread(name);
  if (!/^-?\d+(#\d+)?$/.test(name)) throw new PlatformError("bad-chat", `${JSON.stringify(name)} is not a chat's id`);
  return { chat_id: Number(chat), ...thread && { message_thread_id: Number(thread) } };
}

function start(context: PlatformContext<TelegramSettings>): Platform {
  const { settings, log } = context;
  const { fixes } = context.language === "zh" ? telegramZh : telegramEn;
  const problems = new ProblemTracker(log, causeOfCode, fixes);
  const api = new Api(settings);
  const noTopicsUntil = new BoundedMap<number>();

  async function receive(update: unknown, bot: Identity): Promise<void> {
    const inbound = toInbound(update, bot, (id) => (max) => problems.track("download", () => api.download(id, max)));
    if (inbound) {
      const { message, isAddressed } = inbound;
      if (isAddressed || context.listensTo?.(message)) return context.onMessage(message);
      return log(`in ${message.chat}: ${message.id}: not addressed to the bot`);
    }
    const tapped = toTap(update);
    if (!tapped) return log("ignored an update that is not a message for the bot");
    const { toast, ok } = await context.onTap(tapped.tap);
    const answer = {
      callback_query_id: tapped.id,
      text: toast.slice(0, MAX_TOAST_CHARS).toWellFormed(),
      show_alert: !ok,
    };
    api.call("answerCallbackQuery", answer, v.unknown())
      .catch((error) => log(`a tap could not be confirmed: ${describeError(error)}`));
  }

  const trackSend = <T>(call: () => Promise<T>): Promise<T> =>
    problems.track("send", call).catch((error) => {
      throw toSendError(error, causeOf(error), SEND_ERROR_KINDS);
    });

  const post = (name: string, content: object): Promise<string> =>
    trackSend(async () => {
      const address = addressOf(name);
      const sent = await api.call("sendMessage", { ...address, ...content }, v.object({ message_id: v.number() }));
      return `${address.chat_id}:${sent.message_id}`;
    });

  async function openThread(chat: string, title: string): Promise<string | null> {
    // A person's id is positive, and a direct chat has topics only if the bot's owner has switched them on.
    if (Number(chat) > 0 && poller.identity && !poller.identity.has_topics_enabled) return null;
    if (performance.now() < (noTopicsUntil.get(chat) ?? 0)) return null;
    try {
      const body = { ...addressOf(chat), name: title.slice(0, MAX_TOPIC_NAME_CHARS).toWellFormed() };
      const topic = await api.call("createForumTopic", body, v.object({ message_thread_id: v.number() }));
      problems.clear("thread");
      return threadName(chat, topic.message_thread_id);
    } catch (error) {
      if (error instanceof PlatformError && error.isTransient) {
        throw toSendError(error, causeOf(error), SEND_ERROR_KINDS);
      }
      if (causeOf(error) === "topicRights") problems.record("thread", error);
      else log(`${chat} has no topics: ${describeError(error)}`);
      noTopicsUntil.set(chat, performance.now() + TOPICS_PAUSE_MS);
      return null;
    }
  }

  const poller = new Poller(api, receive, problems, context);
  return {
    limits: LIMITS,
    progress: PROGRESS,
    send: async (chat, text) => void await post(chat, renderText(text)),
    sendCard: (chat, card) => post(chat, renderCard(card)),
    updateCard: (handle, card) =>
      trackSend(async () => {
        const [chat_id, message_id] = handle.split(":").map(Number);
        await api.call("editMessageText", { chat_id, message_id, ...renderCard(card) }, v.unknown()).catch((error) => {
          if (codeOf(error) !== "not-modified") throw error;
        });
      }),
    openThread,
    health: () => ({ state: poller.state, problem: problems.latest }),
    stop: () => Promise.resolve(poller.stop()),
  };
}

export default {
  missingKeys: ({ botToken }) => botToken ? [] : ["botToken"],
  accountId: ({ botToken }) => botIdOf(botToken),
  start,
  setup: { en: telegramEn.setup, zh: telegramZh.setup },
} satisfies PlatformModule<TelegramSettings>;
