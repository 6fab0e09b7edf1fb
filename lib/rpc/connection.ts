import { Failure } from "../i18n/failure.ts";
import { Disconnected, type Hello, type Message, unlessDisconnected, Wire } from "./wire.ts";

/** An API is an interface whose methods take one object. */
export type Params<Api, M extends keyof Api> = Api[M] extends (params: infer P) => unknown ? P : never;
export type Result<Api, M extends keyof Api> = Api[M] extends (params: never) => infer R ? R : never;

/** The calling end of a socket. It carries one call at a time; closing it cancels that call. */
export class Connection<Api> {
  onNotification?: (params: unknown) => void;
  #wire: Wire;
  #lastId = 0;

  private constructor(wire: Wire, readonly hello: Hello) {
    this.#wire = wire;
  }

  static async dial<Api>(path: string, signal?: AbortSignal): Promise<Connection<Api>> {
    const conn = await Deno.connect({ transport: "unix", path }).catch((cause) => {
      const absent = cause instanceof Deno.errors.NotFound || cause instanceof Deno.errors.ConnectionRefused ||
        cause instanceof Deno.errors.ConnectionReset;
      throw absent ? new Disconnected(`nothing listens on ${path}`, { cause }) : cause;
    });
    const wire = new Wire(conn);
    const hello: Message = JSON.parse(await closingOnAbort(wire, () => wire.readLine(), signal));
    return new Connection(wire, hello.params as Hello);
  }

  async call<M extends keyof Api & string>(
    method: M,
    params: Params<Api, M>,
    signal?: AbortSignal,
  ): Promise<Result<Api, M>> {
    const { result, error } = await closingOnAbort(this.#wire, async () => {
      await this.#wire.write({ id: ++this.#lastId, method, params });
      while (true) {
        const message: Message = JSON.parse(await this.#wire.readLine());
        if (message.method === undefined) return message;
        this.onNotification?.(message.params);
      }
    }, signal);
    if (error) throw new Failure(error);
    return result as Result<Api, M>;
  }

  /** Sends a notification to the call in progress. */
  notify(method: string, params: unknown): Promise<void> {
    return this.#wire.write({ method, params });
  }

  get open(): boolean {
    return this.#wire.open;
  }

  async closedByPeer(): Promise<void> {
    await this.#wire.readLine().catch(unlessDisconnected);
    this.close();
  }

  close(): void {
    this.#wire.close();
  }

  [Symbol.dispose](): void {
    this.close();
  }
}

async function closingOnAbort<T>(wire: Wire, exchange: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  const close = (): void => wire.close();
  signal?.addEventListener("abort", close);
  try {
    signal?.throwIfAborted();
    return await exchange();
  } catch (error) {
    wire.close();
    throw signal?.aborted ? signal.reason : error;
  } finally {
    signal?.removeEventListener("abort", close);
  }
}
