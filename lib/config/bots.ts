import * as v from "valibot";
import { integer, line, section, text, url } from "./parts.ts";

export const PLATFORMS = ["feishu", "dingtalk", "qq"] as const;
export type PlatformName = (typeof PLATFORMS)[number];

/** An empty string is a key that is not set, as in a template that is still to be filled in. */
const optionalUrl = v.union([v.literal(""), url]);
const common = {
  enabled: v.boolean(),
  mode: v.picklist(["longconn", "webhook"]),
  appId: text,
  appSecret: text,
  secret: text,
  token: text,
  domain: optionalUrl,
  allowedUsers: v.array(line),
  subscribers: v.array(line),
};

export const BOTS_SCHEMA = section({
  enabled: v.boolean(),
  host: line,
  port: integer(1, 65535),
  transcriber: section({ baseUrl: optionalUrl, apiKey: text, model: line }),
  feishu: section({ ...common, encryptKey: text }),
  dingtalk: section({ ...common, outgoingUrl: optionalUrl }),
  qq: section(common),
});

export interface BotSettings {
  enabled: boolean;
  mode: "longconn" | "webhook";
  appId: string;
  appSecret: string;
  /** Feishu's verification token, or DingTalk's signing secret. */
  secret: string;
  /** What a webhook request must have as `?token=`. */
  token: string;
  /** The API's base URL. Empty for the platform's own. */
  domain: string;
  allowedUsers: string[];
  subscribers: string[];
  encryptKey?: string;
  outgoingUrl?: string;
}

/** An OpenAI-compatible endpoint. With a `baseUrl`, it takes the place of each platform's own transcription. */
export interface Transcriber {
  baseUrl: string;
  apiKey: string;
  model: string;
}

export interface BotsConfig extends Record<PlatformName, BotSettings> {
  enabled: boolean;
  host: string;
  port: number;
  transcriber: Transcriber;
}

function off(): BotSettings {
  const unset = { appId: "", appSecret: "", secret: "", token: "", domain: "" };
  return { enabled: false, mode: "longconn", ...unset, allowedUsers: [], subscribers: [] };
}

export const BOTS_DEFAULTS: BotsConfig = {
  enabled: false,
  host: "127.0.0.1",
  port: 45800,
  transcriber: { baseUrl: "", apiKey: "", model: "whisper-1" },
  feishu: { ...off(), encryptKey: "" },
  dingtalk: { ...off(), outgoingUrl: "" },
  qq: off(),
};

/** The platforms that are switched on, with bots as a whole. */
export function enabledPlatforms(bots: BotsConfig): PlatformName[] {
  return bots.enabled ? PLATFORMS.filter((name) => bots[name].enabled) : [];
}

export function botSecrets(bots: BotsConfig): string[] {
  const own = PLATFORMS.map((name) => bots[name]).flatMap((
    { appSecret, secret, token, encryptKey = "", outgoingUrl = "" },
  ) => [appSecret, secret, token, encryptKey, outgoingUrl, ...URL.parse(outgoingUrl)?.searchParams.values() ?? []]);
  return [...own, bots.transcriber.apiKey].filter(Boolean);
}
