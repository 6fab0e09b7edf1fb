// What the stand-ins for DingTalk, QQ, Telegram and Slack have in common: a JSON API and WebSockets on one loopback port.
import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { WebSocketServer } from "ws";

const PATIENCE_MS = 60_000;

export class LoopbackPlatform {
  url = "";
  /** Every HTTP request, as {method, path, query, headers, body}. */
  calls = [];
  /** What reached a chat, as {chat, way, text, buttons}. */
  delivered = [];
  /** Every frame from the bot. */
  frames = [];
  /** Every connection so far. One that is `silent` neither receives nor answers. */
  sockets = [];
  /** Every token, ticket and session handed out. */
  issued = [];
  files = new Map();
  logins = 0;
  /** While it is set, new connections are refused. */
  down = false;
  /** May answer a call first, with {status, json, headers}. */
  intercept = (_call) => undefined;
  #changes = new EventEmitter().setMaxListeners(0);
  #server = createServer((request, response) => this.#serve(request, response));
  #taken = new Set();

  static async start() {
    const platform = new this();
    await platform.#listen();
    return platform;
  }

  async #listen() {
    new WebSocketServer({ server: this.#server, autoPong: false, verifyClient: () => !this.down }).on(
      "connection",
      (socket, request) => {
        this.sockets.push(socket);
        socket.on("ping", () => socket.silent || socket.pong());
        socket.on("error", () => socket.terminate());
        socket.on("close", () => this.changed());
        socket.on("message", (data) => {
          if (socket.silent) return;
          this.frames.push(JSON.parse(data));
          this.heard?.(this.frames.at(-1), socket);
          this.changed();
        });
        this.accepted(socket, new URL(request.url, this.url).searchParams);
        this.changed();
      },
    );
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${this.#server.address().port}`;
  }

  async #serve(request, response) {
    const { pathname: path, searchParams: query } = new URL(request.url, this.url);
    const raw = await text(request).catch(() => null);
    // The bot gave up on the call, or was killed, before it had sent all of it.
    if (raw === null) return;
    const isForm = request.headers["content-type"]?.includes("x-www-form-urlencoded");
    const body = isForm ? Object.fromEntries(new URLSearchParams(raw)) : JSON.parse(raw || "null");
    const call = { method: request.method, path, query, headers: request.headers, body };
    this.calls.push(call);
    const { status = 200, json, headers, bytes } = await this.intercept(call) ??
      (this.files.has(path) ? { bytes: this.files.get(path) } : await this.answer(call));
    response.writeHead(status, headers).end(bytes ?? JSON.stringify(json));
    this.changed();
  }

  /** Short and without a digit, so that no pattern-based masking hides a leak. */
  issue(kind: string) {
    this.issued.push(`${kind[0]}${crypto.randomUUID().slice(-10).replace(/\d/g, (digit) => "ghijklmnop"[digit])}`);
    return this.issued.at(-1);
  }

  host(bytes: Uint8Array) {
    const path = `/files/${this.files.size}`;
    this.files.set(path, bytes);
    return this.url + path;
  }

  /** The id that `allowedUsers` lists for a test's user. */
  userId(user: string) {
    return user;
  }

  get socket() {
    return this.sockets.at(-1);
  }

  get socketUrl() {
    return `${this.url.replace("http", "ws")}/socket`;
  }

  /** Waits for the bot's `count`th login. */
  online(count = 1) {
    return this.until(() => this.logins >= count);
  }

  changed() {
    this.#changes.emit("change");
  }

  async until(condition) {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    while (!condition()) {
      await once(this.#changes, "change", { signal }).catch(() => {
        throw new Error(`never came true: ${condition}\n${JSON.stringify(this.delivered, null, 1)}`);
      });
    }
    return condition();
  }

  /** The next delivery that matches, and has not been returned before. */
  async next(wanted) {
    const matches = wanted instanceof RegExp ? (message) => wanted.test(message.text) : wanted;
    const message = await this.until(() => this.delivered.find((one) => !this.#taken.has(one) && matches(one)));
    this.#taken.add(message);
    return message;
  }

  async [Symbol.asyncDispose]() {
    for (const socket of this.sockets) socket.terminate();
    this.#server.closeAllConnections();
    await new Promise((resolve) => this.#server.close(resolve));
  }
}

/** Runs a platform's module against a stand-in, in this process, with a conversation that only records calls. */
export function runBot(module, standIn, settings = {}, { language = "en" } = {}) {
  const notes = { log: [], messages: [], taps: [] };
  const note = (list, value) => {
    list.push(value);
    standIn.changed();
  };
  const unset = { mode: "longconn", secret: "", token: "", outgoingUrl: "", allowedUsers: [], subscribers: [] };
  const bot = module.start({
    settings: { ...unset, ...standIn.settings, ...settings },
    language,
    log: (line) => {
      notes.log.push(line);
      // The state changes just after the log line that reports it.
      queueMicrotask(() => standIn.changed());
    },
    onMessage: (message) => note(notes.messages, message),
    listensTo: () => false,
    onTap: (tap) => {
      note(notes.taps, tap);
      return Promise.resolve({ toast: "Noted.", ok: true, card: null });
    },
  });
  return Object.assign(bot, notes, {
    reaches: (state) => standIn.until(() => bot.health().state === state),
    message: (index) => standIn.until(() => notes.messages[index]),
    post: ({ headers, body }) => bot.webhook(new Headers(headers), new TextEncoder().encode(body)),
    [Symbol.asyncDispose]: () => bot.stop(),
  });
}

export function approvalCard(code: string, request = "cm_0123456789ab:per_1") {
  const buttons = [["Allow", "allow"], ["Deny", "deny"]];
  return {
    title: "Approve?",
    tone: "warning",
    blocks: [{ kind: "code", text: code }],
    buttons: buttons.map(([label, choice]) => ({ label, choice, request, command: `/${choice} ${request}` })),
  };
}
