// This folder is how every frontend reaches the sessions. The client in this file works over any transport, and does
// not depend on running on the daemon's machine. The other files have the transports, the code that starts and connects
// to the daemon, terminal views, and what a local frontend reads from its own process.
import { ChangeNotifier } from "../core/async.ts";
import type { EventType, SessionEvent } from "../core/session/events.ts";
import type { CallOptions, Params, Result, Transport } from "../protocol/method.ts";
import type { DaemonApi, MethodName } from "../protocol/mod.ts";
import type { OverviewUpdate } from "../protocol/results.ts";

export interface EventOptions {
  after?: number;
  types?: EventType[];
  tail?: number;
  /** Keeps yielding new events until the session ends. */
  follow?: boolean;
  signal?: AbortSignal;
}

export class Client {
  constructor(readonly transport: Transport) {}

  call<M extends MethodName>(
    method: M,
    params: Params<DaemonApi, M>,
    signal?: AbortSignal,
  ): Promise<Result<DaemonApi, M>> {
    return this.stream(method, params, { signal });
  }

  /** Makes a call that streams items back, or accepts input, while it is open. */
  stream<M extends MethodName>(
    method: M,
    params: Params<DaemonApi, M>,
    options: CallOptions<DaemonApi[M]["item"], DaemonApi[M]["input"]>,
  ): Promise<Result<DaemonApi, M>> {
    return this.transport.request(method, params, options as CallOptions) as Promise<Result<DaemonApi, M>>;
  }

  /** Yields a session's events in batches, in order, and each event exactly once. */
  async *events(
    session: string,
    { after = 0, types, tail, follow, signal }: EventOptions = {},
  ): AsyncGenerator<SessionEvent[]> {
    let batch = await this.call("events", { session, after, types, tail }, signal);
    const { sessionId, head } = batch;
    yield batch.events;
    while (follow ? !batch.ended || batch.after < batch.head : batch.after < head) {
      batch = await this.call("events", { session: sessionId, after: batch.after, types, wait: follow }, signal);
      yield follow ? batch.events : batch.events.filter(({ seq }) => seq <= head);
    }
  }

  /**
   * Yields all running sessions and pending requests, first as they are and then after each change. A slow reader gets
   * only the latest state.
   */
  async *changes({ pauseMs, signal }: { pauseMs: number; signal: AbortSignal }): AsyncGenerator<OverviewUpdate> {
    const [arrived, stopped] = [new ChangeNotifier(), new AbortController()];
    let latest: OverviewUpdate | null = null;
    const onItem = (change: OverviewUpdate): void => {
      latest = { ...change, started: [...latest?.started ?? [], ...change.started] };
      arrived.notify();
    };
    this.stream("changes", { pauseMs }, { signal: AbortSignal.any([signal, stopped.signal]), onItem })
      .catch((error) => stopped.abort(error));
    try {
      while (true) {
        await arrived.until(() => latest !== null, stopped.signal);
        const change: OverviewUpdate = latest!;
        latest = null;
        yield change;
      }
    } finally {
      stopped.abort();
    }
  }

  /**
   * Takes ownership of a run, and resolves when a run with this session id can be started. The session ends when the
   * signal aborts or this client dies.
   */
  hold(session: string, signal: AbortSignal, machine?: string): Promise<void> {
    return new Promise((resolve, reject) =>
      this.stream("hold", { session, machine }, { signal, onItem: () => resolve() }).catch(reject)
    );
  }

  close(): void {
    this.transport.close();
  }
}
