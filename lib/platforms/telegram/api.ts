// The client for Telegram's Bot API. The token is part of every URL, so it is masked in every error.
import * as v from "valibot";
import type { BotSettings } from "../platform.ts";
import { download } from "../transport/download.ts";
import { callJson, joinUrl, type JsonCall, PlatformError, readJson, type Refusal } from "../transport/http.ts";
import { codeOfRefusal } from "./errors.ts";

const API_BASE = "https://api.telegram.org";

export interface TelegramSettings extends BotSettings {
  botToken: string;
}

const Refused = v.object({
  ok: v.literal(false),
  error_code: v.fallback(v.number(), 400),
  description: v.fallback(v.string(), ""),
  parameters: v.nullish(v.object({ retry_after: v.optional(v.number()) })),
});

export const Identity = v.object({ id: v.number(), username: v.string(), has_topics_enabled: v.optional(v.boolean()) });
export type Identity = v.InferOutput<typeof Identity>;

/** Returns the bot's own id, which is the public part of its token, or null if the token is malformed. */
export function botIdOf(token: string): string | null {
  return /^(\d+):[\w-]+$/.exec(token)?.[1] ?? null;
}

function readRefusal(text: string): Refusal | null {
  const refused = readJson(Refused, text);
  return refused && {
    code: codeOfRefusal(refused.error_code, refused.description),
    message: refused.description || null,
    retryAfterSeconds: refused.parameters?.retry_after,
  };
}

export class Api {
  #base: string;
  #token: string;
  #secrets: string[];

  constructor({ domain, botToken }: TelegramSettings) {
    this.#base = domain || API_BASE;
    this.#token = botToken;
    this.#secrets = [botToken, botToken.slice(botToken.indexOf(":") + 1)];
  }

  async call<S extends v.GenericSchema>(
    method: string,
    body: object,
    result: S,
    options: Pick<JsonCall<S>, "signal" | "timeoutMs"> = {},
  ): Promise<v.InferOutput<S>> {
    if (!botIdOf(this.#token)) throw new PlatformError("token-format", "botToken is not a number, a colon and a key");
    const answer = await callJson(joinUrl(this.#base, `/bot${this.#token}/${method}`), {
      ...options,
      body,
      answer: v.object({ ok: v.literal(true), result: result as v.GenericSchema }),
      secrets: this.#secrets,
      readRefusal,
    });
    return answer.result;
  }

  async download(fileId: string, maxBytes: number): Promise<Uint8Array<ArrayBuffer>> {
    const { file_path } = await this.call("getFile", { file_id: fileId }, v.object({ file_path: v.string() }));
    const url = joinUrl(
      this.#base,
      `/file/bot${this.#token}/${file_path.split("/").map(encodeURIComponent).join("/")}`,
    );
    return await download(url.href, { base: this.#base, domains: [] }, maxBytes, { secrets: this.#secrets });
  }
}
