import { Client } from "../lib/client/client.ts";
import { connectIfRunning, type DaemonConnection } from "../lib/client/connect.ts";
import { delay } from "../lib/core/async.ts";
import type { Home } from "../lib/store/home.ts";
import { isMarkedStopped } from "../lib/store/stop_mark.ts";

const LOOK_MS = 250;

/**
 * The client for what the console does unasked. It replaces a daemon that was killed, but after `stop-daemon` its calls
 * wait until someone starts one: that would start the bots and the schedules too.
 */
export class Onlooker extends Client {
  daemonStopped = false;

  constructor(home: Home, readonly onChange: () => void) {
    super(home);
  }

  protected override async connect(signal?: AbortSignal): Promise<DaemonConnection> {
    while (isMarkedStopped(this.home)) {
      // It is still ending the sessions.
      const stopping = await connectIfRunning(this.home);
      if (stopping) return stopping;
      this.#note(true);
      await delay(LOOK_MS);
      signal?.throwIfAborted();
    }
    this.#note(false);
    return await super.connect();
  }

  #note(stopped: boolean): void {
    if (stopped === this.daemonStopped) return;
    this.daemonStopped = stopped;
    this.onChange();
  }
}
