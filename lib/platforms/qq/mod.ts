import { isWithinMsOf } from "../../core/clock.ts";
import { escapeLine } from "../../core/text/escape.ts";
import type { AppSettings, Platform, PlatformContext, PlatformModule, Tap } from "../platform.ts";
import { cardText } from "../transport/plain_text.ts";
import { describeError, ProblemTracker } from "../transport/problems.ts";
import { BoundedMap } from "../transport/bounded_map.ts";
import { ReconnectingSocket } from "../transport/socket.ts";
import { Api } from "./api.ts";
import { causeOf, causeOfCode, classifySendError } from "./errors.ts";
import { type Frame, toInbound, toTap } from "./events.ts";
import { Gateway } from "./gateway.ts";
import { buttonsMessage, defangLinks, textMessage } from "./render.ts";
import { Sender } from "./sender.ts";
import { verifyWebhook } from "./webhook.ts";
import { qqEn, qqZh } from "./words.ts";

/** QQ documents no limit. A message that it still rejects as too long is split. */
const LIMITS = { text: 4000, card: 3000 };
/** How long buttons are left out after QQ has said that this bot may not send them. */
const BUTTONS_PAUSE_MS = 60 * 60_000;
/**
 * A user who is not on the allowlist is told so only once in this time. QQ has no toasts, so repeated taps could
 * otherwise fill a group with refusals.
 */
const REFUSAL_PAUSE_MS = 60 * 60_000;

function missingKeys(settings: AppSettings): (keyof AppSettings)[] {
  const needed: (keyof AppSettings)[] = [
    "appId",
    "appSecret",
    ...settings.mode === "webhook" ? ["token" as const] : [],
  ];
  return needed.filter((key) => !settings[key]);
}

function start(context: PlatformContext<AppSettings>): Platform {
  const { settings, log } = context;
  const words = context.language === "zh" ? qqZh : qqEn;
  const problems = new ProblemTracker(log, causeOfCode, words.fixes);
  const api = new Api(settings);
  const sender = new Sender(api, log);
  const taps = new BoundedMap<true>();
  const refusedAt = new BoundedMap<number>();
  let noButtonsUntil = 0;

  async function send(chat: string, text: string): Promise<void> {
    await problems.track("send", () =>
      sender.send(chat, textMessage(text)).catch((error) => {
        if (causeOf(error) !== "link") throw error;
        log(`a link to ${chat} was refused: ${describeError(error)}`);
        return sender.send(chat, textMessage(`${defangLinks(text)}\n\n${words.linksRewritten}`));
      })).catch((error) => {
        throw classifySendError(error);
      });
  }

  async function answerTap(id: string, tap: Tap): Promise<void> {
    const { ok, toast } = await context.onTap(tap);
    await api.acknowledgeTap(id, ok).catch((error) => log(`a tap could not be confirmed: ${describeError(error)}`));
    if (!ok && !settings.allowedUsers.includes(tap.user)) {
      if (isWithinMsOf(REFUSAL_PAUSE_MS, refusedAt.get(tap.user) ?? 0)) return;
      refusedAt.set(tap.user, Date.now());
    }
    await send(tap.chat, toast);
  }

  function receive(event: Frame): void {
    const message = toInbound(event, (url) => (max) => problems.track("download", () => api.download(url, max)));
    if (message) {
      sender.rememberReplyTarget(message.chat, "msg_id", message.id, message.sentAt);
      return context.onMessage(message);
    }
    const tapped = toTap(event);
    if (!tapped) return log(`ignored an event: ${escapeLine(event.t)}`);
    if (taps.has(tapped.id)) return log("ignored a duplicate tap");
    taps.set(tapped.id, true);
    sender.rememberReplyTarget(tapped.tap.chat, "event_id", event.id || tapped.id, Date.now());
    answerTap(tapped.id, tapped.tap).catch((error) => log(`a tap could not be answered: ${describeError(error)}`));
  }

  const gateway = settings.mode === "longconn" ? new Gateway(api, receive) : null;
  const socket = gateway && new ReconnectingSocket(gateway, problems, context);

  return {
    limits: LIMITS,
    send,
    async sendCard(chat, card) {
      await send(chat, cardText(card));
      if (!card.buttons.length || gateway?.receivesTaps === false || performance.now() < noButtonsUntil) return null;
      await problems.track("buttons", () => sender.send(chat, buttonsMessage(card.buttons))).catch((error) => {
        if (causeOf(error) === "buttons") noButtonsUntil = performance.now() + BUTTONS_PAUSE_MS;
        log(`cannot send buttons to ${chat}, so the commands must be copied`);
      });
      return null;
    },
    async webhook(headers, body) {
      const opened = await problems.track(
        "webhook",
        () => Promise.resolve(verifyWebhook(settings.appSecret, headers, body)),
      )
        .catch(() => null);
      if (!opened) return new Response(null, { status: 401 });
      if (opened.event) receive(opened.event);
      return Response.json(opened.answer);
    },
    health: () => ({ state: socket?.state ?? "listening", problem: problems.latest }),
    stop: () => Promise.resolve(socket?.stop()),
  };
}

export default { missingKeys, start, setup: { en: qqEn.setup, zh: qqZh.setup } } satisfies PlatformModule<AppSettings>;
