// What `codemonkey bots` shows. It makes no API call: each bot says what it has seen for itself.
import { enabledPlatforms, type PlatformName, PLATFORMS } from "../config/bots.ts";
import { userConfig } from "../config/resolve.ts";
import { delay } from "../core/async.ts";
import { ifPresent } from "../store/files.ts";
import type { Home } from "../store/home.ts";
import type { Bots } from "./mod.ts";
import type { Health } from "./platform.ts";

/** How long a first attempt to connect is waited for, since this command may itself have started the daemon. */
const SETTLE = { times: 50, ms: 100 };

export interface BotReport {
  platform: PlatformName;
  mode: "longconn" | "webhook";
  /** `off`: not enabled. `incomplete`: keys are missing. */
  state: Health["state"] | "off" | "incomplete";
  /** Whether its own `enabled` is set, which is not enough without `bots.enabled`. */
  enabled: boolean;
  missingKeys: string[];
  problem: Health["problem"];
  /** Without its `?token=`. */
  webhook: string | null;
  allowedUsers: number;
  subscribers: number;
  /** Messages that the platform has not taken yet. */
  held: number;
}

export interface BotsReport {
  enabled: boolean;
  config: { file: string; private: boolean };
  /** Why the webhooks' port could not be opened. */
  portProblem: string | null;
  bots: BotReport[];
}

export async function reportBots(home: Home, resident: Bots | undefined): Promise<BotsReport> {
  const { bots } = userConfig(home);
  const portProblem = resident?.webhooks.problem ?? null;
  const host = bots.host.includes(":") ? `[${bots.host}]` : bots.host;
  const report = (platform: PlatformName): BotReport => {
    const { enabled, mode, allowedUsers, subscribers } = bots[platform];
    const on = enabledPlatforms(bots).includes(platform);
    const bot = on ? resident?.bots[platform] : undefined;
    const missingKeys = bot?.missingKeys ?? [];
    const unstarted = bot?.problem ? { code: null, message: bot.problem, fix: null } : null;
    const { state, problem } = bot?.platform?.health() ?? { state: "failed", problem: unstarted };
    const deaf = mode === "webhook" && portProblem !== null;
    return {
      platform,
      mode,
      state: !on ? "off" : missingKeys.length ? "incomplete" : deaf ? "failed" : state,
      enabled,
      missingKeys,
      problem: problem && { ...problem, message: bot!.mask(problem.message) },
      webhook: on && mode === "webhook" ? `http://${host}:${bots.port}/${platform}` : null,
      allowedUsers: allowedUsers.length,
      subscribers: subscribers.length,
      held: bot?.memory?.state.outbox.length ?? 0,
    };
  };
  const isUndecided = ({ state, problem }: BotReport): boolean => state === "connecting" && !problem;
  for (let left = SETTLE.times; left && PLATFORMS.map(report).some(isUndecided); left--) await delay(SETTLE.ms);
  const mode = ifPresent(() => Deno.statSync(home.config))?.mode ?? 0;
  const config = { file: home.config, private: !(mode & 0o077) };
  return { enabled: bots.enabled, config, portProblem, bots: PLATFORMS.map(report) };
}
