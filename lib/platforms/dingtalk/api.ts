// The client for DingTalk's app API.
import * as v from "valibot";
import type { AppSettings } from "../platform.ts";
import type { Chat } from "../transport/chat.ts";
import { download } from "../transport/download.ts";
import { callJson, codeOf, joinUrl, PlatformError } from "../transport/http.ts";
import { TokenCache } from "../transport/token.ts";
import type { OutgoingMessage } from "./render.ts";

const API_BASE = "https://api.dingtalk.com";
export const MESSAGE_TOPIC = "/v1.0/im/bot/messages/get";
const FILE_DOMAINS = ["dingtalk.com", "aliyuncs.com", "alicdn.com"];

const Ids = v.nullish(v.array(v.string()), []);
const SendResponse = v.object({ invalidStaffIdList: Ids, flowControlledStaffIdList: Ids });

export class Api {
  readonly base: string;
  /** The robot's code. It is the app's id, unless an incoming message has given another code. */
  robotCode: string;
  #tokens: TokenCache;

  constructor(private readonly settings: AppSettings) {
    this.base = settings.domain || API_BASE;
    this.robotCode = settings.appId;
    this.#tokens = new TokenCache(async () => {
      const { accessToken, expireIn } = await callJson(joinUrl(this.base, "/v1.0/oauth2/accessToken"), {
        body: { appKey: settings.appId, appSecret: settings.appSecret },
        answer: v.object({ accessToken: v.string(), expireIn: v.number() }),
        secrets: [settings.appSecret],
      });
      return { token: accessToken, seconds: expireIn };
    }, (error) => ["InvalidAuthentication", "401"].includes(codeOf(error) ?? ""));
  }

  /** Returns the URL for the Stream connection. It contains a ticket that works only once. */
  async streamAddress(): Promise<URL> {
    const { appId, appSecret } = this.settings;
    const { endpoint, ticket } = await callJson(joinUrl(this.base, "/v1.0/gateway/connections/open"), {
      body: { clientId: appId, clientSecret: appSecret, subscriptions: [{ type: "CALLBACK", topic: MESSAGE_TOPIC }] },
      answer: v.object({ endpoint: v.pipe(v.string(), v.url()), ticket: v.string() }),
      secrets: [appSecret],
    });
    const url = new URL(endpoint);
    url.searchParams.set("ticket", ticket);
    return url;
  }

  async send({ kind, id }: Chat, message: OutgoingMessage): Promise<void> {
    const [msgKey, param] = message.msgtype === "text"
      ? ["sampleText", message.text]
      : ["sampleMarkdown", message.markdown];
    const content = { msgKey, msgParam: JSON.stringify(param) };
    const sent = kind === "user"
      ? await this.#callRobotApi("oToMessages/batchSend", { ...content, userIds: [id] }, SendResponse)
      : await this.#callRobotApi("groupMessages/send", { ...content, openConversationId: id }, SendResponse);
    // A call that skips a recipient still succeeds, and lists the users that it skipped.
    if (sent.invalidStaffIdList.length) throw new PlatformError("staffId.notExisted", `there is no user ${id}`);
    if (sent.flowControlledStaffIdList.length) throw new PlatformError("send.too.fast", `too many messages to ${id}`);
  }

  async download(downloadCode: string, maxBytes: number): Promise<Uint8Array<ArrayBuffer>> {
    const file = await this.#callRobotApi(
      "messageFiles/download",
      { downloadCode },
      v.object({ downloadUrl: v.string() }),
    );
    return await download(file.downloadUrl, { base: this.base, domains: FILE_DOMAINS }, maxBytes);
  }

  async #callRobotApi<S extends v.GenericSchema>(path: string, body: object, answer: S): Promise<v.InferOutput<S>> {
    if (!this.settings.appId || !this.settings.appSecret) {
      throw new PlatformError("no-app", "this needs appId and appSecret");
    }
    return await this.#tokens.withToken((token) =>
      callJson(joinUrl(this.base, `/v1.0/robot/${path}`), {
        headers: { "x-acs-dingtalk-access-token": token },
        body: { robotCode: this.robotCode, ...body },
        answer,
        secrets: [token],
      })
    );
  }
}
