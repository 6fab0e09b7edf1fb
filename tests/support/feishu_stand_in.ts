// Gives the Feishu server the same methods as the other platforms' stand-ins, for the tests that run on them all.
import { APP, FeishuServer } from "./feishu_server.ts";

export class Feishu {
  readonly server = new FeishuServer();
  readonly issued = [this.server.token, APP.appSecret, "the-ticket"];
  #views = new Map();
  #taken = new Set();

  static start() {
    return Promise.resolve(new Feishu());
  }

  get settings() {
    return { ...APP, domain: this.server.url };
  }

  get logins() {
    return this.server.connections;
  }

  get calls() {
    return this.server.calls;
  }

  get delivered() {
    return this.server.sent.map((sent) => {
      const view = this.#views.get(sent) ?? { sent, chat: sent.chat, thread: sent.thread };
      this.#views.set(sent, view);
      const buttons = Object.values(sent.buttons).map((value) => ({ sent, value }));
      return Object.assign(view, { text: sent.text, buttons });
    });
  }

  userId(user: string) {
    return `ou_${user}`;
  }

  online(count = 1) {
    return this.until(() => this.logins >= count);
  }

  until(condition) {
    return this.server.until(() => this.delivered && condition(), String(condition));
  }

  async next(wanted) {
    const matches = wanted instanceof RegExp ? (message) => wanted.test(message.text) : wanted;
    const message = await this.until(() => this.delivered.find((one) => !this.#taken.has(one) && matches(one)));
    this.#taken.add(message);
    return message;
  }

  message(content, { user = "staff1", group = undefined, thread = undefined, unaddressed = false } = {}) {
    const { body = content, ...options } = typeof content === "string" ? {} : content;
    const chat = group ? `oc_group_topics${group}` : `oc_${user}`;
    return this.server.message(body, {
      user: this.userId(user),
      chat,
      thread,
      ...options,
      ...unaddressed && { mentions: [] },
    });
  }

  async push(envelope) {
    await this.server.deliver(envelope);
    return envelope;
  }

  say(content, from?) {
    return this.push(this.message(content, from));
  }

  async tap({ sent, value }, { user = "staff1" } = {}) {
    await this.server.deliver(this.server.click(sent, value, this.userId(user)));
  }

  #host(bytes: Uint8Array) {
    const key = `key${this.server.files.size}`;
    this.server.files.set(key, bytes);
    return key;
  }

  picture(bytes: Uint8Array, text: string) {
    return { type: "post", body: { content: [[{ tag: "text", text }, { tag: "img", image_key: this.#host(bytes) }]] } };
  }

  document(file_name: string, bytes: Uint8Array, text: string) {
    const nodes = [{ tag: "text", text }];
    return { type: "post", body: { content: [nodes], files: [{ file_key: this.#host(bytes), file_name }] } };
  }

  quoting(quoted: string, body: string) {
    return { body, parent: this.server.message(quoted).event.message.message_id };
  }

  recording(words: string) {
    return { type: "audio", body: { file_key: this.#host(new TextEncoder().encode(words)), duration: 4000 } };
  }

  lasting(seconds: number) {
    return { type: "audio", body: { file_key: "long", duration: seconds * 1000 } };
  }

  refuseSends(why: "tooFast" | "unknown" | null) {
    this.server.intercept = ({ body }) => why && body.msg_type ? (why === "tooFast" ? 11232 : 239999) : undefined;
  }

  deleteThread(thread: string) {
    this.server.intercept = ({ path }) => path.endsWith(`/${thread}/reply`) ? 230011 : undefined;
  }

  /** A card's plain text is inert. In a post, the app makes links of URLs. */
  activeParts({ sent, text }) {
    return sent.type === "post" ? text.match(/\w+:\/\/\S+/g) ?? [] : [];
  }

  [Symbol.asyncDispose]() {
    return this.server.stop();
  }
}
