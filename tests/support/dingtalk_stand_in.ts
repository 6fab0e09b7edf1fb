// DingTalk's side of a robot, as its documentation describes it.
import { createHmac } from "node:crypto";
import { LoopbackPlatform } from "./loopback_platform.ts";

const APP = { appId: "dingtestapp", appSecret: "app-hush" };
const TOPIC = "/v1.0/im/bot/messages/get";
export const ROBOT_SECRET = "SECrobothush";

const signature = (timestamp, secret) =>
  createHmac("sha256", secret).update(`${timestamp}\n${secret}`).digest("base64");
const refuse = (status, code, message = "refused") => ({ status, json: { code, message } });
const oldAnswer = (errcode, errmsg = "ok") => ({ json: { errcode, errmsg } });

export class DingTalk extends LoopbackPlatform {
  tokens = new Set();
  tickets = new Set();
  /** The chat of each reply address that still works. */
  sessions = new Map();
  sessionMs = 90 * 60_000;
  maxBytes = 20_000;
  #signedAt = 0;

  get settings() {
    return { ...APP, domain: this.url };
  }

  get outgoingUrl() {
    return `${this.url}/robot/send?access_token=robot-hush`;
  }

  answer({ path, query, headers, body }) {
    if (path === "/v1.0/gateway/connections/open") {
      if (body.clientId !== APP.appId || body.clientSecret !== APP.appSecret) return refuse(401, "authFailed");
      if (!body.subscriptions.some(({ type, topic }) => type === "CALLBACK" && topic === TOPIC)) {
        return refuse(400, "x");
      }
      const ticket = this.issue("ticket");
      this.tickets.add(ticket);
      return { json: { endpoint: this.socketUrl, ticket } };
    }
    if (path === "/v1.0/oauth2/accessToken") {
      if (body.appKey !== APP.appId || body.appSecret !== APP.appSecret) return refuse(400, "invalidClientIdOrSecret");
      const accessToken = this.issue("access");
      this.tokens.add(accessToken);
      return { json: { accessToken, expireIn: 7200 } };
    }
    if (path === "/robot/sendBySession") {
      const chat = this.sessions.get(query.get("session"));
      return chat ? this.#post(chat, "session", body) : oldAnswer(300001, `no session ${query.get("session")}`);
    }
    if (path === "/robot/send") {
      if (query.get("access_token") !== "robot-hush") return oldAnswer(300005, "token is not exist");
      const signed = query.get("sign") === signature(query.get("timestamp"), ROBOT_SECRET);
      return signed ? this.#post("robot", "robot", body) : oldAnswer(310000, "sign not match");
    }
    const token = headers["x-acs-dingtalk-access-token"];
    if (!this.tokens.has(token)) return refuse(400, "InvalidAuthentication", `bad ${token}`);
    if (body.robotCode !== APP.appId) return refuse(400, "invalidParameter.robotCode.notExsit");
    if (path === "/v1.0/robot/messageFiles/download") return { json: { downloadUrl: atob(body.downloadCode) } };
    const chat = {
      "/v1.0/robot/oToMessages/batchSend": `user:${body.userIds}`,
      "/v1.0/robot/groupMessages/send": `group:${body.openConversationId}`,
    }[path];
    const msgtype = { sampleText: "text", sampleMarkdown: "markdown" }[body.msgKey];
    if (!chat || !msgtype) return refuse(404, "InvalidAction.NotFound");
    const { errcode } = this.#post(chat, "api", { msgtype, [msgtype]: JSON.parse(body.msgParam) }).json;
    return errcode ? refuse(400, "invalidParameter.msgParam.tooLong") : { json: { processQueryKey: "key" } };
  }

  #post(chat, way, body) {
    if (new Blob([JSON.stringify(body)]).size > this.maxBytes) return oldAnswer(460101, "message too long");
    const text = body.text?.content ?? body.markdown.text;
    const links = body.markdown ? [...text.matchAll(/\[([^\]]*)\]\((dtmd:[^)]*)\)/g)] : [];
    const buttons = links.map(([, label, url]) => ({ label, command: new URL(url).searchParams.get("content") }));
    this.delivered.push({ chat, way, text, buttons, markdown: Boolean(body.markdown) });
    return oldAnswer(0);
  }

  accepted(socket, query) {
    if (this.tickets.delete(query.get("ticket"))) this.logins++;
    else socket.close(1008);
  }

  downloadCode(bytes: Uint8Array) {
    return btoa(this.host(bytes));
  }

  message(content, { user = "staff1", group = undefined, ...fields } = {}) {
    const session = this.issue("session");
    this.sessions.set(session, group ? `group:${group}` : `user:${user}`);
    return {
      msgId: `msg${crypto.randomUUID()}`,
      conversationId: group ?? `cid${user}==`,
      conversationType: group ? "2" : "1",
      senderId: `$:LWCP_v1:$${user}`,
      senderStaffId: user,
      senderNick: `Nick of ${user}`,
      robotCode: APP.appId,
      createAt: Date.now(),
      sessionWebhook: `${this.url}/robot/sendBySession?session=${session}`,
      sessionWebhookExpiredTime: Date.now() + this.sessionMs,
      ...typeof content === "string" ? { msgtype: "text", text: { content: ` ${content}` } } : content,
      ...fields,
    };
  }

  /** Sends a frame, and returns the bot's acknowledgement once it comes. */
  frame(type: string, topic: string, data) {
    const messageId = crypto.randomUUID();
    this.socket.send(JSON.stringify({ type, headers: { topic, messageId }, data: JSON.stringify(data) }));
    return () => this.until(() => this.frames.find(({ headers }) => headers.messageId === messageId));
  }

  async push(message) {
    await this.frame("CALLBACK", TOPIC, message)();
    return message;
  }

  say(content, from?) {
    return this.push(this.message(content, from));
  }

  /** A tap on a link makes the person send its text. */
  tap(button, from?) {
    return this.say(button.command, from);
  }

  picture(bytes: Uint8Array, text: string) {
    const richText = [{ text }, { type: "picture", downloadCode: this.downloadCode(bytes) }];
    return { msgtype: "richText", content: { richText } };
  }

  /** DingTalk may send `content` as a JSON string. */
  document(fileName: string, bytes: Uint8Array, text: string) {
    const richText = [{ text }, { type: "file", fileName, downloadCode: this.downloadCode(bytes) }];
    return { msgtype: "richText", content: JSON.stringify({ richText }) };
  }

  quoting(quoted: string, content: string) {
    const repliedMsg = { msgType: "text", msgId: "earlier", content: { text: quoted } };
    return { msgtype: "text", text: { content, isReplyMsg: true, repliedMsg } };
  }

  /** What comes in place of a message once the month's quota is used up. */
  get overQuota() {
    return { errorCode: 20001, errorMessage: "quota exceeded" };
  }

  /** Refuses every message, as too fast or with a code that nobody knows. Null accepts them again. */
  refuseSends(why: "tooFast" | "unknown" | null) {
    const code = why === "tooFast" ? "send.byToken.tooFast" : "never.heard.of";
    this.intercept = ({ path }) => why && /send/i.test(path) ? refuse(400, code) : undefined;
  }

  /** What the app would turn into a mention or a link. */
  activeParts({ text }) {
    return text.match(/\w+:\/\/\S+/g) ?? [];
  }

  recording(recognition: string) {
    return { msgtype: "audio", content: { duration: 4000, downloadCode: "x", recognition } };
  }

  lasting(seconds: number) {
    return { msgtype: "audio", content: { duration: seconds * 1000, downloadCode: "x", recognition: "words" } };
  }

  /** The headers and body of a webhook request. */
  signed(message, { secret = APP.appSecret, at = this.#signedAt = Math.max(Date.now(), this.#signedAt + 1) } = {}) {
    return { headers: { timestamp: String(at), sign: signature(at, secret) }, body: JSON.stringify(message) };
  }

  endReplyWindows() {
    this.sessions.clear();
  }
}
