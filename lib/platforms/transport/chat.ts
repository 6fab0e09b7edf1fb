// The names of chats: `user:<id>` or `group:<id>` on the platforms that address the two kinds differently, and
// `<chat>#<thread>` for a thread.
import { PlatformError } from "./http.ts";

export interface Chat {
  kind: "user" | "group";
  id: string;
}

export function chatName({ kind, id }: Chat): string {
  return `${kind}:${id}`;
}

/** Users paste chat names into `subscribers`, so a malformed name is an expected error. */
export function parseChat(name: string): Chat {
  const [, kind, id] = /^(user|group):(?!\.+$)(\S+)$/.exec(name) ?? [];
  if (!id) throw new PlatformError("bad-chat", `${JSON.stringify(name)} is neither user:<id> nor group:<id>`);
  return { kind: kind as Chat["kind"], id };
}

export function threadName(chat: string, thread: string | number | null | undefined): string {
  return thread ? `${chat}#${thread}` : chat;
}

export function splitThread(name: string): { chat: string; thread: string | null } {
  const at = name.indexOf("#");
  return at < 0 ? { chat: name, thread: null } : { chat: name.slice(0, at), thread: name.slice(at + 1) };
}

/** Returns the chat that a thread is in. A chat's own name is returned unchanged. */
export function wholeChat(name: string): string {
  return splitThread(name).chat;
}
