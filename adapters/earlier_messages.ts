import { clip } from "../lib/core/text/escape.ts";
import type { EarlierMessage } from "./contract.ts";

const MAX_MESSAGES = 500;
const MAX_CHARS = 20_000;

/** Returns as much of a conversation as a session's log takes in. The agent itself still has all of it. */
export function latestMessages(messages: EarlierMessage[]): EarlierMessage[] {
  return messages.filter(({ text }) => text.trim()).slice(-MAX_MESSAGES)
    .map(({ role, text }) => ({ role, text: clip(text, MAX_CHARS) }));
}
