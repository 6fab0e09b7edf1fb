import type { Platform, PlatformContext, PlatformModule } from "../platform.ts";
import { PlatformError, scrub } from "../transport/http.ts";
import { cardText } from "../transport/plain_text.ts";
import { ProblemTracker, toSendError } from "../transport/problems.ts";
import { ReconnectingSocket } from "../transport/socket.ts";
import { Api } from "./api.ts";
import { causeOf, causeOfCode, SEND_ERROR_KINDS } from "./errors.ts";
import { readMessage, toInbound } from "./inbound.ts";
import { buttonsMessage, textMessage } from "./render.ts";
import { ROBOT_CHAT, Sender } from "./sender.ts";
import type { DingtalkSettings } from "./settings.ts";
import { createWebhookVerifier } from "./signature.ts";
import { streamProtocol } from "./stream.ts";
import { dingtalkEn, dingtalkZh } from "./words.ts";

/** A message holds 5,000 characters. A card's limit leaves space for the quote bars and the commands. */
const LIMITS = { text: 4800, card: 4000 };

/** Whether only a custom robot is configured. It can send pushes, but receives no messages. */
function isSendOnly({ mode, appId, appSecret, outgoingUrl }: DingtalkSettings): boolean {
  return mode === "longconn" && Boolean(outgoingUrl) && !appId && !appSecret;
}

function missingKeys(settings: DingtalkSettings): (keyof DingtalkSettings)[] {
  if (isSendOnly(settings)) return settings.subscribers.includes(ROBOT_CHAT) ? [] : ["subscribers"];
  const needed: (keyof DingtalkSettings)[] = settings.mode === "longconn"
    ? ["appId", "appSecret"]
    : [settings.secret ? "secret" : "appSecret", "token"];
  return needed.filter((key) => !settings[key]);
}

function start(context: PlatformContext<DingtalkSettings>): Platform {
  const { settings, log } = context;
  const { fixes, withheld } = context.language === "zh" ? dingtalkZh : dingtalkEn;
  const problems = new ProblemTracker(log, causeOfCode, fixes);
  const api = new Api(settings);
  const sender = new Sender(api, context);
  const check = createWebhookVerifier([settings.appSecret, settings.secret]);

  function receive(json: string): boolean {
    const message = readMessage(json);
    if (!message) {
      log("ignored something that is not a robot's message");
      return false;
    }
    const inbound = toInbound(message, (code) => (max) => problems.track("download", () => api.download(code, max)));
    // Messages to a custom robot have the robot code "normal", which is not a real code.
    if (message.robotCode && message.robotCode !== "normal") api.robotCode = message.robotCode;
    sender.rememberReplyAddress(inbound.chat, message);
    if (message.errorCode) {
      const reason = scrub(message.errorMessage || "a message came without its content");
      problems.record("receive", new PlatformError(String(message.errorCode), reason));
      const cause = causeOfCode(String(message.errorCode));
      inbound.withheld = withheld(message.errorCode, cause ? fixes[cause] : reason);
    } else problems.clear("receive");
    context.onMessage(inbound);
    return true;
  }

  async function send(chat: string, text: string): Promise<void> {
    await problems.track("send", () => sender.send(chat, textMessage(text))).catch((error) => {
      throw toSendError(error, causeOf(error), SEND_ERROR_KINDS);
    });
  }

  const socket = settings.mode === "longconn" && !isSendOnly(settings)
    ? new ReconnectingSocket(streamProtocol(api, receive), problems, context)
    : null;

  return {
    limits: LIMITS,
    send,
    async sendCard(chat, card) {
      await send(chat, cardText(card));
      // A tap under a custom robot's message would go to that robot, which receives no messages.
      if (!card.buttons.length || chat === ROBOT_CHAT) return null;
      await problems.track("buttons", () => sender.send(chat, buttonsMessage(card.buttons)))
        .catch(() => log(`cannot send approval links to ${chat}, so the commands must be typed`));
      return null;
    },
    webhook(headers, body) {
      try {
        check(headers, body);
      } catch (error) {
        problems.record("webhook", error);
        return Promise.resolve(new Response(null, { status: 401 }));
      }
      problems.clear("webhook");
      return Promise.resolve(Response.json({}, { status: receive(new TextDecoder().decode(body)) ? 200 : 400 }));
    },
    health: () => ({
      state: socket?.state ?? (isSendOnly(settings) ? "sending" : "listening"),
      problem: problems.latest,
    }),
    stop: () => Promise.resolve(socket?.stop()),
  };
}

export default { missingKeys, start, setup: { en: dingtalkEn.setup, zh: dingtalkZh.setup } } satisfies PlatformModule<
  DingtalkSettings
>;
