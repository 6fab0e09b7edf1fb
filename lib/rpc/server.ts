import { Changes, delay } from "../core/async.ts";
import { Failure, failure, type WireError } from "../i18n/failure.ts";
import { peerFinder } from "../os/peer.ts";
import { removeIfPresent } from "../store/files.ts";
import type { Params, Result } from "./connection.ts";
import { BUILT_AT, Disconnected, type Message, PROTOCOL, VERSION, Wire } from "./wire.ts";

export interface Caller {
  /** Aborts when the caller hangs up. */
  signal: AbortSignal;
  /** From the kernel, not from the caller. Null when it cannot be told. */
  pid: number | null;
  /** For a call that lasts: sends a notification, and takes the next one's parameters, or null after a hang-up. */
  notify(method: string, params: unknown): Promise<void>;
  receive(): Promise<unknown>;
}

export type Handlers<Api> = {
  [M in keyof Api]: (params: Params<Api, M>, caller: Caller) => Result<Api, M> | Promise<Result<Api, M>>;
};

/** How long callers get to take their last answers before the process exits. */
const DRAIN_MS = 1000;
/** The pause after a failed accept, which usually means that descriptors ran out. */
const ACCEPT_RETRY_MS = 100;

/**
 * Serves an API on a Unix socket. A connection's calls are answered in order, and the next one is not taken before the
 * last answer has left, so a caller that never reads costs one answer's worth of memory.
 */
export class Server<Api> {
  #listener: Deno.Listener;
  #handlers: Handlers<Api>;
  #log: (message: string) => void;
  #closed = false;
  #calls = 0;
  #changes = new Changes();

  /** The caller must hold the lock that makes `path` its own: a socket left there is replaced. */
  constructor(readonly path: string, handlers: Handlers<Api>, log: (message: string) => void) {
    removeIfPresent(path);
    this.#listener = Deno.listen({ transport: "unix", path });
    Deno.chmodSync(path, 0o600);
    this.#handlers = handlers;
    this.#log = log;
    this.#accept();
  }

  /** Takes no more connections, and lets the calls in progress finish, briefly. */
  async close({ drain = true } = {}): Promise<void> {
    if (!this.#closed) this.#listener.close();
    this.#closed = true;
    removeIfPresent(this.path);
    if (drain) await this.#changes.within(DRAIN_MS, () => this.#calls === 0);
  }

  async #accept(): Promise<void> {
    const findPeer = peerFinder(this.path);
    while (!this.#closed) {
      try {
        this.#serve(new Wire(await this.#listener.accept()), findPeer());
      } catch (error) {
        if (this.#closed) return;
        this.#log(`Cannot accept a connection: ${error}`);
        await delay(ACCEPT_RETRY_MS);
      }
    }
  }

  async #serve(wire: Wire, pid: number | null): Promise<void> {
    const hangUp = new AbortController();
    // One read stays open during a call, which is how a hang-up is noticed.
    const read = (): Promise<string | null> =>
      wire.readLine().catch((error) => {
        hangUp.abort(error);
        return null;
      });
    try {
      await wire.write({
        method: "hello",
        params: { protocol: PROTOCOL, version: VERSION, builtAt: BUILT_AT, pid: Deno.pid },
      });
      for (let line = await read(); line !== null;) {
        let next = read();
        const caller: Caller = {
          pid,
          signal: hangUp.signal,
          notify: (method, params) => wire.write({ method, params }),
          async receive() {
            const received = await next;
            if (received !== null) next = read();
            return received && JSON.parse(received).params;
          },
        };
        this.#calls++;
        try {
          await wire.write(await this.#answer(line, caller));
        } finally {
          this.#calls--;
          this.#changes.notify();
        }
        line = await next;
      }
    } catch (error) {
      if (!(error instanceof Disconnected)) this.#log(`A connection failed: ${error}`);
    } finally {
      wire.close();
    }
  }

  async #answer(line: string, caller: Caller): Promise<Message> {
    let request: Message | null;
    try {
      request = JSON.parse(line);
    } catch (error) {
      return { id: null, error: protocolError(-32700, String(error)) };
    }
    const { id = null, method = "", params = {} } = request ?? {};
    if (!Object.hasOwn(this.#handlers, method)) return { id, error: protocolError(-32601, `no method "${method}"`) };
    try {
      return { id, result: await this.#handlers[method as keyof Api](params as never, caller) ?? null };
    } catch (error) {
      if (!(error instanceof Failure) && !caller.signal.aborted) {
        this.#log(`${method} failed: ${error instanceof Error ? error.stack : error}`);
      }
      return { id, error: Failure.from(error).wire };
    }
  }
}

function protocolError(code: number, problem: string): WireError {
  return { ...failure("usage", "badCall", problem).wire, code };
}
