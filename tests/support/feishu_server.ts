// Feishu's side, on loopback. It follows the SDK and the public documentation, and was not compared with the live service.
import { Buffer } from "node:buffer";
import { ChangeNotifier } from "../../lib/core/async.ts";
import { readFrame, writeFrame } from "./feishu_frames.ts";

export const APP = { appId: "cli_a1b2c3d4e5f60718", appSecret: "the-app-secret" };
export const VERIFICATION_TOKEN = "the-verification-token";
const BOT = "ou_bot";
const MAX_REQUEST_BYTES = 30 * 1024;
/** Far longer than anything takes. It turns a hang into a failure that says what was awaited. */
const HANG_MS = 20_000;

/** What a person reads in a message: every text in it, in order. */
function textOf(content) {
  if (typeof content !== "object") return [];
  const own = content.tag === "plain_text" ? [content.content] : content.tag === "text" ? [content.text] : [];
  return [...own, ...Object.values(content).flatMap(textOf)];
}

export class SentMessage {
  read = false;
  constructor(
    readonly id: string,
    readonly chat: string,
    readonly type: string,
    public content,
    readonly thread = null,
  ) {}

  get text() {
    return textOf(this.content).join("\n");
  }

  /** Each button's value, by its choice. */
  get buttons() {
    const values = this.content.body?.elements.flatMap(({ behaviors = [] }) => behaviors.map(({ value }) => value));
    return Object.fromEntries((values ?? []).map((value) => [value.choice, value]));
  }
}

export class FeishuServer {
  readonly sent: SentMessage[] = [];
  /** Every HTTP call. */
  readonly calls = [];
  readonly files = new Map<string, Uint8Array>();
  readonly url: string;
  token = "t-first";
  transcript = "";
  pingSeconds = 60;
  pings = 0;
  connections = 0;
  /** The connection stays open but silent, like a dead one. */
  mute = false;
  /** The code with which the long connection's handshake is refused. */
  handshakeRefusal: number | null = null;
  /** The code for a token that is not the current one. */
  badTokenCode = 99991663;
  /** The messages that people have sent, by id. */
  readonly received = new Map();
  /** Sees each call first. It can answer with an error code, or a promise to delay the answer to a send. */
  intercept: (call) => number | Promise<void> | undefined = () => undefined;
  #changes = new ChangeNotifier();
  #acks = new Map();
  #uuids = new Map();
  #socket: WebSocket | null = null;
  #count = 0;
  #stop = new AbortController();
  #server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, signal: this.#stop.signal, onListen() {} },
    (request) => this.#serve(request).finally(() => this.#changes.notify()),
  );

  constructor() {
    this.url = `http://127.0.0.1:${this.#server.addr.port}`;
  }

  async until(condition, what = String(condition)) {
    if (await this.#changes.within(HANG_MS, () => Boolean(condition()))) return condition();
    throw new Error(
      `Waited in vain for ${what}. Sent:\n${this.sent.slice(-5).map(({ text }) => text.slice(0, 400)).join("\n--\n")}`,
    );
  }

  /** The oldest message that matches, and that has not been returned before. The first `skipped` do not count. */
  async next(pattern = /^/, chat = undefined, skipped = 0): Promise<SentMessage> {
    const isIt = (one, index) =>
      index >= skipped && !one.read && pattern.test(one.text) && one.chat === (chat ?? one.chat);
    return Object.assign(await this.until(() => this.sent.find(isIt), pattern), { read: true });
  }

  envelope(event_type: string, event) {
    const header = {
      event_id: `e${++this.#count}`,
      event_type,
      create_time: `${Date.now()}`,
      token: VERIFICATION_TOKEN,
    };
    return { schema: "2.0", header, event };
  }

  /**
   * A string is a text message. In a group, @_user_1 is the bot unless `mentions` says otherwise. A chat whose
   * id starts with oc_group_topics is a topic group, where a message outside a `thread` opens a topic.
   */
  message(
    content,
    {
      type = "text",
      user = "ou_owner",
      chat = "oc_direct",
      ageMs = 0,
      mentions = undefined,
      thread = undefined,
      parent = thread,
    } = {},
  ) {
    const group = chat.startsWith("oc_group");
    const id = `om_in${++this.#count}`;
    const envelope = this.envelope("im.message.receive_v1", {
      sender: { sender_type: "user", sender_id: { open_id: user } },
      message: {
        message_id: id,
        root_id: thread ?? parent,
        parent_id: parent,
        thread_id: thread || chat.startsWith("oc_group_topics") ? `omt_${thread ?? id}` : undefined,
        chat_id: chat,
        chat_type: group ? "group" : "p2p",
        create_time: `${Date.now() - ageMs}`,
        message_type: type,
        content: JSON.stringify(typeof content === "string" ? { text: content } : content),
        mentions: (mentions ?? (group ? [BOT] : undefined))?.map((open_id, index) => (
          { key: `@_user_${index + 1}`, name: open_id.slice(3), id: { open_id } }
        )),
      },
    });
    this.received.set(id, envelope.event.message);
    return envelope;
  }

  click({ id, chat }: SentMessage, value, user = "ou_owner") {
    const context = { open_message_id: id, open_chat_id: chat };
    return this.envelope("card.action.trigger", { operator: { open_id: user }, action: { value }, context });
  }

  /** Delivers an event over the long connection, in two parts, and returns what its acknowledgement carries. */
  async deliver(envelope) {
    const socket = await this.until(() => this.#socket, "a connection");
    const [id, bytes] = [`f${++this.#count}`, Buffer.from(JSON.stringify(envelope))];
    for (const [seq, part] of [bytes.subarray(0, 100), bytes.subarray(100)].entries()) {
      socket.send(writeFrame(1, { type: "event", message_id: id, sum: 2, seq, trace_id: id }, part));
    }
    const { code, data } = await this.until(() => this.#acks.get(id), "an acknowledgement");
    if (code !== 200) throw new Error(`The event was acknowledged with ${code}`);
    const answer = data && JSON.parse(String(Buffer.from(data, "base64")));
    if (answer?.card) this.#find(envelope.event.context.open_message_id).content = answer.card.data;
    return answer;
  }

  hangUp() {
    this.#socket?.close();
    this.#socket = null;
  }

  async stop() {
    this.hangUp();
    this.#stop.abort();
    await this.#server.finished;
  }

  #find(id: string) {
    return this.sent.find((message) => message.id === id);
  }

  #accept(request: Request) {
    if (this.handshakeRefusal) {
      const code = String(this.handshakeRefusal);
      const headers = { "Handshake-Status": "514", "Handshake-Msg": "refused", "Handshake-Autherrcode": code };
      return new Response(null, { status: 514, headers });
    }
    const { socket, response } = Deno.upgradeWebSocket(request, { idleTimeout: 0 });
    socket.binaryType = "arraybuffer";
    const on = (type, listener) => socket.addEventListener(type, (event) => (listener(event), this.#changes.notify()));
    on("open", () => [this.#socket] = [socket, this.connections++]);
    on("close", () => this.#socket === socket && (this.#socket = null));
    on("message", ({ data }) => {
      const { headers, payload } = readFrame(data);
      if (headers.type !== "ping") return this.#acks.set(headers.message_id, JSON.parse(payload));
      this.pings++;
      if (!this.mute && socket.readyState === 1) {
        socket.send(writeFrame(0, { type: "pong" }, JSON.stringify(this.#timing)));
      }
    });
    return response;
  }

  get #timing() {
    return { PingInterval: this.pingSeconds, ReconnectCount: -1, ReconnectInterval: 120, ReconnectNonce: 30 };
  }

  async #serve(request: Request) {
    const path = new URL(request.url).pathname.replace("/open-apis", "");
    if (path === "/socket") return this.#accept(request);
    const raw = await request.text();
    const call = { path, method: request.method, body: JSON.parse(raw || "{}") };
    const { body } = call;
    this.calls.push(call);
    const answer = (fields = {}) => Response.json({ code: 0, msg: "ok", ...fields });
    const refuse = (code, status = 400) => Response.json({ code, msg: `refused with ${code}` }, { status });
    const verdict = this.intercept(call);
    if (typeof verdict === "number") return refuse(verdict);

    if (path === "/callback/ws/endpoint") {
      if (body.AppID !== APP.appId || body.AppSecret !== APP.appSecret) return refuse(514, 200);
      const address = `${this.url.replace("http", "ws")}/socket?ticket=the-ticket&device_id=1&service_id=1`;
      return answer({ data: { URL: address, ClientConfig: this.#timing } });
    }
    if (path === "/auth/v3/tenant_access_token/internal") {
      return body.app_secret === APP.appSecret
        ? answer({ tenant_access_token: this.token, expire: 7200 })
        : refuse(10015, 200);
    }
    if (request.headers.get("authorization") !== `Bearer ${this.token}`) return refuse(this.badTokenCode);
    if (path === "/bot/v3/info") return answer({ bot: { open_id: BOT } });
    if (path.endsWith("/file_recognize")) return answer({ data: { recognition_text: this.transcript } });
    if (path.startsWith("/im/v1/chats/")) {
      return answer({
        data: { chat_mode: /oc_group_topics/.test(path) ? "topic" : /oc_group/.test(path) ? "group" : "p2p" },
      });
    }
    const [, id, key, isReply] = /^\/im\/v1\/messages(?:\/(\w+))?(?:\/resources\/(\w+)|(\/reply))?$/.exec(path);
    if (call.method === "GET" && !key) {
      const { message_type: msg_type, content } = this.received.get(id) ?? {};
      return content ? answer({ data: { items: [{ msg_type, body: { content } }] } }) : refuse(230011);
    }
    if (key) return this.files.has(key) ? new Response(this.files.get(key)) : refuse(234003);
    if (Buffer.byteLength(raw) > MAX_REQUEST_BYTES) return refuse(230025);
    const chat = isReply ? this.received.get(id)?.chat_id ?? this.#find(id)?.chat : body.receive_id;
    if (isReply && !chat) return refuse(230011);
    if (id && !isReply) {
      this.#find(id).content = JSON.parse(body.content);
      return answer();
    }
    if (!this.#uuids.has(body.uuid)) {
      this.#uuids.set(body.uuid, `om_out${++this.#count}`);
      this.sent.push(
        new SentMessage(
          this.#uuids.get(body.uuid),
          chat,
          body.msg_type,
          JSON.parse(body.content),
          body.reply_in_thread ? id : null,
        ),
      );
      this.#changes.notify();
    }
    await verdict;
    return answer({ data: { message_id: this.#uuids.get(body.uuid) } });
  }
}
