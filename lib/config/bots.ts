import * as v from "valibot";
import { integer, line, optionalUrl, section, text } from "../core/schema_parts.ts";
import type { AppSettings, BotSettings, PlatformEntry } from "../platforms/platform.ts";
import { PLATFORM_ENTRIES, type PlatformName, PLATFORMS } from "../platforms/registry.ts";

const COMMON_KEYS = {
  enabled: v.boolean(),
  domain: optionalUrl,
  allowedUsers: v.array(line),
  subscribers: v.array(line),
};

const APP_KEYS = { mode: v.picklist(["longconn", "webhook"]), appId: text, appSecret: text, secret: text, token: text };
const APP_DEFAULTS = { mode: "longconn", appId: "", appSecret: "", secret: "", token: "" } as const;
const APP_SECRET_KEYS = ["appSecret", "secret", "token"];

/** The settings of any platform, without the keys that only one platform has. */
export type AnyBotSettings = BotSettings & Partial<AppSettings>;

function byPlatform<T>(make: (entry: PlatformEntry) => T): Record<PlatformName, T> {
  return Object.fromEntries(PLATFORMS.map((name) => [name, make(PLATFORM_ENTRIES[name])])) as Record<PlatformName, T>;
}

export const BOTS_SCHEMA = section({
  enabled: v.boolean(),
  host: line,
  port: integer(1, 65535),
  transcriber: section({ baseUrl: optionalUrl, apiKey: text, model: line }),
  ...byPlatform(({ keys, isApp }) =>
    section({ ...COMMON_KEYS, ...(isApp ? APP_KEYS : {}) as v.ObjectEntries, ...keys })
  ),
});

/**
 * An OpenAI-compatible transcription endpoint. If `baseUrl` is set, it is used instead of each platform's own
 * transcription.
 */
export interface Transcriber {
  baseUrl: string;
  apiKey: string;
  model: string;
}

export interface BotsConfig extends Record<PlatformName, AnyBotSettings> {
  enabled: boolean;
  host: string;
  port: number;
  transcriber: Transcriber;
}

export const BOTS_DEFAULTS: BotsConfig = {
  enabled: false,
  host: "127.0.0.1",
  port: 45800,
  transcriber: { baseUrl: "", apiKey: "", model: "whisper-1" },
  ...byPlatform(({ keys, isApp }): AnyBotSettings => ({
    enabled: false,
    ...isApp && APP_DEFAULTS,
    ...{ domain: "", allowedUsers: [], subscribers: [] },
    ...Object.fromEntries(Object.keys(keys).map((key) => [key, ""])),
  })),
};

/** Returns the enabled platforms, or none if bots are disabled as a whole. */
export function enabledPlatforms(bots: BotsConfig): PlatformName[] {
  return bots.enabled ? PLATFORMS.filter((name) => bots[name].enabled) : [];
}

export function isSecretBotKey(platform: string, key: string): boolean {
  const own = PLATFORMS.find((name) => name === platform);
  return own !== undefined && [...APP_SECRET_KEYS, ...PLATFORM_ENTRIES[own].secretKeys].includes(key);
}

/** Returns the secrets in the bot settings. If a secret is a URL, the values in its query string are secrets too. */
export function botSecrets(bots: BotsConfig): string[] {
  const values = PLATFORMS.flatMap((name) =>
    Object.entries(bots[name]).filter(([key]) => isSecretBotKey(name, key)).map(([, value]) => String(value))
  );
  const inUrls = values.flatMap((value) => [...URL.parse(value)?.searchParams.values() ?? []]);
  return [...values, ...inUrls, bots.transcriber.apiKey].filter(Boolean);
}
