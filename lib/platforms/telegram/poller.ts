// Receives Telegram's updates by long polling. Telegram repeats an update until a later poll confirms it.
import { setTimeout as sleep } from "node:timers/promises";
import * as v from "valibot";
import type { BotHealth } from "../../protocol/bots.ts";
import type { PlatformContext } from "../platform.ts";
import { PlatformError } from "../transport/http.ts";
import { describeError, type ProblemTracker } from "../transport/problems.ts";
import { type Api, Identity } from "./api.ts";
import { causeOf } from "./errors.ts";

const POLL_SECONDS = 25;
/** How much longer than the poll we wait for its answer, before the connection counts as dead. */
const POLL_GRACE_MS = 10_000;
/** A server that does not hold a poll open must not be polled in a tight loop. */
const MIN_EMPTY_POLL_MS = 300;
const RETRY_MS = { first: 500, longest: 30_000, longestWhenRefused: 10 * 60_000 };

const Updates = v.array(v.looseObject({ update_id: v.number() }));

export class Poller {
  state: BotHealth["state"] = "connecting";
  /** The bot's own account. It is null until Telegram has accepted the token. */
  identity: Identity | null = null;
  #stop = new AbortController();
  /** Confirms the updates before it. It is never stored, because Telegram numbers updates anew after an idle week. */
  #offset: number | undefined;

  constructor(
    private readonly api: Api,
    private readonly receive: (update: unknown, bot: Identity) => Promise<void>,
    private readonly problems: ProblemTracker,
    private readonly context: Pick<PlatformContext, "log" | "onConnected">,
  ) {
    void this.#pollUntilStopped();
  }

  stop(): void {
    this.#stop.abort();
  }

  async #pollUntilStopped(): Promise<void> {
    const { signal } = this.#stop;
    for (let failures = 0; !signal.aborted;) {
      const [began, wasConnected] = [performance.now(), this.state === "connected"];
      let pauseMs = 0;
      try {
        const count = await this.#poll(wasConnected ? POLL_SECONDS : 0);
        // The first poll succeeds even beside another poller, so only a later one shows that the trouble is over.
        if (wasConnected) failures = 0;
        if (wasConnected && !count) pauseMs = MIN_EMPTY_POLL_MS - (performance.now() - began);
      } catch (error) {
        if (signal.aborted) return;
        this.state = error instanceof PlatformError && !error.isTransient ? "failed" : "connecting";
        this.problems.record("connection", error);
        const longest = causeOf(error) === "token" ? RETRY_MS.longestWhenRefused : RETRY_MS.longest;
        const backOff = Math.min(longest, RETRY_MS.first * 2 ** failures++) * (1 - Math.random() / 2);
        pauseMs = Math.max(backOff, error instanceof PlatformError ? error.retryAfterMs : 0);
      }
      if (pauseMs > 0) await sleep(pauseMs, null, { signal }).catch(() => "stopped");
    }
  }

  /** Returns how many updates came. */
  async #poll(seconds: number): Promise<number> {
    const { signal } = this.#stop;
    const bot = this.identity ??= await this.api.call("getMe", {}, Identity, { signal });
    const body = { offset: this.#offset, timeout: seconds, allowed_updates: ["message", "callback_query"] };
    const updates = await this.api.call("getUpdates", body, Updates, {
      signal,
      timeoutMs: seconds * 1000 + POLL_GRACE_MS,
    });
    signal.throwIfAborted();
    if (this.state !== "connected") {
      this.state = "connected";
      this.problems.clear("connection");
      this.context.log("connected");
      this.context.onConnected?.();
    }
    await Promise.all(
      updates.map((update) =>
        this.receive(update, bot).catch((error) =>
          this.context.log(`an update could not be handled: ${describeError(error)}`)
        )
      ),
    );
    this.#offset = updates.length ? updates.at(-1)!.update_id + 1 : undefined;
    return updates.length;
  }
}
