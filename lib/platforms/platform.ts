// lib/platforms holds the code that differs between chat platforms: transport, verification of requests, and rendering.
// `transport/` has the helpers that the platforms share, every other folder implements one, and registry.ts lists them.
// This file is the interface between a platform and the shared bot code in lib/bots.
import type * as v from "valibot";
import type { BotHealth } from "../protocol/bots.ts";

/** The settings that every platform has. */
export interface BotSettings {
  enabled: boolean;
  /** The API's base URL. Empty means the platform's default. */
  domain: string;
  allowedUsers: string[];
  subscribers: string[];
}

/** The settings of a platform whose bot is an app with an id and a secret, and can receive by webhook. */
export interface AppSettings extends BotSettings {
  mode: "longconn" | "webhook";
  appId: string;
  appSecret: string;
  /** The secret that the platform signs or verifies its requests with. */
  secret: string;
  /** The value that a webhook request must have in `?token=`. */
  token: string;
}

export const MAX_VOICE_SECONDS = 60;
/** A minute of uncompressed stereo is 11 MB. */
export const MAX_VOICE_BYTES = 12 * 1024 * 1024;

/** Who acted, and in which chat. The ids are the platform's own. */
export interface Sender {
  /**
   * The chat's id, as `send` takes it and as `subscribers` lists it. It never changes, even across restarts. For a
   * message in a thread, it is the name that `threadName` gives.
   */
  chat: string;
  /** The user's id, as `allowedUsers` lists it. */
  user: string;
  /** The user's display name, if the platform gives one. It is shown in "handled by". */
  name: string | null;
}

/**
 * Fetches a file. It is called only after the sender has passed the allowlist. Throws if the file exceeds `maxBytes`.
 */
export type Download = (maxBytes: number) => Promise<Uint8Array<ArrayBuffer>>;

export interface Voice {
  /** Null when the platform does not say. */
  seconds: number | null;
  /**
   * Returns the platform's own transcript, which either came with the message or needs an API call. Null if the
   * platform offers none.
   */
  transcribe: (() => Promise<string>) | null;
  /** The recording, for another transcriber. */
  audio: { mime: string; download: Download } | null;
}

export interface InboundFile {
  /** The name that the sender gave it. It may be empty, and is not safe to use as a path. */
  name: string;
  download: Download;
}

export interface MessageContent {
  /** The message as plain text, converted from rich text if needed, without the mention of the bot itself. */
  text: string;
  images: Download[];
  files: InboundFile[];
}

export interface InboundMessage extends Sender, MessageContent {
  /** The message's id, which stays the same when the platform delivers the message again. */
  id: string;
  /** In ms since the epoch, by the platform's clock. */
  sentAt: number;
  voice: Voice | null;
  /** Returns the message that this one quotes. It is called only after the sender has passed the allowlist. */
  quote?: () => Promise<MessageContent>;
  /** The platform's name for a kind of message that cannot be passed on, such as a sticker. */
  unsupported?: string;
  /** Why the platform delivered the message without its content, in the user's language. */
  withheld?: string;
}

export type ApprovalChoice = "allow" | "always" | "deny";

export interface Tap extends Sender {
  request: string;
  choice: ApprovalChoice;
  /** The handle of the card that was tapped, if the platform gives it. */
  card: string | null;
  /** The platform cannot replace the card in its response to the tap, so the bot has to call `updateCard`. */
  needsUpdate?: true;
}

export interface TapAnswer {
  /** A short message for the user who tapped. A platform without toasts sends it as an ordinary message. */
  toast: string;
  ok: boolean;
  /** The card that replaces the tapped one. Null leaves the card unchanged. */
  card: Card | null;
}

export interface Button {
  /** At most 10 characters. */
  label: string;
  request: string;
  choice: ApprovalChoice;
  /** The chat command that has the same effect as the button. */
  command: string;
}

/**
 * Every string in a card is plain text and may come from an agent, so none may become a mention, a link or a button.
 */
export interface Card {
  title: string;
  tone: "info" | "warning" | "danger" | "done";
  /**
   * A `code` block is a command or a diff. It must be set apart, so that it cannot be mistaken for the card's own text.
   */
  blocks: { kind: "text" | "code"; text: string }[];
  buttons: Button[];
}

/**
 * The error that says why a platform did not send a message. The outbox retries any other error a few times, and then
 * treats it as `failed`.
 */
export class SendError extends Error {
  /**
   * With `too-long`, the outbox splits the message. With `too-rich`, it sends the card again as text. With `later`, it
   * holds the message, because the platform accepts nothing for now, or until the chat sends another message. With
   * `no-thread`, it sends the message to the thread's chat instead.
   */
  constructor(
    readonly kind: "too-long" | "too-rich" | "later" | "no-thread" | "failed",
    message: string,
    /** How long the platform asked us to wait. */
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }
}

export interface PlatformContext<Settings extends BotSettings = BotSettings> {
  settings: Settings;
  language: "en" | "zh";
  /**
   * Logs each incoming and outgoing step. The bot masks the configured secrets, but access tokens and tickets must
   * never be passed to it.
   */
  log(message: string): void;
  /** Returns immediately, with the message's id saved on disk, so that the message can be acknowledged. */
  onMessage(message: InboundMessage): void;
  /** Whether a message in a group is meant for the bot even without a mention, as it is in a session's thread. */
  listensTo?(sender: Sender): boolean;
  /** Resolves in under 3 s. */
  onTap(tap: Tap): Promise<TapAnswer>;
  /** Call this when a connection has been established. It retries the held messages. */
  onConnected?(): void;
}

/** A running connection to a platform. While idle, it makes no API calls except to keep the connection alive. */
export interface Platform {
  /** The most text that one message and one whole card can hold, in bytes of UTF-8 before any escaping. */
  limits: { text: number; card: number };
  /** What people type before a command, if the platform keeps `/` for itself. `onMessage` still gets a `/`. */
  commandPrefix?: string;
  /**
   * How long a turn runs before a card shows its progress, and the shortest time between two updates of that card.
   * Without this, no progress is shown.
   */
  progress?: { afterMs: number; everyMs: number };
  /**
   * Sends the text unchanged, with nothing added. None of it may become a mention, a link or a button. `key` stays the
   * same when a message is retried, so that a platform can avoid sending it twice.
   */
  send(chat: string, text: string, key?: string): Promise<void>;
  /** Returns a handle for `updateCard`, or null where messages cannot be edited. */
  sendCard(chat: string, card: Card, key?: string): Promise<string | null>;
  updateCard?(handle: string, card: Card): Promise<void>;
  /** Opens a thread or a topic, and returns the name to send to. Returns null if this chat cannot have any. */
  openThread?(chat: string, title: string, key?: string): Promise<string | null>;
  /**
   * Handles a request in webhook mode. The caller has checked `?token=` and the body's size. This method must check the
   * signature and its age.
   */
  webhook?(headers: Headers, body: Uint8Array<ArrayBuffer>): Promise<Response>;
  health(): BotHealth;
  stop(): Promise<void>;
}

/** What `codemonkey bots setup` tells a person, in one language. */
export interface SetupGuide {
  /** The steps that produce the credentials. */
  steps: string[];
  /** Text to paste into the platform's console. */
  manifest?: string;
  /** For each config key to ask for, its name in the platform's console. */
  credentials: Record<string, string>;
  /** The steps that are left once the bot is connected. */
  stepsWhenConnected: string[];
}

export interface PlatformModule<Settings extends BotSettings = BotSettings> {
  /** Without a guide, the platform is set up by editing the config. */
  setup?: Record<"en" | "zh", SetupGuide>;
  /**
   * Names the bot that the stored state belongs to. It must not be a secret, and is null if the credentials do not say.
   * The default is `appId`.
   */
  accountId?(settings: Settings): string | null;
  /** Returns the required config keys that these settings lack. The bot is not started while any are missing. */
  missingKeys(settings: Settings): string[];
  /** Returns immediately. The platform connects and reconnects in the background. */
  start(context: PlatformContext<Settings>): Platform;
}

/**
 * What a platform's folder exports to the registry. Every process that reads the config loads it, so it must import
 * little.
 */
export interface PlatformEntry {
  /** The platform has the keys of `AppSettings`. */
  isApp?: true;
  /** The config keys that only this platform has. Each is a string with a description, and is empty by default. */
  keys: Record<string, v.GenericSchema<string>>;
  /** The names in `keys` whose values are secrets. */
  secretKeys: string[];
  load(): Promise<{ default: PlatformModule }>;
}
