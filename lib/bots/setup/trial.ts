// The daemon's side of `bots setup`: connects with credentials that are not in the config yet, and waits for the code.
import * as v from "valibot";
import { type AnyBotSettings, BOTS_SCHEMA } from "../../config/bots.ts";
import { userConfig } from "../../config/resolve.ts";
import { abortable, delay, messageOf, settlesWithin } from "../../core/async.ts";
import { loadCatalogue } from "../../i18n/language.ts";
import type { Platform } from "../../platforms/platform.ts";
import { PLATFORM_ENTRIES, PLATFORMS } from "../../platforms/registry.ts";
import { wholeChat } from "../../platforms/transport/chat.ts";
import type { BotCandidate, BotHealth, PairedUser } from "../../protocol/bots.ts";
import { redact } from "../../secrets/detect.ts";
import type { Bot } from "../bot.ts";
import type { Bots } from "../mod.ts";
import { setupEn, setupFailure, setupZh } from "../words/setup.ts";
import { Pairing } from "./pairing.ts";

const CONNECT_POLL = { times: 300, ms: 100 };
/** Long enough for the steps in the platform's console that need a connection. */
const CODE_LIFETIME_MINUTES = 30;

interface Trial extends AsyncDisposable {
  bot: Bot;
  /** Null while a running bot is restarting. */
  readonly platform: Platform | null;
  language: "en" | "zh";
  hideSecrets(text: string): string;
}

/**
 * Connects with the candidate's credentials. If a bot is already running with them, its connection is used, because a
 * platform divides its messages among an app's connections.
 */
async function openTrial({ bots }: Bots, { platform: given, settings: changes }: BotCandidate): Promise<Trial> {
  const name = PLATFORMS.find((known) => known === given);
  if (!name) throw setupFailure("usage", "unknownPlatform", given, PLATFORMS.join(", "));
  const { issues } = v.safeParse(BOTS_SCHEMA, { [name]: changes });
  if (issues) throw setupFailure("usage", "badSetting", `bots.${v.getDotPath(issues[0])}`);
  const bot = bots[name];
  const config = userConfig(bot.home);
  const settings: AnyBotSettings = { ...config.bots[name], ...changes };
  const { language } = await loadCatalogue(config.language);
  const hideSecrets = (text: string): string => redact(bot.mask(text), Object.values(changes));
  if (bot.platform && JSON.stringify(settings) === JSON.stringify(config.bots[name])) {
    return {
      ...{ bot, language, hideSecrets, [Symbol.asyncDispose]: () => Promise.resolve() },
      get platform() {
        return bot.platform;
      },
    };
  }

  if (settings.mode === "webhook") throw setupFailure("usage", "webhookMode", name);
  const module = (await PLATFORM_ENTRIES[name].load()).default;
  const missing = module.missingKeys(settings);
  if (missing.length) throw setupFailure("usage", "badSetting", `bots.${name}.${missing[0]}`);
  const log = (message: string): void => bot.log(`setup: ${hideSecrets(message)}`);
  const platform = module.start({
    settings: { ...settings, allowedUsers: [] },
    language,
    log,
    onMessage(message) {
      if (!bot.pairing?.takes(message)) log(`in ${message.chat} ${message.user}: ${message.id}: not the code`);
    },
    onTap: () => Promise.resolve({ toast: (language === "zh" ? setupZh : setupEn).notReady, ok: false, card: null }),
  });
  return { bot, platform, language, hideSecrets, [Symbol.asyncDispose]: () => platform.stop() };
}

/** Returns the connection's state once its first attempt has ended. */
export async function checkBot(bots: Bots, candidate: BotCandidate, signal: AbortSignal): Promise<BotHealth> {
  await using trial = await openTrial(bots, candidate);
  for (let left = CONNECT_POLL.times;; left--) {
    signal.throwIfAborted();
    const { state, problem } = trial.platform?.health() ?? { state: "connecting", problem: null };
    if (state !== "connecting" || problem || !left) {
      return { state, problem: problem && { ...problem, message: trial.hideSecrets(problem.message) } };
    }
    await delay(CONNECT_POLL.ms);
  }
}

/** Returns who sent the code. It puts nobody on the allowlist: the person at the terminal does that. */
export async function pairBot(
  bots: Bots,
  candidate: BotCandidate,
  code: string,
  signal: AbortSignal,
): Promise<PairedUser> {
  await using trial = await openTrial(bots, candidate);
  const { bot } = trial;
  const expired = new AbortController();
  const pairing = bot.pairing = new Pairing(code, AbortSignal.any([signal, expired.signal]));
  const arrival = abortable(pairing.message, signal);
  const isInTime = await settlesWithin(arrival, CODE_LIFETIME_MINUTES * 60_000).finally(() => expired.abort());
  if (!isInTime) throw setupFailure("timeout", "noCode", CODE_LIFETIME_MINUTES);
  const { chat, user, name } = await arrival;
  await trial.platform?.send(chat, (trial.language === "zh" ? setupZh : setupEn).codeReceived)
    .catch((error) => bot.log(`setup: the code could not be confirmed: ${trial.hideSecrets(messageOf(error))}`));
  return { chat: wholeChat(chat), user, name };
}
