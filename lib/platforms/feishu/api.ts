// The few Feishu REST calls that the bot needs. The SDK's client is not used, because it keeps using a revoked token
// and logs the app's secret.
import * as v from "valibot";
import { randomHex } from "../../core/ids.ts";
import type { AppSettings } from "../platform.ts";
import { splitThread } from "../transport/chat.ts";
import { DOWNLOAD_TIMEOUT_MS, readAtMost } from "../transport/download.ts";
import {
  callJson,
  codeOf,
  joinUrl,
  type JsonCall,
  PlatformError,
  readJson,
  scrub,
  unreachableError,
} from "../transport/http.ts";
import { TokenCache } from "../transport/token.ts";
import { causeOfCode } from "./errors.ts";

const API_BASE = "https://open.feishu.cn";
const MAX_ERROR_BYTES = 64 * 1024;

const TokenResponse = v.object({ tenant_access_token: v.string(), expire: v.number() });
const SendResponse = v.object({ data: v.object({ message_id: v.string() }) });
const StoredMessage = v.object({
  msg_type: v.string(),
  body: v.object({ content: v.string() }),
  mentions: v.nullish(v.array(v.object({ key: v.string(), name: v.string() })), []),
});
const ErrorResponse = v.object({ code: v.number(), msg: v.string() });
const Endpoint = v.looseObject({
  data: v.looseObject({
    URL: v.string(),
    ClientConfig: v.looseObject({ PingInterval: v.pipe(v.number(), v.gtValue(0)) }),
  }),
});

export type Endpoint = v.InferOutput<typeof Endpoint>;

export class Api {
  readonly base: string;
  #tokens: TokenCache;
  #botOpenId: Promise<string> | null = null;
  #app: { id: string; secret: string };

  constructor({ domain, appId, appSecret }: AppSettings) {
    this.base = domain || API_BASE;
    this.#app = { id: appId, secret: appSecret };
    this.#tokens = new TokenCache(async () => {
      const grant = await callJson(joinUrl(this.base, "/open-apis/auth/v3/tenant_access_token/internal"), {
        body: { app_id: appId, app_secret: appSecret },
        answer: TokenResponse,
        secrets: [appSecret],
      });
      return { token: grant.tenant_access_token, seconds: grant.expire };
    }, (error) => causeOfCode(codeOf(error)) === "token");
  }

  /** Returns the address for the long connection. The address works only once. */
  endpoint(): Promise<Endpoint> {
    const { id: AppID, secret: AppSecret } = this.#app;
    const url = joinUrl(this.base, "/callback/ws/endpoint");
    return callJson(url, { body: { AppID, AppSecret }, answer: Endpoint, secrets: [AppSecret] });
  }

  /** Checks the credentials. Fetching a token does not count against the monthly API quota. */
  async checkCredentials(): Promise<void> {
    await this.#tokens.get();
  }

  /** Returns the bot's own `open_id`, which is fetched once and cached. */
  botOpenId(): Promise<string> {
    const answer = v.object({ bot: v.object({ open_id: v.string() }) });
    return this.#botOpenId ??= this.#call("/bot/v3/info", { method: "GET", answer }).then(
      ({ bot }) => bot.open_id,
      (error) => {
        this.#botOpenId = null;
        throw error;
      },
    );
  }

  /** Returns the message's id. Within an hour, Feishu sends messages with the same `uuid` only once. */
  async send(name: string, type: "post" | "interactive", content: unknown, uuid?: string): Promise<string> {
    const { chat, thread } = splitThread(name);
    const message = { msg_type: type, content: JSON.stringify(content), uuid };
    const [path, body] = thread
      ? [`/im/v1/messages/${encodeURIComponent(thread)}/reply`, { ...message, reply_in_thread: true }]
      : ["/im/v1/messages?receive_id_type=chat_id", { ...message, receive_id: chat }];
    return (await this.#call(path, { body, answer: SendResponse })).data.message_id;
  }

  async message(id: string): Promise<v.InferOutput<typeof StoredMessage>> {
    const answer = v.object({ data: v.object({ items: v.looseTuple([StoredMessage]) }) });
    return (await this.#call(`/im/v1/messages/${encodeURIComponent(id)}`, { method: "GET", answer })).data.items[0];
  }

  async isGroup(chat: string): Promise<boolean> {
    const answer = v.object({ data: v.object({ chat_mode: v.optional(v.string(), "p2p") }) });
    const { data } = await this.#call(`/im/v1/chats/${encodeURIComponent(chat)}`, { method: "GET", answer });
    return data.chat_mode !== "p2p";
  }

  async updateCard(message: string, card: unknown): Promise<void> {
    const body = { content: JSON.stringify(card) };
    await this.#call(`/im/v1/messages/${encodeURIComponent(message)}`, { method: "PATCH", body, answer: v.object({}) });
  }

  /** Transcribes speech. `pcm` is 16 kHz mono samples, signed 16-bit little-endian. */
  async recognizeSpeech(pcm: Uint8Array): Promise<string> {
    const { data } = await this.#call("/speech_to_text/v1/speech/file_recognize", {
      body: {
        speech: { speech: pcm.toBase64() },
        config: { file_id: randomHex(16), format: "pcm", engine_type: "16k_auto" },
      },
      answer: v.object({ data: v.object({ recognition_text: v.optional(v.string(), "") }) }),
    });
    return data.recognition_text;
  }

  download(message: string, key: string, type: "image" | "file", maxBytes: number): Promise<Uint8Array<ArrayBuffer>> {
    const path = `/im/v1/messages/${encodeURIComponent(message)}/resources/${encodeURIComponent(key)}?type=${type}`;
    const url = joinUrl(this.base, `/open-apis${path}`);
    return this.#tokens.withToken(async (token) => {
      const response = await fetch(url, {
        headers: { authorization: `Bearer ${token}` },
        redirect: "manual",
        signal: AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS),
      }).catch((error) => {
        throw unreachableError(url, error);
      });
      if (response.ok) return await readAtMost(response, maxBytes);
      const errorBody = readJson(ErrorResponse, new TextDecoder().decode(await readAtMost(response, MAX_ERROR_BYTES)));
      const { status } = response;
      throw new PlatformError(
        String(errorBody?.code ?? status),
        scrub(errorBody?.msg ?? `HTTP ${status}`, [token]),
        status,
      );
    });
  }

  #call<S extends v.GenericSchema>(path: string, call: JsonCall<S>): Promise<v.InferOutput<S>> {
    const url = joinUrl(this.base, `/open-apis${path}`);
    return this.#tokens.withToken((token) =>
      callJson(url, { ...call, headers: { authorization: `Bearer ${token}` }, secrets: [token] })
    );
  }
}
