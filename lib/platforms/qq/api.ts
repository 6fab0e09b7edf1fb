import * as v from "valibot";
import type { AppSettings } from "../platform.ts";
import type { Chat } from "../transport/chat.ts";
import { download } from "../transport/download.ts";
import { callJson, joinUrl, PlatformError, readCodedRefusal, type Refusal } from "../transport/http.ts";
import { TokenCache } from "../transport/token.ts";
import { causeOf, causeOfCode } from "./errors.ts";

const API_BASE = "https://api.bot.qq.com";
const FILE_DOMAINS = ["qq.com", "qq.com.cn", "qpic.cn", "ugcimg.cn"];

const TokenResponse = v.object({
  access_token: v.string(),
  expires_in: v.pipe(v.union([v.number(), v.string()]), v.transform(Number), v.finite()),
});
const AnyObject = v.object({});

/** QQ sends different values in `code` and `err_code`, and we may know only one of them. */
function readRefusal(text: string): Refusal | null {
  return readCodedRefusal(text, (code) => causeOfCode(code) !== undefined);
}

export class Api {
  readonly tokens: TokenCache;
  #base: string;

  constructor({ domain, appId, appSecret }: AppSettings) {
    this.#base = domain || API_BASE;
    this.tokens = new TokenCache(async () => {
      const grant = await callJson(joinUrl(this.#base, "/app/getAppAccessToken"), {
        body: { appId, clientSecret: appSecret },
        answer: TokenResponse,
        secrets: [appSecret],
        readRefusal,
      });
      return { token: grant.access_token, seconds: grant.expires_in };
    }, (error) => causeOf(error) === "token" || (error instanceof PlatformError && error.status === 401));
  }

  async gatewayAddress(): Promise<URL> {
    const { url } = await this.#call("GET", "/gateway/bot", undefined, v.object({ url: v.pipe(v.string(), v.url()) }));
    return new URL(url);
  }

  async send({ kind, id }: Chat, body: object): Promise<void> {
    await this.#call("POST", `/v2/${kind}s/${encodeURIComponent(id)}/messages`, body, AnyObject);
  }

  /** Acknowledges a tap. The tapped button shows a spinner until this is called. */
  async acknowledgeTap(id: string, ok: boolean): Promise<void> {
    await this.#call("PUT", `/interactions/${encodeURIComponent(id)}`, { code: ok ? 0 : 1 }, AnyObject);
  }

  /** An attachment's address may come without its scheme. */
  download(address: string, maxBytes: number): Promise<Uint8Array<ArrayBuffer>> {
    const whole = /^https?:/i.test(address) ? address : `https://${address.replace(/^\/\//, "")}`;
    return download(whole, { base: this.#base, domains: FILE_DOMAINS }, maxBytes);
  }

  #call<S extends v.GenericSchema>(
    method: "GET" | "POST" | "PUT",
    path: string,
    body: object | undefined,
    answer: S,
  ): Promise<v.InferOutput<S>> {
    return this.tokens.withToken((token) => {
      const headers = { authorization: `QQBot ${token}` };
      return callJson(joinUrl(this.#base, path), { method, headers, body, answer, secrets: [token], readRefusal });
    });
  }
}
