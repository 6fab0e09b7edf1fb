import * as v from "valibot";
import type { Platform, PlatformContext, PlatformModule, Tap } from "../platform.ts";
import { splitThread, threadName } from "../transport/chat.ts";
import { PlatformError } from "../transport/http.ts";
import { describeError, ProblemTracker, toSendError } from "../transport/problems.ts";
import { ReconnectingSocket } from "../transport/socket.ts";
import { Api, type SlackSettings } from "./api.ts";
import { causeOf, causeOfCode, SEND_ERROR_KINDS } from "./errors.ts";
import { COMMAND_PREFIX, toInbound, toTap } from "./events.ts";
import { renderCard, renderText } from "./render.ts";
import { socketModeProtocol } from "./socket_mode.ts";
import { slackEn, slackZh } from "./words.ts";

/** A section holds 3,000 characters, and Slack refuses blocks of about 13,000 in all. */
const LIMITS = { text: 3000, card: 6000 };
/** A workspace takes about 50 edits a minute, from all sessions together. */
const PROGRESS = { afterMs: 3000, everyMs: 5000 };

function addressOf(name: string): { channel: string; thread_ts?: string } {
  // Slack would also post to a channel's name or a person's id, but the replies would come under another name.
  if (!/^[CDG]\w+(#[\d.]+)?$/.test(name)) {
    throw new PlatformError("bad-chat", `${JSON.stringify(name)} is not a channel's id`);
  }
  const { chat, thread } = splitThread(name);
  return { channel: chat, thread_ts: thread ?? undefined };
}

function start(context: PlatformContext<SlackSettings>): Platform {
  const { settings, log } = context;
  const { fixes } = context.language === "zh" ? slackZh : slackEn;
  const problems = new ProblemTracker(log, causeOfCode, fixes);
  const api = new Api(settings);

  async function answerTap(tap: Tap): Promise<void> {
    const { toast, ok, card } = await context.onTap(tap);
    // Slack has no toasts. A message that only this person sees says what the updated card does not.
    if (ok && card) return;
    await api.call("chat.postEphemeral", { ...addressOf(tap.chat), user: tap.user, ...renderText(toast) }, {});
  }

  function receive(payload: unknown, bot: string): void {
    const inbound = toInbound(
      payload,
      bot,
      (url, mime) => (max) => problems.track("download", () => api.download(url, mime, max)),
    );
    if (inbound && (inbound.isAddressed || context.listensTo?.(inbound.message))) {
      return context.onMessage(inbound.message);
    }
    // The other events are a channel's own conversation and the echoes of the bot's messages, too many to log.
    const tap = toTap(payload);
    if (tap) answerTap(tap).catch((error) => log(`a tap could not be answered: ${describeError(error)}`));
  }

  const trackSend = <T>(call: () => Promise<T>): Promise<T> =>
    problems.track("send", call).catch((error) => {
      throw toSendError(error, causeOf(error), SEND_ERROR_KINDS);
    });

  const post = (name: string, content: object): Promise<{ channel: string; ts: string }> =>
    trackSend(() =>
      api.call("chat.postMessage", { ...addressOf(name), ...content }, { channel: v.string(), ts: v.string() })
    );

  const socket = new ReconnectingSocket(socketModeProtocol(api, problems, receive), problems, context);
  return {
    limits: LIMITS,
    commandPrefix: COMMAND_PREFIX,
    progress: PROGRESS,
    send: async (chat, text) => void await post(chat, renderText(text)),
    async sendCard(chat, card) {
      // A channel's members are not told of replies in a thread that they do not follow, so an approval is shown in both.
      const broadcast = card.buttons.length > 0 && !chat.startsWith("D") && splitThread(chat).thread !== null;
      const { channel, ts } = await post(chat, { ...renderCard(card), ...broadcast && { reply_broadcast: true } });
      return `${channel}:${ts}`;
    },
    async updateCard(handle, card) {
      const [channel, ts] = handle.split(":");
      await trackSend(() => api.call("chat.update", { channel, ts, ...renderCard(card) }, {}));
    },
    async openThread(chat, title) {
      const { channel, ts } = await post(chat, renderText(title));
      return threadName(channel, ts);
    },
    health: () => ({ state: socket.state, problem: problems.latest }),
    stop: () => Promise.resolve(socket.stop()),
  };
}

export default {
  missingKeys: (settings) => (["botToken", "appToken"] as const).filter((key) => !settings[key]),
  // An app-level token has the app's id as its third part.
  accountId: ({ appToken }) => /^xapp-\d+-(A[A-Z0-9]+)-/.exec(appToken)?.[1] ?? null,
  start,
  setup: { en: slackEn.setup, zh: slackZh.setup },
} satisfies PlatformModule<SlackSettings>;
