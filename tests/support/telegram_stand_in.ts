// Telegram's side of a bot, as the Bot API's documentation describes it.
import { LoopbackPlatform } from "./loopback_platform.ts";

const BOT = { id: 4242, is_bot: true, first_name: "Monkey", username: "monkey_bot" };
const TOKEN = `${BOT.id}:token-hush`;
const USERS = { staff1: 1001, other: 2002 };
/** G1 is a forum, and G2 is an ordinary group. */
const GROUPS = { G1: -100111, G2: -100222 };
const ACTIVE = /\w+:\/\/\S+|(?<!\w)[@/]\w+|\w+\.(com|py)\b/g;

const ok = (result) => ({ json: { ok: true, result } });
export const refuse = (status: number, description: string, parameters = undefined) => (
  { status, json: { ok: false, error_code: status, description, parameters } }
);

export class Telegram extends LoopbackPlatform {
  override issued = [TOKEN];
  /** The updates that no poll has confirmed yet. */
  updates = [];
  topics = new Map();
  toasts = [];
  allows = { topics: true, directTopics: false };
  hasWebhook = false;
  nextUpdateId = 500;
  #count = 0;
  #attached = new Map();
  /** Ends the poll that is being held open. */
  #endPoll = null;
  #isNewLogin = false;

  get settings() {
    return { botToken: TOKEN, domain: this.url };
  }

  override userId(user: string) {
    return String(USERS[user]);
  }

  answer({ path, body }) {
    const [, isFile, token, method] = /^(\/file)?\/bot([^/]*)\/(.*)$/.exec(path) ?? [];
    if (token !== TOKEN) return refuse(401, "Unauthorized");
    if (isFile) return { bytes: this.#attached.get(method.replace("files/", "")) };
    switch (method) {
      case "getMe":
        this.#isNewLogin = true;
        return ok({ ...BOT, has_topics_enabled: this.allows.directTopics });
      case "getUpdates":
        return this.#poll(body);
      case "sendMessage":
        return this.#check(body) ?? this.#post(body);
      case "editMessageText":
        return this.#check(body) ?? this.#edit(body);
      case "createForumTopic":
        return this.#openTopic(body);
      case "answerCallbackQuery":
        if (body.text.length > 200) return refuse(400, "Bad Request: MESSAGE_TOO_LONG");
        this.toasts.push(body.text);
        return ok(true);
      case "getFile":
        return this.#attached.has(body.file_id)
          ? ok({ file_path: `files/${body.file_id}` })
          : refuse(400, "Bad Request: file is too big");
      default:
        return refuse(404, "Not Found");
    }
  }

  async #poll({ offset = 0, timeout = 0 }) {
    if (this.hasWebhook) return refuse(409, "Conflict: can't use getUpdates method while webhook is active");
    this.#endPoll?.("conflict");
    if (this.#isNewLogin) this.logins++;
    this.#isNewLogin = false;
    const unconfirmed = () => this.updates = this.updates.filter(({ update_id }) => update_id >= offset);
    if (!unconfirmed().length && timeout) {
      const held = Promise.withResolvers();
      const timer = setTimeout(held.resolve, timeout * 1000);
      this.#endPoll = held.resolve;
      this.changed();
      const how = await held.promise;
      clearTimeout(timer);
      if (how === "conflict") return refuse(409, "Conflict: terminated by other getUpdates request");
    }
    return ok(unconfirmed());
  }

  /** Ends the open poll, as its timeout would. */
  endPoll() {
    this.#endPoll?.();
  }

  #check({ chat_id, text, entities = [], reply_markup }) {
    if (![...Object.values(USERS), ...Object.values(GROUPS)].includes(chat_id)) {
      return refuse(400, "Bad Request: chat not found");
    }
    if (!text.trim()) return refuse(400, "Bad Request: message text is empty");
    if (text.length > 4096) return refuse(400, "Bad Request: message is too long");
    if (entities.some(({ offset, length }) => offset + length > text.length)) {
      return refuse(400, "Bad Request: can't parse entities");
    }
    const tooLong = reply_markup?.inline_keyboard.flat().some(({ callback_data }) =>
      new Blob([callback_data]).size > 64
    );
    return tooLong ? refuse(400, "Bad Request: BUTTON_DATA_INVALID") : null;
  }

  #show(message, { text, entities = [], reply_markup }) {
    const buttons = (reply_markup?.inline_keyboard.flat() ?? []).map(({ text, callback_data }) => (
      { label: text, data: callback_data, message }
    ));
    return Object.assign(message, { text, entities, buttons });
  }

  #post(body) {
    const { chat_id: chat, message_thread_id: thread = null } = body;
    if (thread && !this.topics.has(thread)) return refuse(400, "Bad Request: message thread not found");
    this.delivered.push(this.#show({ id: ++this.#count, chat, thread }, body));
    return ok({ message_id: this.#count });
  }

  #edit(body) {
    const message = this.delivered.find(({ id, chat }) => id === body.message_id && chat === body.chat_id);
    if (!message) return refuse(400, "Bad Request: message to edit not found");
    if (message.text === body.text) return refuse(400, "Bad Request: message is not modified");
    return ok({ message_id: this.#show(message, body).id });
  }

  #openTopic({ chat_id, name }) {
    if (chat_id > 0 ? !this.allows.directTopics : chat_id !== GROUPS.G1) {
      return refuse(400, "Bad Request: the chat is not a forum");
    }
    if (!this.allows.topics) return refuse(400, "Bad Request: not enough rights to create a topic");
    this.topics.set(++this.#count, name);
    return ok({ message_thread_id: this.#count, name });
  }

  deleteThread(thread: number) {
    this.topics.delete(thread);
  }

  /** In a group, a text mentions the bot unless it is `unaddressed`. */
  message(content, { user = "staff1", group = undefined, thread = undefined, unaddressed = false } = {}) {
    const addressed = (text) => text.startsWith("/") ? text.replace(/^\S+/, "$&@Monkey_bot") : `@monkey_bot ${text}`;
    const topic = {
      message_thread_id: thread,
      is_topic_message: true,
      reply_to_message: { from: BOT, forum_topic_created: {} },
    };
    return {
      message: {
        message_id: ++this.#count,
        date: Math.floor(Date.now() / 1000),
        from: { id: USERS[user], is_bot: false, first_name: user },
        chat: group ? { id: GROUPS[group], type: "supergroup" } : { id: USERS[user], type: "private" },
        ...thread && topic,
        ...typeof content === "string" ? { text: group && !unaddressed ? addressed(content) : content } : content,
      },
    };
  }

  push(update) {
    this.updates.push({ ...update, update_id: this.nextUpdateId++ });
    this.endPoll();
    return update;
  }

  say(content, from?) {
    return this.push(this.message(content, from));
  }

  /** Returns once the bot has answered the tap. */
  async tap({ data, message: { id, chat, thread } }, { user = "staff1" } = {}) {
    const count = this.toasts.length;
    const message = {
      message_id: id,
      chat: { id: chat, type: chat > 0 ? "private" : "supergroup" },
      ...thread && { message_thread_id: thread, is_topic_message: true },
    };
    this.push({
      callback_query: { id: `q${++this.#count}`, from: { id: USERS[user], first_name: user }, message, data },
    });
    await this.until(() => this.toasts.length > count);
  }

  #attach(bytes: Uint8Array) {
    const file_id = `file${this.#attached.size}`;
    this.#attached.set(file_id, bytes);
    return { file_id };
  }

  picture(bytes: Uint8Array, caption: string) {
    return { caption, photo: [this.#attach(new Uint8Array(1)), this.#attach(bytes)] };
  }

  document(file_name: string, bytes: Uint8Array, caption: string) {
    return { caption, document: { ...this.#attach(bytes), file_name, mime_type: "text/plain" } };
  }

  quoting(quoted: string, text: string) {
    return { text, reply_to_message: { message_id: 1, from: { id: USERS.other }, text: quoted } };
  }

  recording(words: string) {
    return { voice: { ...this.#attach(new TextEncoder().encode(words)), duration: 4, mime_type: "audio/ogg" } };
  }

  lasting(duration: number) {
    return { voice: { file_id: "long", duration } };
  }

  refuseSends(why: "tooFast" | "unknown" | null) {
    const refusal = why === "tooFast"
      ? refuse(429, "Too Many Requests", { retry_after: 1 })
      : refuse(400, "Bad Request: NEW_REASON");
    this.intercept = ({ path }) => why && path.endsWith("/sendMessage") ? refusal : undefined;
  }

  /** Telegram finds links, mentions and commands in all text that is not code. */
  activeParts({ text, entities }) {
    const isCode = (at) =>
      entities.some(({ type, offset, length }) => /^(pre|code)$/.test(type) && at >= offset && at < offset + length);
    return [...text.matchAll(ACTIVE)].filter(({ index }) => !isCode(index)).map(([part]) => part);
  }

  override [Symbol.asyncDispose]() {
    this.endPoll();
    return super[Symbol.asyncDispose]();
  }
}
