import type { LocalClient } from "../client/local.ts";
import type { Config } from "../config/schema.ts";
import { messageOf, settlesWithin } from "../core/async.ts";
import { readUpTo } from "../core/bounded.ts";
import { Failure, failure, type FailureKind } from "../i18n/failure.ts";
import { tcpPeer } from "../os/tcp_peer.ts";
import { eventStream } from "./event_stream.ts";
import { hasToken, isForeign, tokenOf } from "./guard.ts";
import { operate, OPERATIONS } from "./operations.ts";

/** Room for the longest message, however JSON escapes it. */
const MAX_BODY_BYTES = 8 * 1024 * 1024;
/** The port may still be the last daemon's. */
const RETRY_MS = 1000;
const DRAIN_MS = 500;

const STATUSES: Partial<Record<FailureKind, number>> = {
  usage: 400,
  not_found: 404,
  timeout: 504,
  usage_limit: 429,
  agent_unavailable: 503,
};

function refusal(error: Failure, status = STATUSES[error.wire.data.kind] ?? 409, headers = {}): Response {
  const code = error.is("unexpected") ? 500 : error.is("fromInsideSession") ? 403 : status;
  return Response.json({ jsonrpc: "2.0", id: null, error }, { status: code, headers });
}

/** The daemon's calls as JSON, and events as SSE, on the loopback address. */
export class HttpServer {
  port = 0;
  /** Why it is not listening. */
  problem: string | null = null;
  #client: LocalClient;
  #log: (message: string) => void;
  #running: { server: Deno.HttpServer; stopping: AbortController } | null = null;
  #retry?: ReturnType<typeof setTimeout>;

  constructor(client: LocalClient, log: (message: string) => void) {
    this.#client = client;
    this.#log = log;
  }

  async apply({ httpPort }: Config): Promise<void> {
    if (httpPort === this.port) return;
    await this.stop();
    this.port = httpPort;
    if (httpPort) this.#listen();
  }

  async stop(): Promise<void> {
    clearTimeout(this.#retry);
    const running = this.#running;
    this.#running = this.problem = null;
    if (!running) return;
    running.stopping.abort();
    if (!await settlesWithin(running.server.shutdown(), DRAIN_MS)) this.#log("HTTP: a client was not waited for");
  }

  #listen(): void {
    const stopping = new AbortController();
    try {
      tokenOf(this.#client.home);
      const server = Deno.serve(
        { hostname: "127.0.0.1", port: this.port, onListen: () => this.#log(`HTTP listens on 127.0.0.1:${this.port}`) },
        (request, { remoteAddr, completed }) => {
          const gone = new AbortController();
          completed.catch(() => gone.abort());
          const client = this.#client.onBehalfOf(() => tcpPeer(remoteAddr.port, this.port));
          return this.#answer(request, client, AbortSignal.any([stopping.signal, gone.signal]))
            .catch((error) => refusal(Failure.from(error)));
        },
      );
      this.#running = { server, stopping };
      this.problem = null;
    } catch (error) {
      if (messageOf(error) !== this.problem) this.#log(`HTTP cannot listen on ${this.port}: ${messageOf(error)}`);
      this.problem = messageOf(error);
      this.#retry = setTimeout(() => this.#listen(), RETRY_MS);
    }
  }

  async #answer(request: Request, client: LocalClient, signal: AbortSignal): Promise<Response> {
    const { home } = client;
    if (isForeign(request, this.port)) return refusal(failure("usage", "foreignRequest"), 403);
    if (!hasToken(request, home)) return refusal(failure("usage", "noToken"), 401, { "www-authenticate": "Bearer" });

    const { pathname } = new URL(request.url);
    const [, name, session] = /^\/v1\/?(?:(\w+)|sessions\/([^/]+)\/events)?$/.exec(pathname) ?? [, pathname];
    if (request.method === "GET" && session) {
      return await eventStream(client, decodeURIComponent(session), { request, stopping: signal });
    }
    if (request.method === "GET" && !name) return Response.json(OPERATIONS);
    if (request.method !== "POST" && Object.hasOwn(OPERATIONS, name ?? "")) {
      return refusal(failure("usage", "badCall", `${name} takes POST`), 405, { allow: "POST" });
    }

    const tooLong = Number(request.headers.get("content-length")) > MAX_BODY_BYTES;
    const bytes = tooLong ? null : await readUpTo(request.body, MAX_BODY_BYTES);
    if (!bytes) return refusal(failure("usage", "bodyTooLarge", MAX_BODY_BYTES / 1024 / 1024), 413);
    let body: unknown;
    try {
      body = JSON.parse(new TextDecoder().decode(bytes).trim() || "{}");
    } catch (error) {
      throw failure("usage", "badCall", `the body is not JSON: ${messageOf(error)}`);
    }
    return Response.json(await operate(client, name ?? pathname, body, signal) ?? null);
  }
}
