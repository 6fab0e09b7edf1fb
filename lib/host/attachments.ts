import { randomHex } from "../core/ids.ts";
import type { Attachment } from "../core/session.ts";
import { makePrivateDir } from "../store/files.ts";

/** Copies files into the session's folder: a queued message must not change, or break, when the originals do. */
export function keepAttachments(dir: string, attachments: Attachment[]): Attachment[] {
  return attachments.map((attachment) => {
    const path = `${dir}/${randomHex(8)}.${attachment.mime.split("/")[1]}`;
    makePrivateDir(dir);
    Deno.writeFileSync(path, Deno.readFileSync(attachment.path), { mode: 0o600 });
    return { ...attachment, path };
  });
}
