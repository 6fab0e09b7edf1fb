// The state of the chat bots, as `codemonkey bots` shows it.

export interface BotHealth {
  /**
   * `listening` is the state in webhook mode, where only the platform can open a connection. `sending` means that the
   * bot can send but receives no messages.
   */
  state: "connecting" | "connected" | "listening" | "sending" | "failed";
  /**
   * The latest failure, kept until the same kind of call succeeds. `fix` says how to fix it, usually in the platform's
   * developer console.
   */
  problem: { code: string | null; message: string; fix: string | null } | null;
}

export interface BotReport {
  platform: string;
  mode: "longconn" | "webhook";
  /** `off` means that the bot is not enabled. `incomplete` means that config keys are missing. */
  state: BotHealth["state"] | "off" | "incomplete";
  /** Whether this platform's own `enabled` is set. The bot runs only if `bots.enabled` is set too. */
  enabled: boolean;
  missingKeys: string[];
  problem: BotHealth["problem"];
  /** The webhook's URL, without its `?token=`. */
  webhook: string | null;
  allowedUsers: number;
  subscribers: number;
  /** How many messages the platform has not accepted yet. */
  held: number;
}

export interface BotsReport {
  enabled: boolean;
  config: { file: string; private: boolean };
  /** The path of the daemon's log. */
  log: string;
  /** Why the webhooks' port could not be opened. */
  portProblem: string | null;
  bots: BotReport[];
}

/** A platform, and the settings to try in place of those in the config. */
export interface BotCandidate {
  platform: string;
  settings: Record<string, string>;
}

/** Who sent the one-time code, and from which chat. */
export interface PairedUser {
  chat: string;
  user: string;
  name: string | null;
}
