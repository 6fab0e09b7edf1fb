// The chat bots, as a resident of the daemon.
import type { Client } from "../client/client.ts";
import { enabledPlatforms, type PlatformName, PLATFORMS } from "../config/bots.ts";
import type { Config } from "../config/schema.ts";
import { Bot } from "./bot.ts";
import { WebhookServer } from "./webhook_server.ts";

export class Bots {
  readonly bots: Record<PlatformName, Bot>;
  readonly server: WebhookServer;

  constructor(client: Client, log: (message: string) => void) {
    const entries = PLATFORMS.map((name) => [name, new Bot(name, client, log)]);
    this.bots = Object.fromEntries(entries);
    this.server = new WebhookServer(this.bots, log);
  }

  async apply(config: Config): Promise<void> {
    await Promise.all(Object.values(this.bots).map((bot) => bot.apply(config)));
    const wanted = enabledPlatforms(config.bots).some((name) => config.bots[name].mode === "webhook");
    await this.server.listen(wanted ? { hostname: config.bots.host, port: config.bots.port } : null);
  }

  async stop(): Promise<void> {
    await Promise.all([this.server.listen(null), ...Object.values(this.bots).map((bot) => bot.stop())]);
  }
}
