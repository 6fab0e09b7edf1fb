// Parses QQ's events, which are the same from the gateway and by webhook.
import * as v from "valibot";
import type { Download, InboundMessage, MessageContent, Sender, Tap } from "../platform.ts";
import { readButtonData } from "../transport/buttons.ts";
import { chatName } from "../transport/chat.ts";
import { imagesAndFiles } from "../transport/inbound.ts";

const Id = v.pipe(v.string(), v.nonEmpty());
const Text = v.nullish(v.string(), "");

export const Frame = v.object({
  op: v.number(),
  d: v.optional(v.unknown()),
  s: v.nullish(v.number()),
  t: Text,
  id: Text,
});
export type Frame = v.InferOutput<typeof Frame>;

const MESSAGE_EVENTS = ["C2C_MESSAGE_CREATE", "GROUP_AT_MESSAGE_CREATE", "GROUP_MESSAGE_CREATE"];
const RECORDING_TYPE = /^(voice|audio)/;

const Attachment = v.object({
  content_type: Text,
  filename: Text,
  url: Text,
  voice_wav_url: Text,
  asr_refer_text: Text,
});
const Content = v.object({ content: Text, attachments: v.nullish(v.array(Attachment), []) });
type Content = v.InferOutput<typeof Content>;

const Message = v.object({
  ...Content.entries,
  id: Id,
  timestamp: v.nullish(v.union([v.string(), v.number()]), ""),
  group_openid: Text,
  author: v.object({ user_openid: Text, member_openid: Text, username: Text }),
  mentions: v.fallback(v.array(v.object({ id: Text, is_you: v.nullish(v.boolean()) })), []),
  /** The messages that this one quotes or forwards. */
  msg_elements: v.fallback(v.array(v.fallback(Content, { content: "", attachments: [] })), []),
});

const Interaction = v.object({
  id: Id,
  user_openid: Text,
  group_openid: Text,
  group_member_openid: Text,
  data: v.object({ resolved: v.object({ button_data: v.string() }) }),
});

function senderOf(group: string, user: string, name = ""): Sender | null {
  if (!user) return null;
  return {
    chat: chatName(group ? { kind: "group", id: group } : { kind: "user", id: user }),
    user,
    name: name || null,
  };
}

/** Parses a timestamp, which is a date string or, in older events, seconds since the epoch. */
function timeOf(timestamp: string | number): number {
  return Number(timestamp) * 1000 || Date.parse(String(timestamp)) || Date.now();
}

function textOf(content: string): string {
  return content.replace(/<faceType=[^<>]*>/g, "").trim();
}

function attachedTo(parts: Content[], file: (address: string) => Download): Omit<MessageContent, "text"> {
  const attached = parts.flatMap(({ attachments }) => attachments).filter((part) =>
    !RECORDING_TYPE.test(part.content_type)
  );
  return imagesAndFiles(
    attached.map((part) => ({ name: part.filename, mime: part.content_type, download: file(part.url) })),
  );
}

function quoteOf(elements: Content[], file: (address: string) => Download): MessageContent {
  const lines = elements.flatMap((
    { content, attachments },
  ) => [textOf(content), ...attachments.map((part) => part.asr_refer_text)]);
  return { text: lines.filter(Boolean).join("\n"), ...attachedTo(elements, file) };
}

/** Returns null unless the event is a message for the bot. */
export function toInbound({ t, d }: Frame, file: (address: string) => Download): InboundMessage | null {
  const parsed = v.safeParse(Message, d);
  if (!MESSAGE_EVENTS.includes(t) || !parsed.success) return null;
  const { id, content, timestamp, group_openid: group, author, attachments, mentions, msg_elements } = parsed.output;
  const sender = senderOf(group, group ? author.member_openid : author.user_openid, author.username);
  const ownMention = mentions.find(({ is_you }) => is_you);
  // A group can give the bot all of its messages, and the mentions then come among them.
  if (!sender || (t === "GROUP_MESSAGE_CREATE" && !ownMention)) return null;

  const text = textOf(
    content.replace(/<@!?(\w+)> ?/g, (tag, user) => user === ownMention?.id ? "" : tag).replace(/^\s*<@!?\w+>/, ""),
  );
  const recording = attachments.find((part) => RECORDING_TYPE.test(part.content_type));
  const voice = recording && {
    seconds: null,
    transcribe: recording.asr_refer_text ? () => Promise.resolve(recording.asr_refer_text) : null,
    // The file at `url` is in SILK format, which no transcriber reads, so the WAV version is used.
    audio: recording.voice_wav_url ? { mime: "audio/wav", download: file(recording.voice_wav_url) } : null,
  };
  const inbound: InboundMessage = {
    ...{ ...sender, id, sentAt: timeOf(timestamp), text, voice: voice ?? null },
    ...attachedTo([parsed.output], file),
    ...msg_elements.length > 0 && { quote: () => Promise.resolve(quoteOf(msg_elements, file)) },
  };
  const isSticker = !text && !attachments.length && content.includes("<faceType=");
  return isSticker ? { ...inbound, unsupported: "sticker" } : inbound;
}

export function toTap({ t, d }: Frame): { id: string; tap: Tap } | null {
  const parsed = v.safeParse(Interaction, d);
  if (t !== "INTERACTION_CREATE" || !parsed.success) return null;
  const { id, user_openid, group_openid: group, group_member_openid, data } = parsed.output;
  const sender = senderOf(group, group ? group_member_openid : user_openid);
  const button = readButtonData(data.resolved.button_data);
  return sender && button && { id, tap: { ...sender, ...button, card: null } };
}
