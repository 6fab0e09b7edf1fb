import type { SendError } from "../platform.ts";
import { codeOf } from "../transport/http.ts";
import type { TelegramWords } from "./words.ts";

type Cause = keyof TelegramWords["fixes"];

/** Telegram's own code is only an HTTP status, so we name a refusal after its description. */
const CODES_BY_DESCRIPTION: [code: string, description: RegExp][] = [
  ["webhook", /webhook is active|by setWebhook/i],
  ["not-modified", /message is not modified/i],
  ["message-gone", /message to edit not found|message can't be edited/i],
  ["topic-gone", /message thread not found|TOPIC_(CLOSED|DELETED)/i],
  ["no-topics", /not a forum|FORUM_MISSING|FORUM_DISABLED/i],
  ["topic-rights", /rights to (create|manage) (a )?topic/i],
  ["too-long", /too long|_TOO_LONG/i],
  ["buttons", /BUTTON_DATA_INVALID/i],
  ["migrated", /upgraded to a supergroup/i],
  ["no-chat", /chat not found/i],
  ["no-rights", /rights to send/i],
  ["too-big", /file is too big/i],
];

const CODES_BY_CAUSE: Record<Cause, (string | null)[]> = {
  network: [null],
  token: ["401", "404", "token-format"],
  conflict: ["409"],
  webhook: ["webhook"],
  tooFast: ["429"],
  blocked: ["403", "no-rights"],
  chat: ["no-chat", "bad-chat", "migrated"],
  tooLong: ["too-long"],
  buttons: ["buttons"],
  messageGone: ["message-gone"],
  topicGone: ["topic-gone"],
  topicRights: ["topic-rights"],
  tooBig: ["too-big"],
};

export const SEND_ERROR_KINDS: Partial<Record<Cause, SendError["kind"]>> = {
  token: "later",
  tooFast: "later",
  blocked: "later",
  tooLong: "too-long",
  buttons: "too-rich",
  topicGone: "no-thread",
};

export function codeOfRefusal(status: number, description: string): string {
  return CODES_BY_DESCRIPTION.find(([, pattern]) => pattern.test(description))?.[0] ?? String(status);
}

export function causeOfCode(code: string | null): Cause | undefined {
  return (Object.keys(CODES_BY_CAUSE) as Cause[]).find((cause) => CODES_BY_CAUSE[cause].includes(code));
}

export function causeOf(error: unknown): Cause | undefined {
  return causeOfCode(codeOf(error));
}
