// Sends Web Push notifications. A browser's push service carries them, and cannot read them.
import * as v from "valibot";
import type { Client } from "../client/client.ts";
import type { Config } from "../config/schema.ts";
import { messageOf } from "../core/async.ts";
import { LANGUAGES } from "../core/language.ts";
import { failure } from "../i18n/failure.ts";
import { loadCatalogue } from "../i18n/language.ts";
import type { PushMessage, PushTarget } from "../protocol/web.ts";
import type { Log } from "../store/log.ts";
import { RecordStore } from "../store/records.ts";
import type { Devices } from "./devices.ts";
import { type News, watchNews } from "./news.ts";

/** The push services of Chrome, Safari, Firefox and Edge. A device cannot make the daemon post anywhere else. */
const KNOWN_SERVICES =
  /^https:\/\/([\w-]+\.)*(fcm\.googleapis\.com|push\.apple\.com|push\.services\.mozilla\.com|notify\.windows\.com)$/;
const SEND_TIMEOUT_MS = 15_000;
/** How long a push service keeps a message for a device that is off. */
const KEEP_SECONDS = 3600;

const base64Url = (length: number) => v.pipe(v.string(), v.regex(new RegExp(`^[\\w-]{${length}}=*$`)));
const TARGET = v.object({
  endpoint: v.pipe(v.string(), v.maxLength(4096), v.url()),
  keys: v.object({ p256dh: base64Url(87), auth: base64Url(22) }),
  language: v.picklist(LANGUAGES),
});

interface Keys {
  id: string;
  publicKey: string;
  privateKey: string;
}

export interface PushContext {
  dir: string;
  devices: Devices;
  client: Client;
  log: Log;
  settings(): Config["web"];
  isLooking(deviceId: string): boolean;
}

export class Push {
  #context: PushContext;
  #watching: AbortController | null = null;

  constructor(context: PushContext) {
    this.#context = context;
  }

  /** Returns the keys that identify this machine to push services, and creates them the first time. */
  async keys(): Promise<Keys> {
    const { generateVAPIDKeys } = await import("web-push");
    const store = new RecordStore<Keys>(this.#context.dir);
    if (!store.read("push")) store.write({ id: "push", ...generateVAPIDKeys() });
    return store.read("push")!;
  }

  setTarget(deviceId: string, given: unknown): void {
    const parsed = v.safeParse(v.nullable(TARGET), given);
    if (!parsed.success) throw failure("usage", "badCall", "setPush: target is not a push subscription");
    if (parsed.output) this.#requireKnownService(parsed.output);
    this.#context.devices.update(deviceId, { push: parsed.output });
    this.refresh();
  }

  /** Watches the sessions for as long as some device wants notifications. */
  refresh(): void {
    if (!this.#context.devices.all().some(({ push }) => push)) return this.stop();
    if (this.#watching) return;
    const { signal } = this.#watching = new AbortController();
    this.#watch(signal).catch((error) => {
      if (signal.aborted) return;
      this.#context.log(`notifications have stopped: ${messageOf(error)}`);
      this.stop();
    });
  }

  stop(): void {
    this.#watching?.abort();
    this.#watching = null;
  }

  #requireKnownService({ endpoint }: PushTarget): void {
    const { origin } = new URL(endpoint);
    const isListed = this.#context.settings().pushServices.some((url) => new URL(url).origin === origin);
    if (!isListed && !KNOWN_SERVICES.test(origin)) throw failure("config", "unknownPushService", origin);
  }

  async #watch(signal: AbortSignal): Promise<void> {
    const { client, devices, isLooking, log } = this.#context;
    for await (const news of watchNews(client, signal)) {
      for (const { id, push } of devices.all()) {
        if (!push || isLooking(id)) continue;
        this.#send(id, push, news).catch((error) => log(`cannot notify ${id}: ${messageOf(error)}`));
      }
    }
  }

  async #send(deviceId: string, target: PushTarget, { kind, title, path }: News): Promise<void> {
    this.#requireKnownService(target);
    const message: PushMessage = { title, body: (await loadCatalogue(target.language)).web.news[kind], path };
    const { publicKey, privateKey } = await this.keys();
    const { generateRequestDetails } = await import("web-push");
    const subject = this.#context.settings().origin ?? "mailto:codemonkey@example.com";
    const { headers, body } = generateRequestDetails(target, JSON.stringify(message), {
      vapidDetails: { subject, publicKey, privateKey },
      TTL: KEEP_SECONDS,
      urgency: kind === "finished" ? "normal" : "high",
    });
    const signal = AbortSignal.timeout(SEND_TIMEOUT_MS);
    const response = await fetch(target.endpoint, { method: "POST", headers, body, redirect: "error", signal });
    await response.body?.cancel();
    // These two mean that the browser has dropped its subscription.
    if (response.status === 404 || response.status === 410) this.setTarget(deviceId, null);
    else if (!response.ok) throw new Error(`the push service answered ${response.status}`);
  }
}
