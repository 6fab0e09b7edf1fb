// lib/bots holds the chat bots, which run as a service in the daemon. The code here is the same for every platform;
// what differs is in lib/platforms. `incoming/` receives and parses messages, `commands/` implements the chat commands,
// `pushes/` sends session events and approval cards to chats, `outgoing/` masks and delivers messages, `setup/` checks
// new credentials and finds their owner, and `words/` has the chat text in each language.
// This file runs one bot per platform, and the server for their webhooks.
import type { Client } from "../client/client.ts";
import { enabledPlatforms } from "../config/bots.ts";
import type { Config } from "../config/schema.ts";
import { messageOf } from "../core/async.ts";
import { readUpTo } from "../core/read_up_to.ts";
import { HttpListener } from "../os/network/http_listener.ts";
import { type PlatformName, PLATFORMS } from "../platforms/registry.ts";
import { isSameSecret } from "../secrets/compare.ts";
import { Home } from "../store/home.ts";
import { Bot } from "./bot.ts";
import { Masker } from "./outgoing/masker.ts";

/** Files are fetched separately, so a webhook event contains only text. */
const MAX_BODY_BYTES = 1024 * 1024;

/**
 * Checks a webhook request's token, then passes it to the platform's code. The signature and the allowlist are checked
 * later.
 */
async function handleWebhook(bots: Bot[], request: Request): Promise<Response> {
  const url = URL.parse(request.url);
  const bot = bots.find(({ name }) => url?.pathname === `/${name}`);
  const platform = bot?.platform;
  if (!bot || !platform?.webhook || bot.settings.mode !== "webhook" || !bot.settings.token) {
    return new Response(null, { status: 404 });
  }
  const refuse = (status: number, why: string): Response => {
    bot.log(`webhook refused: ${why}`);
    return new Response(null, { status });
  };
  if (!isSameSecret(url!.searchParams.get("token") ?? "", bot.settings.token)) return refuse(401, "wrong ?token=");
  if (request.method !== "POST") return refuse(405, "not a POST");
  try {
    const body = await readUpTo(request.body, MAX_BODY_BYTES);
    return body ? await platform.webhook(request.headers, body) : refuse(413, `larger than ${MAX_BODY_BYTES} bytes`);
  } catch (error) {
    return refuse(500, messageOf(error));
  }
}

export class Bots {
  readonly bots: Record<PlatformName, Bot>;
  readonly webhooks: HttpListener;
  #masker: Masker;

  constructor(home: Home, client: Client, log: (message: string) => void) {
    this.#masker = new Masker(home, client, (message) => log(`bots: ${message}`));
    const entries = PLATFORMS.map((name) => [name, new Bot(name, home, client, this.#masker, log)]);
    this.bots = Object.fromEntries(entries);
    this.webhooks = new HttpListener(
      (request) => handleWebhook(Object.values(this.bots), request),
      (message) => log(`webhooks: ${message}`),
    );
  }

  async apply(config: Config): Promise<void> {
    await this.#masker.apply(config);
    await Promise.all(Object.values(this.bots).map((bot) => bot.apply(config)));
    const needsWebhookPort = enabledPlatforms(config.bots).some((name) => config.bots[name].mode === "webhook");
    await this.webhooks.setAddress(needsWebhookPort ? { hostname: config.bots.host, port: config.bots.port } : null);
  }

  async stop(): Promise<void> {
    await Promise.all([this.webhooks.setAddress(null), ...Object.values(this.bots).map((bot) => bot.stop())]);
  }
}
