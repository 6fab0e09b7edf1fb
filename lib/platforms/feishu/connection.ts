// Feishu's long connection (a WebSocket). The SDK implements the protocol, but we do the retries. The SDK's own retries
// hide the reason for a refusal, wait for minutes, and stop permanently if Feishu is busy once.
import type { EventDispatcher, HttpInstance, WSClient } from "@larksuiteoapi/node-sdk";
import { setTimeout as sleep } from "node:timers/promises";
import type { BotHealth } from "../../protocol/bots.ts";
import type { AppSettings, PlatformContext } from "../platform.ts";
import { codeOf, PlatformError, scrub } from "../transport/http.ts";
import type { ProblemTracker } from "../transport/problems.ts";
import type { Api } from "./api.ts";
import { causeOfCode } from "./errors.ts";
import type { EventHandler } from "./events.ts";
import { handshakeRefusal } from "./handshake.ts";

const HANDSHAKE_TIMEOUT_MS = 15_000;
const PONG_TIMEOUT_SECONDS = 10;
const CHECK_INTERVAL_MS = 500;
/**
 * A gap this long between checks means that the machine slept, because timers stop during sleep and the clock does not.
 * A socket does not survive such a gap.
 */
const SLEEP_GAP_MS = 30_000;
/** A connection that ends sooner than this counts as a failure, so that repeated drops lead to longer retry delays. */
const STABLE_AFTER_MS = 30_000;
const RETRY_MS = { first: 250, longest: 30_000, longestWhenRefused: 10 * 60_000 };

/**
 * Makes the SDK listen before its first ping, by patching its private methods. The SDK pings as the socket opens, and
 * starts listening one promise later. Frames that Deno delivers in between are lost: an event, or the pong, in which
 * case a good connection is considered dead.
 */
function listenBeforeFirstPing(client: WSClient): void {
  const inner = client as unknown as Record<"pingLoop" | "communicate", () => void>;
  const { pingLoop, communicate } = inner;
  inner.communicate = () => {};
  inner.pingLoop = () => {
    inner.pingLoop = pingLoop;
    communicate.call(client);
    pingLoop.call(client);
  };
}

export class Connection {
  #client: WSClient | null = null;
  #lastCheckAt = 0;
  #refused = false;
  #stopped = false;

  constructor(
    private readonly api: Api,
    private readonly receive: EventHandler,
    private readonly problems: ProblemTracker,
    private readonly context: PlatformContext<AppSettings>,
  ) {
    // With a malformed app id, the SDK would only log a line and never connect.
    this.#refused = !/^cli_[0-9a-f]{16}$/i.test(context.settings.appId);
    if (this.#refused) {
      problems.record("connection", new PlatformError("app-id", "appId is not cli_ and 16 hex digits"));
    } else this.#reconnectLoop();
  }

  get state(): BotHealth["state"] {
    const up = this.#client?.getConnectionStatus().state === "connected" &&
      Date.now() - this.#lastCheckAt < SLEEP_GAP_MS;
    return up ? "connected" : this.#refused ? "failed" : "connecting";
  }

  stop(): void {
    this.#stopped = true;
    this.#client?.close({ force: true });
  }

  async #reconnectLoop(): Promise<void> {
    for (let failures = 0; !this.#stopped; failures++) {
      try {
        await this.#connect();
        const began = Date.now();
        while (this.state === "connected") {
          this.#lastCheckAt = Date.now();
          await sleep(CHECK_INTERVAL_MS, null, { ref: false });
        }
        if (Date.now() - began > STABLE_AFTER_MS) failures = 0;
        throw new PlatformError(null, "the connection was lost");
      } catch (error) {
        this.#client?.close({ force: true });
        if (this.#stopped) return;
        this.problems.record("connection", error);
        this.#refused = error instanceof PlatformError && !error.isTransient && causeOfCode(codeOf(error)) !== "busy";
      }
      const longest = this.#refused ? RETRY_MS.longestWhenRefused : RETRY_MS.longest;
      const pause = Math.min(longest, RETRY_MS.first * 2 ** failures) * (1 - Math.random() / 2);
      await sleep(pause, null, { ref: false });
    }
  }

  async #connect(): Promise<void> {
    const { settings: { appId, appSecret }, log } = this.context;
    const endpoint = await this.api.endpoint();
    const sdk = await import("@larksuiteoapi/node-sdk");
    if (this.#stopped) return;
    const ready = Promise.withResolvers<void>();
    const note = (...parts: unknown[]): void => log(`SDK: ${scrub(parts.flat().join(" "), [appSecret])}`);
    this.#client = new sdk.WSClient({
      ...{ appId, appSecret, domain: this.api.base },
      httpInstance: { request: () => Promise.resolve({ ...endpoint, code: 0 }) } as unknown as HttpInstance,
      autoReconnect: false,
      handshakeTimeoutMs: HANDSHAKE_TIMEOUT_MS,
      // Each ping restarts the timeout, so a timeout longer than the ping interval would never fire.
      wsConfig: { pingTimeout: Math.min(PONG_TIMEOUT_SECONDS, endpoint.data.ClientConfig.PingInterval * 0.9) },
      loggerLevel: sdk.LoggerLevel.warn,
      logger: { error: note, warn: note, info: note, debug: note, trace: note },
      onReady: ready.resolve,
      onError: () => ready.reject(new PlatformError(null, "the long connection could not be opened")),
    });
    listenBeforeFirstPing(this.#client);
    // The SDK's dispatcher flattens events, so we pass our own. The SDK's client only needs its `invoke`.
    await this.#client.start({ eventDispatcher: { invoke: this.receive } as unknown as EventDispatcher });
    await ready.promise.catch(async (error) => {
      if (this.#stopped) throw error;
      throw await handshakeRefusal((await this.api.endpoint()).data.URL, HANDSHAKE_TIMEOUT_MS) ?? error;
    });
    [this.#refused, this.#lastCheckAt] = [false, Date.now()];
    this.problems.clear("connection");
    log("connected");
    this.context.onConnected?.();
  }
}
