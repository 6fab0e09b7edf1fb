// Parses Telegram's updates into messages and taps.
import * as v from "valibot";
import type { Download, InboundMessage, MessageContent, Sender, Tap } from "../platform.ts";
import { readButtonData } from "../transport/buttons.ts";
import { threadName } from "../transport/chat.ts";
import { imagesAndFiles, linkText } from "../transport/inbound.ts";
import type { Identity } from "./api.ts";

const Text = v.nullish(v.string(), "");
const User = v.object({ id: v.number(), is_bot: v.nullish(v.boolean()), first_name: Text });
const Media = v.object({
  file_id: v.string(),
  file_name: Text,
  mime_type: Text,
  duration: v.nullish(v.number(), null),
});
const Entities = v.nullish(
  v.array(v.object({ type: v.string(), offset: v.number(), length: v.number(), url: Text })),
  [],
);
const Place = v.object({
  message_id: v.optional(v.number()),
  chat: v.object({ id: v.number(), type: v.string() }),
  message_thread_id: v.nullish(v.number()),
  is_topic_message: v.nullish(v.boolean()),
});
const Content = v.looseObject({
  from: v.nullish(User),
  text: Text,
  caption: Text,
  entities: Entities,
  caption_entities: Entities,
  /** The sizes of one photo, smallest first. */
  photo: v.nullish(v.array(Media), []),
  document: v.nullish(Media),
  video: v.nullish(Media),
  audio: v.nullish(Media),
  voice: v.nullish(Media),
});
type Content = v.InferOutput<typeof Content>;

const Message = v.looseObject({
  ...Content.entries,
  ...Place.entries,
  message_id: v.number(),
  from: User,
  date: v.number(),
  reply_to_message: v.fallback(v.nullish(Content), null),
  /** The part of the replied-to message that the sender marked. */
  quote: v.nullish(v.object({ text: v.string() })),
});
const MessageUpdate = v.object({ message: Message });
const TapUpdate = v.object({
  callback_query: v.object({ id: v.string(), from: User, message: Place, data: v.string() }),
});

/** What a person can send but an agent cannot use. Any other message without content is one of Telegram's notices. */
const UNSUPPORTED = ["sticker", "video_note", "location", "contact", "poll", "dice", "story", "checklist"];

function senderOf(place: v.InferOutput<typeof Place>, { id, first_name }: v.InferOutput<typeof User>): Sender {
  // In an ordinary group, a chain of replies has a thread id too, but nothing can be sent to it.
  const chat = threadName(String(place.chat.id), place.is_topic_message ? place.message_thread_id : null);
  return { chat, user: String(id), name: first_name || null };
}

/** Returns the text, with the target of each link that is hidden behind a label. */
function textOf({ text, caption, entities, caption_entities }: Content): string {
  const links = (text ? entities : caption_entities).filter(({ type }) => type === "text_link");
  return links.sort((a, b) => b.offset - a.offset).reduce((whole, { offset, length, url }) => {
    const end = offset + length;
    return whole.slice(0, offset) + linkText(whole.slice(offset, end), url) + whole.slice(end);
  }, text || caption);
}

function contentOf(content: Content, file: (id: string) => Download): MessageContent {
  const photo = content.photo.slice(-1).map((largest) => ({ ...largest, mime_type: "image/jpeg" }));
  const media = [...photo, content.document, content.video, content.audio].flatMap((one) => one ? [one] : []);
  const attached = media.map((one) => ({ name: one.file_name, mime: one.mime_type, download: file(one.file_id) }));
  return { text: textOf(content), ...imagesAndFiles(attached) };
}

/** Removes the bot's name from a text, and says whom the text addresses. */
function readAddress(text: string, { username }: Identity): { text: string; to: "bot" | "other" | null } {
  const isOwn = (name: string): boolean => name.toLowerCase() === username.toLowerCase();
  const [start, command, name] = /^(\/\w+)(?:@(\w+))?(?=\s|$)/.exec(text) ?? [];
  if (command) {
    if (name && !isOwn(name)) return { text, to: "other" };
    // Telegram sends /start when a person first opens the chat.
    return { text: command === "/start" ? "/help" : command + text.slice(start!.length), to: "bot" };
  }
  const rest = text.replace(/(?<![\w.])@(\w+) ?/g, (mention, name) => isOwn(name) ? "" : mention);
  return { text: rest.trim(), to: rest === text ? null : "bot" };
}

/** Returns null unless the update is a person's message. In a group, it may not be addressed to the bot. */
export function toInbound(
  update: unknown,
  bot: Identity,
  file: (id: string) => Download,
): { message: InboundMessage; isAddressed: boolean } | null {
  const parsed = v.safeParse(MessageUpdate, update);
  if (!parsed.success || parsed.output.message.from.is_bot) return null;
  const { message } = parsed.output;
  const { chat, voice } = message;
  const own = contentOf(message, file);
  const unsupported = UNSUPPORTED.find((kind) => kind in message);
  if (!own.text && !own.images.length && !own.files.length && !voice && !unsupported) return null;

  // A message in a topic counts as a reply to the notice that opened the topic.
  const replied = message.reply_to_message?.forum_topic_created ? null : message.reply_to_message;
  // Somebody else wrote a forwarded message, so it is passed on as a quote, and never runs as a command.
  const isForwarded = "forward_origin" in message;
  const repliedContent = replied ? contentOf(replied, file) : { text: "", images: [], files: [] };
  const quote = isForwarded && !voice
    ? own
    : (replied || message.quote) && { ...repliedContent, text: message.quote?.text ?? repliedContent.text };
  const { text, to } = readAddress(isForwarded ? "" : own.text, bot);
  if (to === "other") return null;
  return {
    isAddressed: chat.type === "private" || to === "bot" || replied?.from?.id === bot.id,
    message: {
      ...senderOf(message, message.from),
      ...isForwarded ? { images: [], files: [] } : own,
      // Messages are numbered within each chat.
      id: `${chat.id}:${message.message_id}`,
      sentAt: message.date * 1000,
      text,
      voice: voice
        ? { seconds: voice.duration, transcribe: null, audio: { mime: "audio/ogg", download: file(voice.file_id) } }
        : null,
      quote: quote ? () => Promise.resolve(quote) : undefined,
      unsupported,
    },
  };
}

export function toTap(update: unknown): { id: string; tap: Tap } | null {
  const parsed = v.safeParse(TapUpdate, update);
  if (!parsed.success) return null;
  const { id, from, message, data } = parsed.output.callback_query;
  const button = readButtonData(data);
  const card = message.message_id ? `${message.chat.id}:${message.message_id}` : null;
  return button && { id, tap: { ...senderOf(message, from), ...button, card, needsUpdate: true } };
}
