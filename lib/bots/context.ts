import type { Client } from "../client/client.ts";
import type { AnyBotSettings, Transcriber } from "../config/bots.ts";
import type { Catalogue } from "../i18n/en/mod.ts";
import type { Platform } from "../platforms/platform.ts";
import type { PlatformName } from "../platforms/registry.ts";
import { Home } from "../store/home.ts";
import type { Masker } from "./outgoing/masker.ts";
import type { BotStore } from "./stored_state.ts";
import type { ChatWords } from "./words/en.ts";

/** What the parts of a running bot can use. Changes to the config are visible here immediately. */
export interface BotContext {
  readonly name: PlatformName;
  /** Where the bot keeps its own files. The bot reaches sessions only through `client`. */
  readonly home: Home;
  readonly client: Client;
  readonly store: BotStore;
  readonly masker: Masker;
  /** Null while the bot is restarting. */
  readonly platform: Platform | null;
  readonly settings: AnyBotSettings;
  readonly transcriber: Transcriber;
  readonly t: Catalogue;
  readonly words: ChatWords;
  log(message: string): void;
  /** Masks the known secrets, and values that are clearly secrets. */
  mask(text: string): string;
  /** Like `mask`, but also masks anything that merely looks like a secret. Used for text that nobody asked for. */
  redact(text: string): string;
}
