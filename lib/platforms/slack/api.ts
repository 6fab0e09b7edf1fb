// The client for Slack's Web API, which refuses a call with HTTP 200 and `ok: false`.
import * as v from "valibot";
import type { BotSettings } from "../platform.ts";
import { download } from "../transport/download.ts";
import { callJson, joinUrl, PlatformError, readJson, type Refusal } from "../transport/http.ts";

const API_BASE = "https://slack.com";
const TOKEN_PREFIXES = { botToken: "xoxb-", appToken: "xapp-" };

export interface SlackSettings extends BotSettings {
  botToken: string;
  appToken: string;
}

const Refused = v.object({
  ok: v.literal(false),
  error: v.fallback(v.string(), "unknown"),
  needed: v.nullish(v.string()),
});

export class Api {
  #base: string;

  constructor(private readonly settings: SlackSettings) {
    this.#base = settings.domain || API_BASE;
  }

  /** Returns the bot's own user id. */
  async userId(): Promise<string> {
    return (await this.call("auth.test", {}, { user_id: v.string() })).user_id;
  }

  /** Returns the address for Socket Mode. It contains a ticket that works only once. */
  async socketAddress(): Promise<URL> {
    return new URL(
      (await this.call("apps.connections.open", {}, { url: v.pipe(v.string(), v.url()) }, "appToken")).url,
    );
  }

  async call<const Fields extends v.ObjectEntries>(
    method: string,
    body: object,
    fields: Fields,
    key: keyof typeof TOKEN_PREFIXES = "botToken",
  ): Promise<v.InferOutput<v.ObjectSchema<Fields, undefined>>> {
    const token = this.#token(key);
    return await callJson(joinUrl(this.#base, `/api/${method}`), {
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json; charset=utf-8" },
      body,
      answer: v.object(fields),
      secrets: [token],
      readRefusal(text): Refusal | null {
        const { error, needed } = readJson(Refused, text) ?? {};
        return error
          ? { code: error, message: `Slack refused ${method} with ${key}${needed ? `, which needs ${needed}` : ""}` }
          : null;
      },
    });
  }

  download(address: string, mime: string, maxBytes: number): Promise<Uint8Array<ArrayBuffer>> {
    const token = this.#token("botToken");
    return download(address, { base: this.#base, domains: ["slack.com"] }, maxBytes, {
      headers: { authorization: `Bearer ${token}` },
      secrets: [token],
      check({ headers }) {
        // Without the scope, Slack sends its login page as if that were the file.
        if (mime === "text/html" || !headers.get("content-type")?.startsWith("text/html")) return;
        throw new PlatformError("missing_scope", "Slack sent a web page in place of the file, which needs files:read");
      },
    });
  }

  #token(key: keyof typeof TOKEN_PREFIXES): string {
    const token = this.settings[key];
    if (token.startsWith(TOKEN_PREFIXES[key]) && /^[\w-]+$/.test(token)) return token;
    throw new PlatformError("token-format", `${key} is not a token that begins with ${TOKEN_PREFIXES[key]}`);
  }
}
