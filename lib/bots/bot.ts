// The bot for one platform. It starts and stops as the config changes, and connects the inbox, outbox and approvals.
import type { Client } from "../client/client.ts";
import { type AnyBotSettings, BOTS_DEFAULTS, enabledPlatforms } from "../config/bots.ts";
import type { Config } from "../config/schema.ts";
import { messageOf } from "../core/async.ts";
import { en } from "../i18n/en/mod.ts";
import { loadCatalogue } from "../i18n/language.ts";
import type { Platform } from "../platforms/platform.ts";
import { PLATFORM_ENTRIES, type PlatformName } from "../platforms/registry.ts";
import { redact } from "../secrets/detect.ts";
import { Home } from "../store/home.ts";
import { Inbox } from "./incoming/inbox.ts";
import type { Masker } from "./outgoing/masker.ts";
import { Outbox } from "./outgoing/outbox.ts";
import { Approvals } from "./pushes/approvals.ts";
import { followSessions } from "./pushes/follow.ts";
import type { RunningBot } from "./running_bot.ts";
import type { Pairing } from "./setup/pairing.ts";
import { BotStore } from "./stored_state.ts";
import { chatEn, chatEnWith } from "./words/en.ts";
import { chatZhWith } from "./words/zh.ts";

export class Bot implements RunningBot {
  readonly outbox: Outbox = new Outbox(this);
  readonly approvals: Approvals = new Approvals(this);
  readonly settings: AnyBotSettings;
  store!: BotStore;
  platform: Platform | null = null;
  transcriber = BOTS_DEFAULTS.transcriber;
  t = en;
  words = chatEn;
  missingKeys: string[] = [];
  /** Why the bot could not be started. */
  startError: string | null = null;
  /** The latest `bots setup`, which gets to see each message before the allowlist does. */
  pairing: Pairing | null = null;
  #inbox = new Inbox(this);
  #followAbort = new AbortController();
  /** The settings that the platform was started with. */
  #startedWith = "";
  #log: (message: string) => void;

  constructor(
    readonly name: PlatformName,
    readonly home: Home,
    readonly client: Client,
    readonly masker: Masker,
    log: (message: string) => void,
  ) {
    this.settings = { ...BOTS_DEFAULTS[name] };
    this.#log = log;
  }

  log(message: string): void {
    this.#log(`${this.name}: ${this.mask(message)}`);
  }

  mask(text: string): string {
    return this.masker.mask(text);
  }

  redact(text: string): string {
    return redact(this.mask(text));
  }

  async apply(config: Config): Promise<void> {
    const { bots } = config;
    const enabled = enabledPlatforms(bots).includes(this.name);
    this.t = await loadCatalogue(config.language);
    this.transcriber = bots.transcriber;

    // `allowedUsers` and `subscribers` can change without reconnecting, so they are left out of the comparison.
    const wantedSettings = JSON.stringify([{ ...bots[this.name], allowedUsers: [], subscribers: [] }, this.t.language]);
    const restart = !enabled || wantedSettings !== this.#startedWith;
    if (restart) await this.stop();
    Object.assign(this.settings, bots[this.name]);
    if (!enabled) return this.#clearEnabledSince();
    if (!restart) return;
    try {
      this.startError = null;
      await this.#start();
      this.#startedWith = wantedSettings;
    } catch (error) {
      this.log(`cannot start: ${this.startError = this.mask(messageOf(error))}`);
    }
  }

  async stop(): Promise<void> {
    const { platform } = this;
    [this.platform, this.#startedWith] = [null, ""];
    this.#followAbort.abort();
    await this.outbox.stop();
    await platform?.stop();
  }

  async #start(): Promise<void> {
    const { name, settings } = this;
    const module = (await PLATFORM_ENTRIES[name].load()).default;
    this.missingKeys = module.missingKeys(settings);
    if (this.missingKeys.length) {
      return this.log(`not started, missing from the config: ${this.missingKeys.join(", ")}`);
    }

    const log = (message: string): void => this.log(message);
    const account = module.accountId?.(settings) ?? settings.appId ?? "";
    const hasStore = this.store?.state.appId === account;
    if (!hasStore) this.store = new BotStore(`${this.home.dir}/bots/${name}.json`, account, log);
    this.store.state.since ??= Date.now();
    this.store.save();
    this.platform = module.start({
      settings,
      language: this.t.language,
      log,
      onMessage: (message) => {
        if (!this.pairing?.takes(message)) this.#inbox.receive(message);
      },
      listensTo: ({ chat, user }) => settings.allowedUsers.includes(user) && this.store.sessionOfThread(chat) !== null,
      onTap: (tap) => this.approvals.onTap(tap),
      onConnected: () => this.outbox.flush(),
    });
    this.words = (this.t === en ? chatEnWith : chatZhWith)(this.platform.commandPrefix ?? "/");
    if (!hasStore) this.#inbox.reportUnfinished();
    this.outbox.flush();
    const { signal } = this.#followAbort = new AbortController();
    followSessions(this, signal);
  }

  /** Forgets when the bot was switched on, so that what happens while it is off is not pushed later. */
  #clearEnabledSince(): void {
    if (!this.store?.state.since) return;
    this.store.state.since = null;
    this.store.save();
  }
}
