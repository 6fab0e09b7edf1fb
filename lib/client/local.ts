import { abortable } from "../core/async.ts";
import { isSessionId } from "../core/ids.ts";
import { failure } from "../i18n/failure.ts";
import { pathExists } from "../os/files.ts";
import { Disconnected } from "../protocol/messages.ts";
import type { CallOptions, Transport } from "../protocol/method.ts";
import { watchedDaemon, watchLiveness } from "../rpc/liveness.ts";
import { Home } from "../store/home.ts";
import { Client } from "./client.ts";
import { connect, type DaemonConnection } from "./connect.ts";

/** If this many daemons in a row die soon after receiving a call, the call is assumed to be what kills them. */
const MAX_QUICK_DISCONNECTS = 8;
const QUICK_DISCONNECT_MS = 2000;

/**
 * The transport for a frontend on the daemon's machine. It starts the daemon if necessary. If the daemon dies during a
 * call, it repeats the call on the next daemon.
 */
export class LocalTransport implements Transport {
  #home: Home;
  #connect: () => Promise<DaemonConnection>;
  #connecting: Promise<DaemonConnection> | null = null;
  #daemon: DaemonConnection | null = null;

  constructor(home: Home, connectToDaemon = (): Promise<DaemonConnection> => connect(home)) {
    this.#home = home;
    this.#connect = connectToDaemon;
  }

  async request(method: string, params: unknown, options: CallOptions): Promise<unknown> {
    // `view` and `hold` bypass the daemon. That way typed keys echo sooner, and a run ends with its process even if the
    // daemon is stopped. Only the daemon reaches other machines.
    const { session = "", machine } = params as { session?: string; machine?: string };
    if (method === "view" && isSessionId(session) && pathExists(this.#home.session(session).dir)) {
      return await (await import("../rpc/call_host.ts")).requestHost(
        { home: this.#home, id: session },
        method,
        params,
        options,
      );
    }
    if (method === "hold" && machine === undefined) {
      return await (await import("../store/run_hold.ts")).holdRun(this.#home.session(session), options);
    }

    for (let disconnects = 0; disconnects < MAX_QUICK_DISCONNECTS;) {
      const daemon = await (options.signal ? abortable(this.#open(), options.signal) : this.#open());
      const began = performance.now();
      using _watch = watchLiveness(watchedDaemon(this.#home));
      try {
        return await daemon.request(method, params, options);
      } catch (error) {
        if (!(error instanceof Disconnected)) throw error;
        disconnects = performance.now() - began < QUICK_DISCONNECT_MS ? disconnects + 1 : 0;
      }
    }
    throw failure("failed", "daemonKeepsDying", this.#home.daemon.log);
  }

  close(): void {
    this.#daemon?.close();
  }

  async #open(): Promise<DaemonConnection> {
    if (this.#daemon?.isOpen) return this.#daemon;
    return this.#daemon = await (this.#connecting ??= this.#connect().finally(() => this.#connecting = null));
  }
}

export function localClient(home: Home): Client {
  return new Client(new LocalTransport(home));
}
