import type { SendError } from "../platform.ts";
import { codeOf } from "../transport/http.ts";
import type { SlackWords } from "./words.ts";

type Cause = keyof SlackWords["fixes"];

/** The error codes for each cause. Those with a hyphen are errors that we detect ourselves. */
const CODES_BY_CAUSE: Record<Exclude<Cause, "network">, string> = {
  token: "invalid_auth not_authed token_revoked token_expired account_inactive not_allowed_token_type token-format",
  scope: "missing_scope",
  socketMode: "link_disabled",
  connections: "shared-events",
  tooFast: "429 ratelimited rate_limited message_limit_exceeded",
  busy: "internal_error fatal_error service_unavailable request_timeout",
  invite: "not_in_channel restricted_action",
  messagesTab: "messages_tab_disabled",
  chat: "channel_not_found is_archived bad-chat",
  tooLong: "msg_too_long msg_blocks_too_long",
  blocks: "invalid_blocks invalid_blocks_format",
  messageGone: "message_not_found cant_update_message edit_window_closed",
  threadGone: "thread_not_found invalid_thread_ts cannot_reply_to_message restricted_action_thread_locked",
};

export const SEND_ERROR_KINDS: Partial<Record<Cause, SendError["kind"]>> = {
  token: "later",
  scope: "later",
  tooFast: "later",
  busy: "later",
  invite: "later",
  messagesTab: "later",
  tooLong: "too-long",
  blocks: "too-rich",
  threadGone: "no-thread",
};

export function causeOfCode(code: string | null): Cause | undefined {
  if (code === null) return "network";
  return Object.entries(CODES_BY_CAUSE).find(([, codes]) => codes.split(" ").includes(code))?.[0] as Cause | undefined;
}

export function causeOf(error: unknown): Cause | undefined {
  return causeOfCode(codeOf(error));
}
