// lib/http is the HTTP API, which runs in the daemon and listens on the loopback address. It offers the protocol's
// methods as JSON calls (operations.ts), and streams as server-sent events (event_stream.ts).
// This file authenticates and routes the requests.
import { unescape } from "node:querystring";
import { Client } from "../client/client.ts";
import type { Config } from "../config/schema.ts";
import { messageOf } from "../core/async.ts";
import { randomHex } from "../core/ids.ts";
import { readUpTo } from "../core/read_up_to.ts";
import { Failure, failure, type FailureKind } from "../i18n/failure.ts";
import { ifPresent, replaceFile } from "../os/files.ts";
import { HttpListener, type RequestHandler } from "../os/network/http_listener.ts";
import type { Caller } from "../protocol/access.ts";
import { isSameSecret } from "../secrets/compare.ts";
import { Home } from "../store/home.ts";
import { eventStream, itemStream } from "./event_stream.ts";
import { describeOperations, OPERATIONS, paramsFromBody } from "./operations.ts";
import { identifyPeer } from "./peer.ts";

/** Large enough for the longest message, however JSON escapes it. */
const MAX_BODY_BYTES = 8 * 1024 * 1024;

const STATUS_BY_FAILURE_KIND: Partial<Record<FailureKind, number>> = {
  usage: 400,
  not_found: 404,
  timeout: 504,
  usage_limit: 429,
  agent_unavailable: 503,
};

/**
 * Returns the API token, and creates one if there is none. It is read for every request, so deleting its file revokes
 * it immediately.
 */
function readOrCreateToken(home: Home): string {
  const stored = ifPresent(() => Deno.readTextFileSync(home.httpToken).trim());
  if (stored) return stored;
  const token = randomHex(64);
  replaceFile(home.httpToken, `${token}\n`);
  return token;
}

/**
 * Whether the request's Host or Origin is not this server. A web page can reach the loopback address, even under its
 * own host name if it controls a DNS record.
 */
function hasForeignHostOrOrigin({ headers }: Request, port: number): boolean {
  const hosts = ["127.0.0.1", "localhost"].map((name) => new URL(`http://${name}:${port}`).host);
  const origin = headers.get("origin");
  return !hosts.includes(headers.get("host")?.toLowerCase() ?? "") ||
    (origin !== null && !hosts.some((host) => origin === `http://${host}`));
}

function hasToken({ headers }: Request, home: Home): boolean {
  const [, given = ""] = /^Bearer +(.*)$/i.exec(headers.get("authorization") ?? "") ?? [];
  return isSameSecret(given, readOrCreateToken(home));
}

function errorResponse(
  error: Failure,
  status = STATUS_BY_FAILURE_KIND[error.wire.data.kind] ?? 409,
  headers = {},
): Response {
  const code = error.is("unexpected") ? 500 : error.is("fromInsideSession") || error.is("unknownCaller") ? 403 : status;
  return Response.json({ jsonrpc: "2.0", id: null, error }, { status: code, headers });
}

function parseBody(bytes: Uint8Array): unknown {
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes).trim() || "{}");
  } catch (error) {
    const problem = error instanceof SyntaxError ? `not JSON: ${messageOf(error)}` : "not UTF-8";
    throw failure("usage", "badCall", `the body is ${problem}`);
  }
}

/** Serves the daemon's calls as JSON, and events as SSE, on the loopback address. */
export class HttpServer {
  readonly port: HttpListener;
  #home: Home;
  #clientFor: (caller: Caller) => Client;

  constructor(home: Home, clientFor: (caller: Caller) => Client, log: (message: string) => void) {
    this.#home = home;
    this.#clientFor = clientFor;
    this.port = new HttpListener(
      (request, peer) => this.#handleRequest(request, peer).catch((error) => errorResponse(Failure.from(error))),
      (message) => log(`HTTP: ${message}`),
    );
  }

  async apply({ httpPort: port }: Config): Promise<void> {
    if (port) readOrCreateToken(this.#home);
    await this.port.setAddress(port ? { hostname: "127.0.0.1", port } : null);
  }

  stop(): Promise<void> {
    return this.port.setAddress(null);
  }

  async #handleRequest(request: Request, { port: from, signal }: Parameters<RequestHandler>[1]): Promise<Response> {
    const port = this.port.address?.port ?? 0;
    const home = this.#home;
    if (hasForeignHostOrOrigin(request, port)) return errorResponse(failure("usage", "foreignRequest"), 403);
    if (!hasToken(request, home)) {
      return errorResponse(failure("usage", "noToken"), 401, { "www-authenticate": "Bearer" });
    }
    const client = this.#clientFor(await identifyPeer(home, from, port));

    const { pathname } = new URL(request.url);
    const [, name, session] = /^\/v1\/?(?:(\w+)|sessions\/([^/]+)\/events)?$/.exec(pathname) ?? [, pathname];
    if (request.method === "GET" && session) {
      return await eventStream(client, unescape(session), { request, stopping: signal });
    }
    if (request.method === "GET" && !name) return Response.json(describeOperations());
    if (request.method !== "POST" && OPERATIONS.has(name ?? "")) {
      return errorResponse(failure("usage", "badCall", `${name} takes POST`), 405, { allow: "POST" });
    }

    const tooLong = Number(request.headers.get("content-length")) > MAX_BODY_BYTES;
    const bytes = tooLong ? null : await readUpTo(request.body, MAX_BODY_BYTES);
    if (!bytes) return errorResponse(failure("usage", "bodyTooLarge", MAX_BODY_BYTES / 1024 / 1024), 413);
    const method = name ?? pathname;
    const params = await paramsFromBody(home, method, parseBody(bytes));
    if (OPERATIONS.get(method)!.items) return await itemStream(client, method, params, signal);
    return Response.json(await client.transport.request(method, params, { signal }) ?? null);
  }
}
