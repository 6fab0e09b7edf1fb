// lib/web is the server of the web app in `web/`. It runs in the daemon and listens on the loopback address. It serves
// the app's files, pairs browsers, carries the protocol over a WebSocket for each, and sends push notifications.
// This file routes the requests and keeps the connections.
import type { Client } from "../client/client.ts";
import { type Config, DEFAULTS } from "../config/schema.ts";
import { messageOf } from "../core/async.ts";
import { isWithinMsOf } from "../core/clock.ts";
import { readUpTo } from "../core/read_up_to.ts";
import { identifyPeer } from "../http/peer.ts";
import { Failure, failure } from "../i18n/failure.ts";
import { tryParseJson } from "../os/files.ts";
import { HttpListener } from "../os/network/http_listener.ts";
import { VERSION } from "../os/version.ts";
import { type Caller, requirePerson } from "../protocol/access.ts";
import { ignoreDisconnect, PROTOCOL_VERSION } from "../protocol/messages.ts";
import type { Handlers, Params, Result } from "../protocol/method.ts";
import type { DaemonApi } from "../protocol/mod.ts";
import { Responder } from "../protocol/responder.ts";
import {
  CLOSE_NOT_A_PERSON,
  CLOSE_UNPAIRED,
  type Credential,
  type DeviceApi,
  type WebDevice,
} from "../protocol/web.ts";
import type { Home } from "../store/home.ts";
import type { Log } from "../store/log.ts";
import { RecordStore } from "../store/records.ts";
import { forwardingHandlers } from "./device_calls.ts";
import { describeDevice, Devices, type StoredDevice, WRONG_CODE_WINDOW_MS } from "./devices.ts";
import { fileResponse } from "./files.ts";
import { isOwnRequest, ownOrigins, securityHeaders } from "./origins.ts";
import { Push } from "./push.ts";
import { signIn } from "./sign_in.ts";
import { ServerChannel } from "./socket_channel.ts";

/** Without `web.port`, the first free port from here on is taken, and kept: a browser's pairing belongs to its port. */
const FIRST_PORT = 7420;
const PORTS_TO_TRY = 100;
const MAX_PAIRING_BYTES = 1024;
const SIGN_IN_TIMEOUT_MS = 10_000;
/** How many sockets may be open without having signed in. Another one closes the oldest. */
const MAX_STRANGERS = 64;
/** A visible page pings every 15 s. One that has missed a ping may be on a phone that is asleep. */
const LOOKING_MS = 20_000;

interface Visitor {
  /** Null until the browser has signed in. */
  deviceId: string | null;
  lookedAt: number;
}

function errorResponse(error: Failure, status: number): Response {
  const headers: HeadersInit = status === 429 ? { "retry-after": `${WRONG_CODE_WINDOW_MS / 1000}` } : {};
  return Response.json({ error: error.wire }, { status, headers });
}

export class WebServer {
  readonly devices: Devices;
  #home: Home;
  #client: Client;
  #log: Log;
  #listener: HttpListener;
  #push: Push;
  #addresses: RecordStore<{ id: string; port: number }>;
  #config = DEFAULTS;
  #visitors = new Map<ServerChannel, Visitor>();
  #applied = Promise.resolve();

  constructor(home: Home, clientFor: (caller: Caller) => Client, log: Log) {
    const dir = `${home.dir}/web`;
    this.#home = home;
    this.#client = clientFor({ kind: "person" });
    this.#log = (message) => log(`Web: ${message}`);
    this.#addresses = new RecordStore(dir);
    this.devices = new Devices(`${dir}/devices`);
    this.#listener = new HttpListener((request, { port }) => this.#respond(request, port), this.#log);
    this.#push = new Push({
      dir,
      devices: this.devices,
      client: this.#client,
      log: this.#log,
      settings: () => this.#config.web,
      isLooking: (id) =>
        this.#visitors.values().some(({ deviceId, lookedAt }) => deviceId === id && isWithinMsOf(LOOKING_MS, lookedAt)),
    });
  }

  async apply(config: Config): Promise<void> {
    if (this.#listener.address || this.devices.all().length) await this.#listen(config);
  }

  async stop(): Promise<void> {
    this.#push.stop();
    for (const channel of this.#visitors.keys()) channel.close();
    await this.#listener.setAddress(null);
  }

  async link(config: Config, { local, ...given }: Params<DaemonApi, "webLink">): Promise<Result<DaemonApi, "webLink">> {
    await this.#listen(config);
    const { listenError } = this.#listener;
    if (listenError) throw failure("failed", "webCannotListen", this.#port, listenError);
    const { code, expiresAt } = this.devices.invite(given);
    const listensOn = `http://127.0.0.1:${this.#port}`;
    // A browser does not send a link's fragment, so the code is in no proxy's log.
    return { url: new URL(`/pair#${code}`, !local && config.web.origin || listensOn).href, expiresAt, listensOn };
  }

  revoke(selector: string): WebDevice {
    const device = this.devices.remove(selector);
    for (const [channel, { deviceId }] of this.#visitors) if (deviceId === device.id) channel.close(CLOSE_UNPAIRED);
    this.#push.refresh();
    this.#log(`revoked ${device.id}`);
    return device;
  }

  get #port(): number {
    return this.#listener.address?.port ?? 0;
  }

  #listen(config: Config): Promise<void> {
    const listening = this.#applied.then(async () => {
      const [before, after] = [this.#config.web, config.web];
      this.#config = config;
      // A socket that came through the former address must pass the checks again.
      if (before.origin !== after.origin || before.port !== after.port) {
        for (const channel of this.#visitors.keys()) channel.close();
      }
      const port = after.port || this.#addresses.read("address")?.port;
      await (port ? this.#listener.setAddress({ hostname: "127.0.0.1", port }) : this.#takeFreePort());
      this.#push.refresh();
    });
    this.#applied = Promise.allSettled([listening]).then(() => {});
    return listening;
  }

  async #takeFreePort(): Promise<void> {
    for (let port = FIRST_PORT; port < FIRST_PORT + PORTS_TO_TRY; port++) {
      await this.#listener.setAddress({ hostname: "127.0.0.1", port });
      if (!this.#listener.listenError) return this.#addresses.write({ id: "address", port });
    }
  }

  async #respond(request: Request, peerPort: number): Promise<Response> {
    const origins = ownOrigins(this.#port, this.#config.web.origin);
    if (!isOwnRequest(request, origins)) return errorResponse(failure("usage", "foreignWebRequest"), 403);
    const { pathname } = new URL(request.url);
    if (pathname === "/socket") return this.#upgrade(request, peerPort);
    const response = await this.#route(request, pathname, peerPort).catch((thrown) => {
      const error = Failure.from(thrown);
      if (error.is("unexpected")) this.#log(error.message);
      return errorResponse(error, error.is("unexpected") ? 500 : error.is("tooManyCodes") ? 429 : 403);
    });
    for (const [name, value] of Object.entries(securityHeaders(origins))) response.headers.set(name, value);
    return response;
  }

  async #route(request: Request, pathname: string, peerPort: number): Promise<Response> {
    if (request.method === "GET" || request.method === "HEAD") return await fileResponse(request, pathname);
    if (request.method !== "POST" || pathname !== "/pair") {
      return new Response(null, { status: 405, headers: { allow: "GET, HEAD" } });
    }
    const body = await readUpTo(request.body, MAX_PAIRING_BYTES);
    const given = body && tryParseJson<{ code?: unknown; previous?: Credential }>(new TextDecoder().decode(body));
    const [code, previous] = [typeof given?.code === "string" ? given.code : "", given?.previous ?? null];
    // The code is checked first, because it takes a search of all processes to identify the caller.
    this.devices.checkCode(code);
    await this.#requirePerson(peerPort);
    const credential = this.devices.pair(code, request.headers.get("user-agent") ?? "", previous);
    if (previous && previous !== credential && this.devices.verify(previous)) this.revoke(previous.id);
    this.#log(`paired ${credential.id}`);
    return Response.json(credential, { headers: { "cache-control": "no-store" } });
  }

  async #requirePerson(peerPort: number): Promise<void> {
    requirePerson(await identifyPeer(this.#home, peerPort, this.#port), "web");
  }

  #upgrade(request: Request, peerPort: number): Response {
    if (request.headers.get("upgrade")?.toLowerCase() !== "websocket" || !request.headers.has("sec-websocket-key")) {
      return new Response(null, { status: 426, headers: { upgrade: "websocket" } });
    }
    const strangers = [...this.#visitors].filter(([, { deviceId }]) => !deviceId);
    for (const [oldest] of strangers.slice(0, 1 - MAX_STRANGERS)) oldest.close();
    const { socket, response } = Deno.upgradeWebSocket(request);
    const [channel, visitor] = [new ServerChannel(socket), { deviceId: null, lookedAt: 0 }];
    this.#visitors.set(channel, visitor);
    this.#serve(channel, visitor, peerPort).catch(ignoreDisconnect).catch((error) => this.#log(messageOf(error)))
      .finally(() => {
        this.#visitors.delete(channel);
        channel.close();
      });
    return response;
  }

  async #serve(channel: ServerChannel, visitor: Visitor, peerPort: number): Promise<void> {
    const timeout = setTimeout(() => channel.close(), SIGN_IN_TIMEOUT_MS);
    const device = await signIn(channel, this.devices).finally(() => clearTimeout(timeout));
    // The device is read again, because it may have been revoked during the exchange.
    if (!device || !this.devices.get(device.id)) return channel.close(CLOSE_UNPAIRED);
    visitor.deviceId = device.id;
    try {
      await this.#requirePerson(peerPort);
    } catch (error) {
      channel.close(CLOSE_NOT_A_PERSON);
      throw error;
    }
    await channel.write({ method: "hello", params: { protocol: PROTOCOL_VERSION, version: VERSION } });
    try {
      this.devices.update(device.id, { lastSeenAt: new Date().toISOString() });
    } catch (error) {
      // Carry on, because a person needs to reach their sessions even on a full disk.
      this.#log(messageOf(error));
    }
    await new Responder(channel, {
      handlers: { ...forwardingHandlers(this.#home, this.#client, device), ...this.#ownHandlers(device, visitor) },
      identify: () => Promise.resolve({ kind: "person" }),
      log: this.#log,
    }).run();
  }

  #ownHandlers(device: StoredDevice, visitor: Visitor): Handlers<DeviceApi> {
    return {
      device: () => ({ ...describeDevice(this.devices.get(device.id) ?? device), language: this.#config.language }),
      ping: ({ visible }) => (visitor.lookedAt = visible ? Date.now() : 0, null),
      pushKey: async () => (await this.#push.keys()).publicKey,
      setPush: ({ target }) => (this.#push.setTarget(device.id, target), null),
      signOut: () => (this.revoke(device.id), null),
    };
  }
}
