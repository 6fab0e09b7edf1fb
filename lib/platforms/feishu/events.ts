// Handles Feishu's message and card events, which are the same over the long connection and the webhook.
import * as v from "valibot";
import {
  type Download,
  MAX_VOICE_BYTES,
  MAX_VOICE_SECONDS,
  type MessageContent,
  type PlatformContext,
  type Voice,
} from "../platform.ts";
import { threadName } from "../transport/chat.ts";
import type { ProblemTracker } from "../transport/problems.ts";
import type { Api } from "./api.ts";
import { type Content, readContent, readQuotedContent } from "./content.ts";
import { renderTapAnswer } from "./render.ts";
import type { Threads } from "./threads.ts";

const id = v.pipe(v.string(), v.regex(/^[\w-]{1,128}$/));
const optionalId = v.fallback(v.nullable(id), null);
const Message = v.object({
  header: v.object({ event_type: v.literal("im.message.receive_v1") }),
  event: v.object({
    sender: v.object({ sender_id: v.object({ open_id: id }), sender_type: v.literal("user") }),
    message: v.object({
      message_id: id,
      chat_id: id,
      root_id: optionalId,
      parent_id: optionalId,
      thread_id: optionalId,
      chat_type: v.string(),
      message_type: v.string(),
      create_time: v.pipe(v.string(), v.regex(/^\d{1,15}$/), v.transform(Number)),
      content: v.string(),
      mentions: v.nullish(
        v.array(v.object({ key: v.string(), name: v.string(), id: v.object({ open_id: v.nullish(v.string()) }) })),
        [],
      ),
    }),
  }),
});
const Click = v.object({
  header: v.object({ event_type: v.literal("card.action.trigger") }),
  event: v.object({
    operator: v.object({ open_id: id }),
    action: v.object({ value: v.object({ request: v.string(), choice: v.picklist(["allow", "always", "deny"]) }) }),
    context: v.object({ open_message_id: id, open_chat_id: id }),
  }),
});
const AnyEvent = v.object({ header: v.object({ event_type: v.pipe(v.string(), v.maxLength(100)) }) });

/** Handles an event, and returns the body of its acknowledgement. If it throws, Feishu delivers the event again. */
export type EventHandler = (envelope: unknown) => Promise<object | undefined>;

export function createEventHandler(
  api: Api,
  threads: Threads,
  problems: ProblemTracker,
  context: PlatformContext,
): EventHandler {
  const file = (message: string, key: string, type: "image" | "file"): Download => (maxBytes) =>
    problems.track("download", () => api.download(message, key, type, maxBytes));

  function voiceOf(message: string, { file_key, duration }: NonNullable<Content["audio"]>): Voice {
    const download = file(message, file_key, "file");
    return {
      seconds: duration === null ? null : duration / 1000,
      audio: { mime: "audio/ogg", download },
      async transcribe() {
        const { decodeOggOpus } = await import("./ogg_opus.ts");
        return api.recognizeSpeech(await decodeOggOpus(await download(MAX_VOICE_BYTES), MAX_VOICE_SECONDS));
      },
    };
  }

  function contentOf(message: string, content: Content | null): MessageContent {
    return {
      text: content?.text ?? "",
      images: content?.imageKeys.map((key) => file(message, key, "image")) ?? [],
      files: content?.files.map((one) => ({ name: one.file_name, download: file(message, one.file_key, "file") })) ??
        [],
    };
  }

  async function fetchQuote(id: string): Promise<MessageContent> {
    const { msg_type, body, mentions } = await problems.track("download", () => api.message(id));
    return contentOf(
      id,
      readQuotedContent(msg_type, body.content, new Map(mentions.map(({ key, name }) => [key, name]))),
    );
  }

  async function onMessage({ sender, message }: v.InferOutput<typeof Message>["event"]): Promise<void> {
    const { message_id: id, message_type: type, mentions, root_id, parent_id, thread_id } = message;
    const isGroup = message.chat_type !== "p2p";
    threads.noteChat(message.chat_id, isGroup);
    // A thread is named after its first message, because that is what the reply API takes.
    const chat = threadName(message.chat_id, thread_id && (root_id ?? id));
    const from = { chat, user: sender.sender_id.open_id, name: null };
    const botOpenId = mentions.length ? await problems.track("download", () => api.botOpenId()) : null;
    // An app with a wider scope receives every message in a group, so ignore those that are not meant for the bot.
    if (isGroup && !mentions.some((mention) => mention.id.open_id === botOpenId) && !context.listensTo?.(from)) {
      return context.log(`in ${chat}: ${id}: not addressed to the bot`);
    }
    const names = new Map(mentions.map(({ key, name, id }) => [key, id.open_id === botOpenId ? "" : name]));
    const content = readContent(type, message.content, names);
    // Every message in a thread has the thread's first message as its parent, which is not a quote.
    const quoted = thread_id && parent_id === root_id ? null : parent_id;
    context.onMessage({
      ...{ ...from, id, sentAt: message.create_time },
      ...contentOf(id, content),
      quote: quoted ? () => fetchQuote(quoted) : undefined,
      voice: content?.audio ? voiceOf(id, content.audio) : null,
      unsupported: content ? undefined : type,
    });
  }

  return async (envelope) => {
    const [message, click] = [v.safeParse(Message, envelope), v.safeParse(Click, envelope)];
    if (message.success) await onMessage(message.output.event);
    else if (click.success) {
      const { operator, action, context: { open_chat_id: chat, open_message_id: card } } = click.output.event;
      return renderTapAnswer(await context.onTap({ chat, user: operator.open_id, name: null, card, ...action.value }));
    } else {
      const type = v.is(AnyEvent, envelope) ? envelope.header.event_type : "unknown format";
      context.log(`ignored an event: ${type}`);
    }
  };
}
