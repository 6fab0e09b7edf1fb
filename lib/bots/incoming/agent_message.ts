// Builds what an agent is sent for a chat message: its text, the message that it quotes, its images and its files.
import { messageOf } from "../../core/async.ts";
import { randomHex } from "../../core/ids.ts";
import { MAX_ATTACHMENT_BYTES } from "../../core/limits.ts";
import type { Session } from "../../core/session/session.ts";
import { clip, escapeLine, escapeText } from "../../core/text/escape.ts";
import { makePrivateDir } from "../../os/files.ts";
import type { Download, MessageContent } from "../../platforms/platform.ts";
import { codeOf } from "../../platforms/transport/http.ts";
import { describeError } from "../../platforms/transport/problems.ts";
import type { AttachmentParam } from "../../protocol/params.ts";
import { type Exchange, UserFacingError } from "./exchange.ts";

const MAX_QUOTE_CHARS = 20_000;
/** With three bytes to a character, this still fits a file name. */
const MAX_NAME_CHARS = 60;

export interface AgentMessage {
  text: string;
  attachments: AttachmentParam[];
  /** What the sender has to know about the parts that the agent does not get. */
  notes: string[];
}

export function hasContent({ text, images, files }: MessageContent): boolean {
  return Boolean(text.trim() || images.length || files.length);
}

/** Keeps the end of the name, which has the extension, and nothing that a path or a shell would interpret. */
function safeFileName(name: string): string {
  const characters = [...name.replace(/[^\p{L}\p{N}._-]+/gu, "_")].slice(-MAX_NAME_CHARS);
  return characters.join("").replace(/^[.-]+$/, "") || "file";
}

async function readQuote(exchange: Exchange, session: Session, notes: string[]): Promise<MessageContent | null> {
  const { bot, message } = exchange;
  if (!message.quote) return null;
  try {
    const quote = session.agent === "shell" ? null : await message.quote();
    // An answer must reach the agent as it is: "2" picks a choice, and "2" with the question quoted does not.
    if (session.question && quote?.text.includes(session.id)) return null;
    if (quote && hasContent(quote)) return quote;
    notes.push(quote ? bot.words.quoteUnread(null) : bot.words.quoteNotTyped);
  } catch (error) {
    notes.push(bot.words.quoteUnread(bot.redact(messageOf(error))));
  }
  return null;
}

/** Downloads everything before it saves anything, so that a message that fails leaves no files behind. */
export async function buildAgentMessage(exchange: Exchange, session: Session, text: string): Promise<AgentMessage> {
  const { bot: { home, words }, message } = exchange;
  const notes: string[] = [];
  const quote = await readQuote(exchange, session, notes);
  const parts = quote ? [message, quote] : [message];
  let bytesLeft = MAX_ATTACHMENT_BYTES;
  const fetchBytes = async (download: Download): Promise<Uint8Array> => {
    const bytes = await download(bytesLeft).catch((error) => {
      throw new UserFacingError(
        codeOf(error) === "too-large"
          ? words.filesTooLarge(MAX_ATTACHMENT_BYTES / 2 ** 20)
          : words.notFetched(escapeLine(describeError(error))),
      );
    });
    bytesLeft -= bytes.length;
    return bytes;
  };
  const attachments: AttachmentParam[] = [];
  for (const image of parts.flatMap(({ images }) => images)) {
    attachments.push({ kind: "image", data: (await fetchBytes(image)).toBase64() });
  }
  const files: { name: string; bytes: Uint8Array }[] = [];
  for (const { name, download } of parts.flatMap(({ files }) => files)) {
    files.push({ name, bytes: await fetchBytes(download) });
  }

  // The files are kept with the session's other attachments, so they are removed with it.
  const paths = files.map(({ name, bytes }) => {
    const dir = `${home.session(session.id).attachments}/chat-${randomHex(8)}`;
    makePrivateDir(dir);
    const path = `${dir}/${safeFileName(name)}`;
    Deno.writeFileSync(path, bytes, { mode: 0o600, createNew: true });
    return path;
  });
  // A shell would run whatever is added to the text.
  if (session.agent === "shell") return { text, attachments, notes: [...notes, ...paths.map(words.fileSaved)] };

  // The bot's own messages have zero-width spaces in their links.
  const quoted = escapeText(clip(quote?.text.replaceAll("\u200b", "").trim() ?? "", MAX_QUOTE_CHARS));
  const paragraphs = [
    text.trim() ? text : attachments.length ? "See the attached image." : "",
    quoted && `Quoted message, for context:\n${quoted.replace(/^/gm, "> ")}`,
    ...paths.map((path) => `Attached file: ${path}`),
  ];
  return { text: paragraphs.filter(Boolean).join("\n\n"), attachments, notes };
}
