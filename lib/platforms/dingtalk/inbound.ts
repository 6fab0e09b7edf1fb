// Parses a message sent to the robot. The format is the same over Stream and by webhook.
import * as v from "valibot";
import type { Download, InboundMessage, MessageContent } from "../platform.ts";
import { chatName } from "../transport/chat.ts";
import { readJson } from "../transport/http.ts";
import { stringsUnder } from "../transport/inbound.ts";

const Id = v.pipe(v.string(), v.nonEmpty());
const Text = v.nullish(v.string(), "");
/** Numbers come as strings in some of DingTalk's own samples. */
const LenientNumber = v.nullish(v.pipe(v.union([v.number(), v.string()]), v.transform(Number), v.finite()));
const Part = v.object({
  type: Text,
  msgType: Text,
  text: Text,
  content: v.fallback(Text, ""),
  downloadCode: Text,
  fileName: Text,
});
/** Turns content that came as a JSON string into the object. Any other string is the text itself. */
const Unpacked = v.pipe(
  v.unknown(),
  v.transform((content) =>
    typeof content === "string" ? readJson(v.looseObject({}), content) ?? { text: content } : content
  ),
);
const Quoted = v.fallback(v.nullish(v.object({ msgType: Text, content: v.optional(Unpacked) })), null);
const Content = v.object({
  ...Part.entries,
  recognition: Text,
  duration: v.fallback(LenientNumber, null),
  richText: v.nullish(v.array(Part)),
  repliedMsg: Quoted,
});
type Content = v.InferOutput<typeof Content>;

const Message = v.object({
  msgId: Id,
  msgtype: Text,
  /** Set when DingTalk leaves out the content, as it does once the monthly quota is used up. */
  errorCode: v.fallback(LenientNumber, null),
  errorMessage: v.fallback(Text, ""),
  conversationId: Id,
  conversationType: v.pipe(v.union([v.string(), v.number()]), v.transform(String)),
  senderId: Text,
  senderStaffId: Text,
  senderNick: Text,
  senderCorpId: Text,
  chatbotCorpId: Text,
  createAt: LenientNumber,
  robotCode: Text,
  sessionWebhook: Text,
  sessionWebhookExpiredTime: LenientNumber,
  text: v.nullish(v.object({ content: Text, repliedMsg: Quoted })),
  // Unsupported message types have content of other shapes, which must not fail the parse.
  content: v.fallback(v.nullish(v.pipe(Unpacked, Content)), null),
});
export type Message = v.InferOutput<typeof Message>;

/**
 * Returns the sender's id. The staff id is preferred, but it is unique only within a company, and is missing until the
 * robot is published.
 */
function userOf({ senderStaffId, senderId, senderCorpId, chatbotCorpId }: Message): string {
  const isFromOtherCompany = senderCorpId && chatbotCorpId && senderCorpId !== chatbotCorpId;
  return isFromOtherCompany ? senderId : senderStaffId || senderId;
}

export function readMessage(json: string): Message | null {
  const message = readJson(Message, json);
  return message && userOf(message) ? message : null;
}

/** Reads rich text, a picture, a video or a file. */
function readParts(type: string, content: Content, file: (code: string) => Download): MessageContent {
  const parts = content.richText ?? [{ ...content, type }];
  const attached = parts.filter((part) => part.downloadCode);
  const isPicture = (part: v.InferOutput<typeof Part>): boolean =>
    (part.type || part.msgType || (part.fileName ? "file" : "picture")) === "picture";
  return {
    text: parts.map((part) => part.text || part.content).join("").trim(),
    images: attached.filter(isPicture).map((part) => file(part.downloadCode)),
    files: attached.filter((part) => !isPicture(part)).map((part) => ({
      name: part.fileName,
      download: file(part.downloadCode),
    })),
  };
}

function quoteOf({ text, content }: Message, file: (code: string) => Download): InboundMessage["quote"] {
  const quoted = text?.repliedMsg ?? content?.repliedMsg;
  if (!quoted) return undefined;
  const parsed = v.safeParse(Content, quoted.content);
  const parts = parsed.success ? readParts(quoted.msgType, parsed.output, file) : { text: "", images: [], files: [] };
  // A card keeps its text in `value`s, and a recording in `recognition`.
  parts.text ||= stringsUnder(["value", "recognition"], quoted.content).join("\n");
  return () => Promise.resolve(parts);
}

function contentOf({ msgtype, text, content }: Message, file: (code: string) => Download): Partial<InboundMessage> {
  if (msgtype === "text") return { text: (text?.content ?? (content?.content || content?.text) ?? "").trim() };
  const hasParts = msgtype === "richText"
    ? content?.richText
    : /^(picture|file|video)$/.test(msgtype) && content?.downloadCode;
  if (content && hasParts) return readParts(msgtype, content, file);
  if (msgtype === "audio" && content) {
    const { recognition, duration } = content;
    const transcribe = recognition ? () => Promise.resolve(recognition) : null;
    return { voice: { seconds: duration ? duration / 1000 : null, transcribe, audio: null } };
  }
  return { unsupported: msgtype || "unknown" };
}

export function toInbound(message: Message, file: (code: string) => Download): InboundMessage {
  const user = userOf(message);
  const direct = message.conversationType === "1";
  return {
    id: message.msgId,
    // A direct chat's conversationId cannot be used for sending, so the chat is named after the user.
    chat: chatName(direct ? { kind: "user", id: user } : { kind: "group", id: message.conversationId }),
    user,
    name: message.senderNick || null,
    sentAt: message.createAt ?? Date.now(),
    text: "",
    images: [],
    files: [],
    voice: null,
    quote: quoteOf(message, file),
    ...contentOf(message, file),
  };
}
