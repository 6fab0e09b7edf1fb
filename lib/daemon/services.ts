// Manages the services that run inside the daemon: the HTTP server, the web app, the scheduler and the bots. Each is
// loaded when it is first needed, and is told when the config changes.
import { Client } from "../client/client.ts";
import { userConfig } from "../config/resolve.ts";
import type { Config } from "../config/schema.ts";
import { messageOf } from "../core/async.ts";
import { namesIn } from "../os/files.ts";
import type { Caller } from "../protocol/access.ts";
import { every } from "../startup/mod.ts";
import type { Home } from "../store/home.ts";
import type { Log } from "../store/log.ts";
import type { Service } from "./service.ts";

/** The config is polled, because a file watcher would miss changes if it is a symlink into a dotfiles folder. */
const CONFIG_POLL_MS = 1000;

/** What the daemon provides to its services. */
export interface ServiceContext {
  home: Home;
  log: Log;
  /** Returns a client whose calls are attributed to `caller`. */
  clientFor(caller: Caller): Client;
  onRunEnded(): void;
}

interface ServiceDefinition {
  isWanted(config: Config, home: Home): boolean;
  load(context: ServiceContext): Promise<Service>;
}

/** Whether there is a schedule, or a queued run that has not ended. */
export function hasStoredRuns({ queue, schedules }: Home): boolean {
  return [queue, schedules].some((dir) => namesIn(dir).some((name) => name.endsWith(".json")));
}

const SERVICES = {
  http: {
    isWanted: ({ httpPort }) => httpPort > 0,
    load: async ({ home, clientFor, log }) => new (await import("../http/server.ts")).HttpServer(home, clientFor, log),
  },
  web: {
    isWanted: (_, home) => namesIn(`${home.dir}/web/devices`).length > 0,
    load: async ({ home, clientFor, log }) => new (await import("../web/server.ts")).WebServer(home, clientFor, log),
  },
  scheduler: {
    isWanted: (_, home) => hasStoredRuns(home),
    load: async ({ home, log, onRunEnded }) =>
      new (await import("./runs/scheduler.ts")).Scheduler(home, log, onRunEnded),
  },
  bots: {
    isWanted: ({ bots }) => bots.enabled,
    load: async ({ home, clientFor, log }) =>
      new (await import("../bots/mod.ts")).Bots(home, clientFor({ kind: "daemon" }), log),
  },
} satisfies Record<string, ServiceDefinition>;

type LoadedServices = { [K in keyof typeof SERVICES]?: Awaited<ReturnType<(typeof SERVICES)[K]["load"]>> };

export class Services {
  readonly loaded: LoadedServices = {};
  #context: ServiceContext;
  #log: Log;
  #poll?: Disposable;
  #lastConfigOrError = "";
  #work = Promise.resolve();

  constructor(context: ServiceContext) {
    this.#context = context;
    this.#log = context.log;
  }

  start(): Promise<void> {
    this.#poll = every(CONFIG_POLL_MS, () => this.refresh());
    return this.refresh();
  }

  /**
   * Resolves once the current config has been applied. While the config is invalid, the last valid one stays in effect.
   */
  refresh(): Promise<void> {
    return this.#work = this.#work.then(() => this.#apply()).catch((error) => {
      if (messageOf(error) !== this.#lastConfigOrError) this.#log(this.#lastConfigOrError = messageOf(error));
    });
  }

  /** Loads a service that a call needs, regardless of the config. */
  ensureLoaded<K extends keyof LoadedServices>(name: K): Promise<NonNullable<LoadedServices[K]>> {
    const loaded: Record<string, Service> = this.loaded;
    const loading = this.#work.then(async () => loaded[name] ??= await SERVICES[name].load(this.#context));
    this.#work = Promise.allSettled([loading]).then(() => {});
    return loading as Promise<NonNullable<LoadedServices[K]>>;
  }

  async stop(): Promise<void> {
    this.#poll?.[Symbol.dispose]();
    await this.#work;
    await Promise.allSettled(Object.values<Service>(this.loaded).map((service) => service.stop()));
  }

  async #apply(): Promise<void> {
    const config = userConfig(this.#context.home);
    const state = JSON.stringify(config);
    if (state === this.#lastConfigOrError) return;
    this.#lastConfigOrError = state;
    const loaded: Record<string, Service> = this.loaded;
    for (const [name, kind] of Object.entries<ServiceDefinition>(SERVICES)) {
      try {
        if (kind.isWanted(config, this.#context.home)) loaded[name] ??= await kind.load(this.#context);
        await loaded[name]?.apply(config);
      } catch (error) {
        this.#log(`${name}: ${messageOf(error)}`);
      }
    }
  }
}
