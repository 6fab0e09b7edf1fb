// The one port for platforms in webhook mode. It is the first of three gates: the token, the signature, the allowlist.
import { messageOf } from "../core/async.ts";
import type { Bot } from "./bot.ts";
import { isSameSecret } from "./same_secret.ts";
import { readAtMost } from "./transport/download.ts";
import { codeOf } from "./transport/http.ts";

/** Files are fetched separately, so an event holds only text. */
const MAX_BODY_BYTES = 1024 * 1024;
/** A port that another program held may have come free. */
const RETRY_MS = 5000;

interface Address {
  hostname: string;
  port: number;
}

export class WebhookServer {
  /** Why it is not listening, though it should be. */
  problem: string | null = null;
  #address: Address | null = null;
  #running: { stop: AbortController; finished: Promise<void> } | null = null;
  #retry?: ReturnType<typeof setTimeout>;
  #bots: Map<string, Bot>;
  #log: (message: string) => void;

  constructor(bots: Record<string, Bot>, log: (message: string) => void) {
    this.#bots = new Map(Object.entries(bots));
    this.#log = log;
  }

  /** Moves to this address. With null, it closes the port. */
  async listen(address: Address | null): Promise<void> {
    if (JSON.stringify(address) === JSON.stringify(this.#address)) return;
    clearTimeout(this.#retry);
    // A graceful shutdown would wait for any client that holds a request open.
    this.#running?.stop.abort();
    await this.#running?.finished;
    [this.#address, this.#running, this.problem] = [address, null, null];
    if (address) this.#open(address);
  }

  #open(address: Address): void {
    const stop = new AbortController();
    const onListen = (): void => this.#log(`bots: webhooks are served on ${address.hostname}:${address.port}`);
    try {
      const { finished } = Deno.serve({ ...address, signal: stop.signal, onListen }, (one) => this.#answer(one));
      [this.#running, this.problem] = [{ stop, finished }, null];
    } catch (error) {
      if (this.problem === null) this.#log(`bots: cannot listen on port ${address.port}: ${messageOf(error)}`);
      this.problem = messageOf(error);
      this.#retry = setTimeout(() => this.#open(address), RETRY_MS);
    }
  }

  async #answer(request: Request): Promise<Response> {
    const url = URL.parse(request.url);
    const bot = url && this.#bots.get(url.pathname.slice(1));
    if (!bot?.platform || bot.settings.mode !== "webhook") return new Response(null, { status: 404 });
    const { platform } = bot;
    const refuse = (status: number, why: string): Response => {
      bot.log(`webhook refused: ${why}`);
      return new Response(null, { status });
    };
    if (!isSameSecret(url!.searchParams.get("token") ?? "", bot.settings.token)) return refuse(401, "wrong ?token=");
    if (request.method !== "POST") return refuse(405, "not a POST");
    try {
      return await platform.webhook(request.headers, await readAtMost(new Response(request.body), MAX_BODY_BYTES));
    } catch (error) {
      return refuse(codeOf(error) === "too-large" ? 413 : 500, messageOf(error));
    }
  }
}
