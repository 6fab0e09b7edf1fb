// Slack's side of an app in Socket Mode, as its documentation describes it.
import { LoopbackPlatform } from "./loopback_platform.ts";

const TOKENS = { botToken: "xoxb-hush", appToken: "xapp-1-A0TEST-hush" };
const BOT = "UBOT";
const MAX_BLOCKS_CHARS = 13_000;

const ok = (fields = {}) => ({ json: { ok: true, ...fields } });
export const refuse = (error: string, fields = {}) => ({ json: { ok: false, error, ...fields } });
const escaped = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/** Every object in the blocks, in order. */
const nodesOf = (node) => typeof node === "object" && node ? [node, ...Object.values(node).flatMap(nodesOf)] : [];

export class Slack extends LoopbackPlatform {
  override issued = Object.values(TOKENS);
  tickets = new Set();
  /** The messages that only one person sees. */
  ephemeral = [];
  allows = { files: true };
  otherConnections = 0;
  #count = 0;
  #attached = new Map();
  #deletedThreads = new Set();

  get settings() {
    return { ...TOKENS, domain: this.url };
  }

  override userId(user: string) {
    return `U${user.toUpperCase()}`;
  }

  answer({ path, headers, body }) {
    const token = headers.authorization?.replace("Bearer ", "");
    if (this.#attached.has(path)) {
      const loginPage = { headers: { "content-type": "text/html" }, bytes: "<html>Sign in" };
      return token === TOKENS.botToken && this.allows.files ? { bytes: this.#attached.get(path) } : loginPage;
    }
    const method = path.replace("/api/", "");
    if (!Object.values(TOKENS).includes(token)) return refuse("invalid_auth");
    if ((token === TOKENS.appToken) !== (method === "apps.connections.open")) return refuse("not_allowed_token_type");
    if (method === "auth.test") return ok({ user_id: BOT, bot_id: "BBOT", team_id: "T1" });
    if (method === "apps.connections.open") {
      const ticket = this.issue("ticket");
      this.tickets.add(ticket);
      return ok({ url: `${this.socketUrl}?ticket=${ticket}` });
    }
    // A form has its blocks as a JSON string.
    const sent = { ...body, blocks: typeof body.blocks === "string" ? JSON.parse(body.blocks) : body.blocks ?? [] };
    const refusal = this.#check(sent);
    if (refusal) return refusal;
    const { channel, ts = this.#timestamp(), thread_ts: thread = null } = sent;
    if (method === "chat.postEphemeral") this.ephemeral.push(this.#show({ user: sent.user }, sent));
    else if (method === "chat.postMessage") this.delivered.push(this.#show({ ts, chat: channel, thread }, sent));
    else if (method === "chat.update") {
      const message = this.delivered.find((one) => one.ts === ts && one.chat === channel);
      if (!message) return refuse("message_not_found");
      this.#show(message, sent);
    } else return refuse("unknown_method");
    return ok({ channel, ts });
  }

  #check({ channel, blocks, text, thread_ts }) {
    if (!/^[CD]/.test(channel)) return refuse("channel_not_found");
    if (this.#deletedThreads.has(thread_ts)) return refuse("thread_not_found");
    if (!text && !blocks.length) return refuse("no_text");
    if (JSON.stringify(blocks).length > MAX_BLOCKS_CHARS) return refuse("msg_blocks_too_long");
    const limits = { section: 3000, header: 150 };
    const isBad = ({ type, text }) => type in limits && (!text.text || text.text.length > limits[type]);
    return blocks.length > 50 || blocks.some(isBad) ? refuse("invalid_blocks") : null;
  }

  #show(message, sent) {
    const shown = nodesOf(sent.blocks.filter(({ type }) => type !== "actions")).filter(({ text }) =>
      typeof text === "string"
    );
    const buttons = nodesOf(sent.blocks).filter(({ type }) => type === "button")
      .map(({ text, value }) => ({ label: text.text, value, message }));
    return Object.assign(message, { text: shown.map(({ text }) => text).join("\n") || sent.text, buttons, sent });
  }

  #timestamp() {
    return `${Math.floor(Date.now() / 1000)}.${String(++this.#count).padStart(6, "0")}`;
  }

  deleteThread(thread: string) {
    this.#deletedThreads.add(thread);
  }

  accepted(socket, query) {
    if (!this.tickets.delete(query.get("ticket"))) return socket.close(1008);
    this.logins++;
    const hello = { type: "hello", num_connections: 1 + this.otherConnections, connection_info: { app_id: "A0TEST" } };
    socket.send(JSON.stringify(hello));
  }

  /** Sends a payload, and waits for its acknowledgement. */
  async envelope(type: string, payload) {
    const envelope_id = crypto.randomUUID();
    this.socket.send(JSON.stringify({ envelope_id, type, payload, accepts_response_payload: false }));
    await this.until(() => this.frames.some((frame) => frame.envelope_id === envelope_id));
  }

  /** Slack never delivers a leading slash, so a person types ! instead. In a channel, a text mentions the bot. */
  message(content, { user = "staff1", group = undefined, thread = undefined, unaddressed = false } = {}) {
    const mention = group && !unaddressed ? `<@${BOT}> ` : "";
    return {
      type: "message",
      ts: this.#timestamp(),
      thread_ts: thread,
      user: this.userId(user),
      ...group
        ? { channel: `C${group}`, channel_type: "channel" }
        : { channel: `D${user.toUpperCase()}`, channel_type: "im" },
      ...typeof content === "string" ? { text: mention + escaped(content.replace(/^\//, "!")) } : content,
    };
  }

  /** A mention in a channel comes as two events. */
  async push(event) {
    await this.envelope("events_api", { type: "event_callback", event });
    if (event.channel_type === "channel" && event.text?.includes(`<@${BOT}>`)) {
      await this.envelope("events_api", {
        type: "event_callback",
        event: { ...event, type: "app_mention", channel_type: undefined },
      });
    }
    return event;
  }

  say(content, from?) {
    return this.push(this.message(content, from));
  }

  tap({ value, message: { ts, chat, thread } }, { user = "staff1" } = {}) {
    return this.envelope("interactive", {
      type: "block_actions",
      user: { id: this.userId(user), username: user },
      channel: { id: chat },
      message: { ts, thread_ts: thread ?? undefined },
      actions: [{ type: "button", value }],
    });
  }

  #share(text: string, bytes: Uint8Array, file) {
    const path = `/files-pri/${this.#attached.size}`;
    this.#attached.set(path, bytes);
    return { text, subtype: "file_share", files: [{ url_private: this.url + path, ...file }] };
  }

  picture(bytes: Uint8Array, text: string) {
    return this.#share(text, bytes, { name: "image.png", mimetype: "image/png" });
  }

  document(name: string, bytes: Uint8Array, text: string) {
    return this.#share(text, bytes, { name, mimetype: "text/plain" });
  }

  quoting(quoted: string, text: string) {
    return { text, attachments: [{ is_share: true, text: escaped(quoted) }] };
  }

  recording(words: string, seconds = 4) {
    const clip = {
      subtype: "slack_audio",
      mimetype: "audio/mp4",
      duration_ms: seconds * 1000,
      transcription: { status: "processing" },
    };
    return this.#share("", new TextEncoder().encode(words), clip);
  }

  lasting(seconds: number) {
    return this.recording("words", seconds);
  }

  refuseSends(why: "tooFast" | "unknown" | null) {
    const refusal = why === "tooFast"
      ? { status: 429, headers: { "retry-after": "1" }, ...refuse("ratelimited") }
      : refuse("new_reason");
    this.intercept = ({ path }) => why && path.endsWith("postMessage") ? refusal : undefined;
  }

  /** Slack interprets the message's `text`, and any block in mrkdwn. */
  activeParts({ sent }) {
    const read = [sent.text, ...nodesOf(sent.blocks).filter(({ type }) => type === "mrkdwn").map(({ text }) => text)];
    return read.join("\n").match(/<[^>]*>|\w+:\/\/\S+/g) ?? [];
  }
}
