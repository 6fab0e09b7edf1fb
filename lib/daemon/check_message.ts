import { basename } from "node:path";
import { messageOf } from "../core/async.ts";
import { MAX_ATTACHMENT_BYTES, MAX_MESSAGE_BYTES } from "../core/limits.ts";
import type { Attachment } from "../core/session.ts";
import { failure } from "../i18n/failure.ts";
import { readAt } from "../store/line_file.ts";

/** How each format's first bytes read, in hex. A model refuses a file whose stated type is not its real one. */
const FORMATS: Record<Attachment["kind"], Record<string, [mime: string, start: RegExp]>> = {
  image: {
    png: ["image/png", /^89504e47/],
    jpg: ["image/jpeg", /^ffd8ff/],
    gif: ["image/gif", /^47494638/],
    webp: ["image/webp", /^52494646.{8}57454250/],
  },
  audio: {
    wav: ["audio/wav", /^52494646.{8}57415645/],
    mp3: ["audio/mpeg", /^(494433|ff[ef])/],
    ogg: ["audio/ogg", /^4f676753/],
    flac: ["audio/flac", /^664c6143/],
    m4a: ["audio/mp4", /^.{8}66747970/],
  },
};

/** Null for what is not a regular file. */
function inspectFile(path: string): { size: number; start: string } | null {
  try {
    const { isFile, size } = Deno.statSync(path);
    if (!isFile) return null;
    using file = Deno.openSync(path);
    return { size, start: readAt(file, 0, 12).toHex() };
  } catch (error) {
    throw failure("usage", "attachmentUnreadable", path, messageOf(error));
  }
}

export function checkedAttachments(files: Pick<Attachment, "kind" | "path">[] = []): Attachment[] {
  let total = 0;
  return files.map(({ kind, path }) => {
    const file = inspectFile(path);
    if (!file) throw failure("usage", "attachmentNotAFile", path);
    const { size, start } = file;
    if ((total += size) > MAX_ATTACHMENT_BYTES) throw failure("usage", "attachmentsTooLarge");
    const [mime] = Object.values(FORMATS[kind]).find(([, signature]) => signature.test(start)) ?? [];
    if (!mime) throw failure("usage", "attachmentFormat", path, Object.keys(FORMATS[kind]).join(", "));
    return { kind, mime, name: basename(path), path };
  });
}

export function checkMessage(text: string): void {
  if (text.trim() === "") throw failure("usage", "emptyMessage");
  if (new TextEncoder().encode(text).length > MAX_MESSAGE_BYTES) throw failure("usage", "messageTooLong");
}
