// Parses Slack's events into messages and taps.
import * as v from "valibot";
import type { Download, InboundMessage, MessageContent, Tap, Voice } from "../platform.ts";
import { readButtonData } from "../transport/buttons.ts";
import { threadName } from "../transport/chat.ts";
import { imagesAndFiles, linkText } from "../transport/inbound.ts";

/** Slack keeps a message that starts with a slash for its own commands, which do not work in threads. */
export const COMMAND_PREFIX = "!";

const Id = v.pipe(v.string(), v.regex(/^\w{1,64}$/));
const Timestamp = v.pipe(v.string(), v.regex(/^\d+\.\d+$/));
const Text = v.nullish(v.string(), "");
const File = v.object({
  name: Text,
  mimetype: Text,
  subtype: Text,
  url_private: Text,
  duration_ms: v.nullish(v.number()),
  transcription: v.fallback(
    v.nullish(
      v.object({
        status: v.literal("complete"),
        preview: v.object({ content: v.string(), has_more: v.literal(false) }),
      }),
    ),
    null,
  ),
});
type File = v.InferOutput<typeof File>;
const Files = v.nullish(v.array(File), []);

const MessageEvent = v.object({
  event: v.object({
    type: v.picklist(["message", "app_mention"]),
    // The other subtypes are edits, deletions and Slack's own notices.
    subtype: v.nullish(v.picklist(["file_share", "thread_broadcast"])),
    bot_id: Text,
    channel: Id,
    channel_type: Text,
    user: Id,
    ts: Timestamp,
    thread_ts: v.nullish(Timestamp),
    text: Text,
    files: Files,
    /** Forwarded messages, and previews of links. */
    attachments: v.fallback(
      v.array(
        v.object({ is_share: v.nullish(v.boolean()), is_msg_unfurl: v.nullish(v.boolean()), text: Text, files: Files }),
      ),
      [],
    ),
  }),
});

const Click = v.object({
  type: v.literal("block_actions"),
  user: v.object({ id: Id, username: Text }),
  channel: v.object({ id: Id }),
  message: v.object({ ts: Timestamp, thread_ts: v.nullish(Timestamp) }),
  actions: v.looseTuple([v.object({ value: v.string() })]),
});

type Fetch = (address: string, mime: string) => Download;

/** Turns Slack's markup back into what the person typed. */
function plainText(text: string, bot: string): string {
  return text.replace(
    /<([^<>|]*)(?:\|([^<>]*))?>( ?)/g,
    (_, target: string, label: string | undefined, space: string) => {
      if (target === `@${bot}`) return "";
      if (/^[@#]/.test(target)) return target[0] + (label || target.slice(1)) + space;
      return (target.startsWith("!") ? label || `@${target.slice(1)}` : linkText(label ?? "", target)) + space;
    },
  ).replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&").trim();
}

function attached(files: File[], fetch: Fetch): Omit<MessageContent, "text"> {
  return imagesAndFiles(
    files.map(({ name, mimetype: mime, url_private }) => ({ name, mime, download: fetch(url_private, mime) })),
  );
}

function voiceOf({ duration_ms, transcription, url_private, mimetype }: File, fetch: Fetch): Voice {
  return {
    seconds: duration_ms ? duration_ms / 1000 : null,
    transcribe: transcription ? () => Promise.resolve(transcription.preview.content) : null,
    audio: { mime: mimetype, download: fetch(url_private, mimetype) },
  };
}

/** Returns null unless the event is a person's message. In a channel, it may not be addressed to the bot. */
export function toInbound(
  payload: unknown,
  bot: string,
  fetch: Fetch,
): { message: InboundMessage; isAddressed: boolean } | null {
  const parsed = v.safeParse(MessageEvent, payload);
  if (!parsed.success) return null;
  const { type, bot_id, channel, channel_type, user, ts, thread_ts, text, files, attachments } = parsed.output.event;
  if (bot_id || user === bot) return null;
  const typed = plainText(text, bot).replace(/^[!！](?=\p{L}[\p{L}\p{N}_-]*(\s|$))/u, "/");
  // A clip that comes with text or other files is passed on as a file, so that nothing is dropped for its transcript.
  const recording = !typed && files.length === 1 && files[0]!.subtype === "slack_audio" ? files[0]! : null;
  const quoted = attachments.filter(({ is_share, is_msg_unfurl }) => is_share || is_msg_unfurl);
  const quote = {
    text: quoted.map((one) => plainText(one.text, bot)).join("\n"),
    ...attached(quoted.flatMap((one) => one.files), fetch),
  };
  return {
    isAddressed: channel_type === "im" || type === "app_mention" || text.includes(`<@${bot}>`),
    message: {
      // One mention comes as two events, which have only these in common.
      id: `${channel}:${ts}`,
      ...{ chat: threadName(channel, thread_ts), user, name: null, sentAt: Number(ts) * 1000, text: typed },
      ...attached(recording ? [] : files, fetch),
      voice: recording && voiceOf(recording, fetch),
      quote: quoted.length ? () => Promise.resolve(quote) : undefined,
    },
  };
}

export function toTap(payload: unknown): Tap | null {
  const parsed = v.safeParse(Click, payload);
  if (!parsed.success) return null;
  const { user, channel, message, actions } = parsed.output;
  const button = readButtonData(actions[0].value);
  const sender = { chat: threadName(channel.id, message.thread_ts), user: user.id, name: user.username || null };
  return button && { ...sender, ...button, card: `${channel.id}:${message.ts}`, needsUpdate: true };
}
