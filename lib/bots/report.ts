// Builds the report that `codemonkey bots` shows. It calls no platform API: each bot reports what it has already seen.
import { enabledPlatforms } from "../config/bots.ts";
import { userConfig } from "../config/resolve.ts";
import { delay } from "../core/async.ts";
import { ifPresent } from "../os/files.ts";
import { type PlatformName, PLATFORMS } from "../platforms/registry.ts";
import type { BotReport, BotsReport } from "../protocol/bots.ts";
import type { Home } from "../store/home.ts";
import type { Bots } from "./mod.ts";

/** How long to wait for a first connection attempt, because this command may have just started the daemon. */
const CONNECT_POLL = { times: 50, ms: 100 };

export async function reportBots(home: Home, service: Bots | undefined): Promise<BotsReport> {
  const { bots } = userConfig(home);
  const portProblem = service?.webhooks.listenError ?? null;
  const host = bots.host.includes(":") ? `[${bots.host}]` : bots.host;
  const report = (platform: PlatformName): BotReport => {
    const { enabled, mode = "longconn", allowedUsers, subscribers } = bots[platform];
    const on = enabledPlatforms(bots).includes(platform);
    const bot = on ? service?.bots[platform] : undefined;
    const missingKeys = bot?.missingKeys ?? [];
    const startProblem = bot?.startError ? { code: null, message: bot.startError, fix: null } : null;
    const { state, problem } = bot?.platform?.health() ?? { state: "failed", problem: startProblem };
    const cannotListen = mode === "webhook" && portProblem !== null;
    return {
      platform,
      mode,
      state: !on ? "off" : missingKeys.length ? "incomplete" : cannotListen ? "failed" : state,
      enabled,
      missingKeys,
      problem: problem && { ...problem, message: bot!.mask(problem.message) },
      webhook: on && mode === "webhook" ? `http://${host}:${bots.port}/${platform}` : null,
      allowedUsers: allowedUsers.length,
      subscribers: subscribers.length,
      held: bot?.store?.state.outbox.length ?? 0,
    };
  };
  const isFirstAttemptPending = ({ state, problem }: BotReport): boolean => state === "connecting" && !problem;
  for (let left = CONNECT_POLL.times; left && PLATFORMS.map(report).some(isFirstAttemptPending); left--) {
    await delay(CONNECT_POLL.ms);
  }
  const mode = ifPresent(() => Deno.statSync(home.config))?.mode ?? 0;
  const config = { file: home.config, private: !(mode & 0o077) };
  return { enabled: bots.enabled, config, log: home.daemon.log, portProblem, bots: PLATFORMS.map(report) };
}
