import { MAX_MESSAGE_BYTES } from "../core/limits.ts";
import { failure } from "../i18n/failure.ts";

export function checkMessage(text: string): void {
  if (text.trim() === "") throw failure("usage", "emptyMessage");
  if (new TextEncoder().encode(text).length > MAX_MESSAGE_BYTES) throw failure("usage", "messageTooLong");
}
