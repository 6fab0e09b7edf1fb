// QQ's side of a bot, as its documentation describes it.
import { LoopbackPlatform } from "./loopback_platform.ts";

const APP = { appId: "102000001", appSecret: "app-hush" };
const REPLIES = { user: 4, group: 5 };

const refuse = (err_code, message = "refused", status = 400) => ({ status, json: { err_code, message } });

async function signature(secret: string, text: string) {
  const seed = new TextEncoder().encode(secret.repeat(32).slice(0, 32));
  const der = Uint8Array.fromHex(`302e020100300506032b657004220420${seed.toHex()}`);
  const key = await crypto.subtle.importKey("pkcs8", der, "Ed25519", false, ["sign"]);
  return new Uint8Array(await crypto.subtle.sign("Ed25519", key, new TextEncoder().encode(text))).toHex();
}

export class Qq extends LoopbackPlatform {
  tokens = new Set();
  /** For each message or tap that can still be replied to: its chat, and the sequence numbers used. */
  openings = new Map();
  heartbeatMs = 41_250;
  allows = { proactive: true, buttons: true, links: true, intents: 1 << 25 | 1 << 26 };
  maxBytes = 20_000;
  #session = null;
  #events = [];

  get settings() {
    return { ...APP, domain: this.url };
  }

  answer({ method, path, headers, body }) {
    if (path === "/app/getAppAccessToken") {
      const known = body.appId === APP.appId && body.clientSecret === APP.appSecret;
      if (!known) return { json: { code: 100016, message: "invalid appid or secret" } };
      const access_token = this.issue("access");
      this.tokens.add(`QQBot ${access_token}`);
      return { json: { access_token, expires_in: "7200" } };
    }
    if (!this.tokens.has(headers.authorization)) {
      return { status: 401, json: { code: 11244, err_code: 40011027, message: `expired: ${headers.authorization}` } };
    }
    if (method === "GET" && path === "/gateway/bot") return { json: { url: this.socketUrl } };
    if (method === "PUT" && path.startsWith("/interactions/")) return { status: 204 };
    const [, kind, id] = /^\/v2\/(user|group)s\/(\w+)\/messages$/.exec(path) ?? [];
    return id ? this.#post(kind, `${kind}:${id}`, body) : refuse(11001, "no such path", 404);
  }

  #post(kind, chat, { msg_type, content, markdown, keyboard, msg_id, event_id, msg_seq = 1 }) {
    const text = msg_type === 2 ? markdown.content : content;
    if (msg_type === 2 && content) return refuse(22006);
    if (keyboard && !this.allows.buttons) return { status: 400, json: { code: 50056, err_code: 40034012 } };
    if (new Blob([text]).size > this.maxBytes) return refuse(40054007);
    if (!this.allows.links && /\w\.\w/.test(text.replaceAll("\u200b", ""))) return refuse(40054010);
    const replied = msg_id ?? event_id;
    if (replied) {
      const opening = this.openings.get(replied);
      if (opening?.chat !== chat) return refuse(40034005);
      if (opening.used.has(msg_seq)) return refuse(40054005);
      if (opening.used.size >= REPLIES[kind]) return refuse(40034128);
      opening.used.add(msg_seq);
    } else if (!this.allows.proactive) return refuse(40034105);
    const buttons = (keyboard?.content.rows ?? []).flatMap((row) => row.buttons)
      .map(({ render_data, action }) => ({ label: render_data.label, data: action.data }));
    this.delivered.push({ chat, way: replied ? "reply" : "api", text, buttons, markdown: msg_type === 2, msg_seq });
    return { json: { id: crypto.randomUUID() } };
  }

  accepted(socket) {
    socket.send(JSON.stringify({ op: 10, d: { heartbeat_interval: this.heartbeatMs } }));
  }

  heard({ op, d }, socket) {
    const send = (frame) => socket.send(JSON.stringify(frame));
    if (op === 1) return send({ op: 11 });
    if (!this.tokens.has(d.token)) return socket.close(4004);
    if (op === 2) {
      if (d.intents & ~this.allows.intents) return socket.close(4014);
      this.#session = this.issue("session");
      this.#events = [{ op: 0, s: 1, t: "READY", d: { session_id: this.#session } }];
      send(this.#events[0]);
    } else {
      if (d.session_id !== this.#session) return send({ op: 9, d: false });
      this.#events.push({ op: 0, s: this.#events.length + 1, t: "RESUMED", d: "" });
      this.#events.filter(({ s }) => s > d.seq).forEach(send);
    }
    this.logins++;
  }

  forgetSession() {
    this.#session = null;
  }

  #event(t, d, openingId, chat) {
    const id = `${t}:${d.id}`;
    this.openings.set(openingId ?? id, { chat, used: new Set() });
    return { op: 0, id, t, d };
  }

  message(content, { user = "staff1", group = undefined, createAt = Date.now() } = {}) {
    const d = {
      id: `ROBOT1.0_${crypto.randomUUID()}`,
      timestamp: new Date(createAt).toISOString(),
      ...typeof content === "string" ? { content: ` ${content}` } : content,
      ...group ? { group_openid: group, author: { member_openid: user } } : { author: { user_openid: user } },
    };
    return group
      ? this.#event("GROUP_AT_MESSAGE_CREATE", d, d.id, `group:${group}`)
      : this.#event("C2C_MESSAGE_CREATE", d, d.id, `user:${user}`);
  }

  /** What a dead connection misses is sent again when the session is resumed. */
  push(event) {
    this.#events.push({ ...event, s: this.#events.length + 1 });
    if (!this.socket.silent) this.socket.send(JSON.stringify(this.#events.at(-1)));
    return event;
  }

  say(content, from?) {
    return this.push(this.message(content, from));
  }

  tap(button, { user = "staff1", group = undefined } = {}) {
    const who = group ? { group_openid: group, group_member_openid: user } : { user_openid: user };
    const d = { id: crypto.randomUUID(), type: 11, data: { resolved: { button_data: button.data } }, ...who };
    return this.push(this.#event("INTERACTION_CREATE", d, null, group ? `group:${group}` : `user:${user}`));
  }

  picture(bytes: Uint8Array, content: string) {
    return { content, attachments: [{ content_type: "image/png", url: this.host(bytes) }] };
  }

  document(filename: string, bytes: Uint8Array, content: string) {
    return { content, attachments: [{ content_type: "file", filename, url: this.host(bytes) }] };
  }

  quoting(quoted: string, content: string) {
    return { content, message_type: 103, msg_elements: [{ msg_idx: "REFIDX_1", content: quoted }] };
  }

  /** A message in a group that gives the bot all of its messages. */
  sayToAll(content: string, mentions) {
    return this.push({ ...this.message({ content, mentions }, { group: "G1" }), t: "GROUP_MESSAGE_CREATE" });
  }

  /** Refuses every message, as too fast or with a code that nobody knows. Null accepts them again. */
  refuseSends(why: "tooFast" | "unknown" | null) {
    const code = why === "tooFast" ? 40023001 : 49999999;
    this.intercept = ({ path }) => why && path.endsWith("/messages") ? refuse(code) : undefined;
  }

  /** What the app would turn into a mention or a link. */
  activeParts({ text }) {
    return text.match(/\w+:\/\/\S+|<@\w+>|@everyone/g) ?? [];
  }

  recording(asr_refer_text: string, wav = new TextEncoder().encode(asr_refer_text)) {
    return { attachments: [{ content_type: "voice", url: "silk", voice_wav_url: this.host(wav), asr_refer_text }] };
  }

  lasting(seconds: number) {
    const wav = new Uint8Array(44 + seconds * 8000);
    new DataView(wav.buffer).setUint32(28, 8000, true);
    return this.recording("words", wav);
  }

  /** The headers and body of a webhook request. */
  async signed(event, { secret = APP.appSecret, at = Date.now() } = {}) {
    const [timestamp, body] = [String(Math.floor(at / 1000)), JSON.stringify(event)];
    const signed = await signature(secret, timestamp + body);
    return { headers: { "x-signature-timestamp": timestamp, "x-signature-ed25519": signed }, body };
  }

  endReplyWindows() {
    this.openings.clear();
  }
}
