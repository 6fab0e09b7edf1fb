import type { Card, Platform, PlatformContext, PlatformModule } from "../platform.ts";
import { threadName, wholeChat } from "../transport/chat.ts";
import { codeOf } from "../transport/http.ts";
import { ProblemTracker, toSendError } from "../transport/problems.ts";
import { cardWithoutAddresses, textWithoutAddresses } from "./addresses.ts";
import { Api } from "./api.ts";
import { Connection } from "./connection.ts";
import { causeOfCode, SEND_ERROR_KINDS } from "./errors.ts";
import { createEventHandler } from "./events.ts";
import { renderCard, renderPost } from "./render.ts";
import type { FeishuSettings } from "./settings.ts";
import { Threads } from "./threads.ts";
import { verifyWebhook } from "./webhook.ts";
import { feishuEn, feishuZh } from "./words.ts";

/** A request can hold 30 KB, and the text in it is JSON-encoded twice. */
const LIMITS = { text: 16_000, card: 8000 };
/** Each update is an API call, and a free tenant has 10,000 a month. */
const PROGRESS = { afterMs: 10_000, everyMs: 30_000 };

function missingKeys(settings: FeishuSettings): (keyof FeishuSettings)[] {
  // Feishu signs a request only when it has an encrypt key.
  const forWebhook = settings.mode === "webhook" ? ["secret", "encryptKey", "token"] as const : [];
  return (["appId", "appSecret", ...forWebhook] as const).filter((key) => !settings[key]);
}

function start(context: PlatformContext<FeishuSettings>): Platform {
  const { settings, log } = context;
  const { fixes, addressesRewritten } = context.language === "zh" ? feishuZh : feishuEn;
  const problems = new ProblemTracker(log, causeOfCode, fixes);
  const api = new Api(settings);
  const threads = new Threads(api, log);
  const receive = createEventHandler(api, threads, problems, context);
  const connection = settings.mode === "longconn" ? new Connection(api, receive, problems, context) : null;
  // In webhook mode no connection tests the credentials, so check them here instead of waiting for a reply to fail.
  let checking = !connection;
  if (checking) {
    problems.track("send", () => api.checkCredentials()).catch(() => "noted").finally(() => checking = false);
  }

  /** Sends the content. If the data-loss check refuses it, sends it again without its e-mail addresses. */
  function deliver<Content, Result>(
    chat: string | null,
    content: Content,
    withoutAddresses: (content: Content, note: string) => Content | null,
    call: (content: Content) => Promise<Result>,
  ): Promise<Result> {
    const attempt = (): Promise<Result> =>
      call(content).catch((error) => {
        const rewritten = causeOfCode(codeOf(error)) === "dataLoss" && withoutAddresses(content, addressesRewritten);
        return rewritten ? call(rewritten) : Promise.reject(error);
      });
    return problems.track("send", attempt).catch((error) => {
      const cause = causeOfCode(codeOf(error));
      if (chat && cause === "noThreads") threads.noteRefusal(wholeChat(chat));
      throw toSendError(error, cause, SEND_ERROR_KINDS);
    });
  }

  const sendText = (chat: string, text: string, key?: string): Promise<string> =>
    deliver(chat, text, textWithoutAddresses, (text) => api.send(chat, "post", renderPost(text), key));

  return {
    limits: LIMITS,
    progress: PROGRESS,
    send: async (chat, text, key) => void await sendText(chat, text, key),
    sendCard: (chat, card, key) =>
      deliver(chat, card, cardWithoutAddresses, (card: Card) => api.send(chat, "interactive", renderCard(card), key)),
    updateCard: (handle, card) =>
      deliver(null, card, cardWithoutAddresses, (card: Card) => api.updateCard(handle, renderCard(card))),
    openThread: async (chat, title, key) =>
      await threads.areUsedIn(chat) ? threadName(chat, await sendText(chat, title, key)) : null,
    async webhook(headers, body) {
      const open = () => Promise.try(() => verifyWebhook(settings, headers, body));
      const request = await problems.track("webhook", open).catch(() => null);
      if (!request) return new Response(null, { status: 401 });
      return Response.json("challenge" in request ? request : await receive(request.envelope) ?? {});
    },
    health: () => ({ state: connection?.state ?? (checking ? "connecting" : "listening"), problem: problems.latest }),
    stop: () => Promise.resolve(connection?.stop()),
  };
}

export default { missingKeys, start, setup: { en: feishuEn.setup, zh: feishuZh.setup } } satisfies PlatformModule<
  FeishuSettings
>;
