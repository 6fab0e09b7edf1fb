import type { SendError } from "../platform.ts";
import { codeOf } from "../transport/http.ts";
import type { DingtalkWords } from "./words.ts";

type Cause = keyof DingtalkWords["fixes"];

/** The error codes for each cause. DingTalk's older API host uses numbers, and its newer one uses names. */
const CODES_BY_CAUSE: Record<Cause, RegExp> = {
  network: /^$/,
  credentials: /^(authFailed|invalidClientIdOrSecret|InvalidAuthentication|401)$/,
  noApp: /^no-app$/,
  permission: /AccessTokenPermissionDenied$/,
  ipAllowlist: /IpNotInWhiteList$/,
  allowance: /ApiCountLimit/,
  incomingQuota: /^20001$/,
  tooFast: /QpsLimit|too\.?fast$|^too\.many\.(group|people)$|^(90030|130101|410100|660026|429)$/i,
  robot: /robotCode|^(bot\.stopped|400102)$/,
  chat: /staffId|userIds|openConversationId|^group\.disbanded$/,
  chatName: /^bad-chat$/,
  address: /^(300001|300005|400101)$/,
  security: /^310000$/,
  content: /^43010[1-4]$/,
  tooLong: /tooLong$|^(460101|413)$/,
  signature: /^(signature|replayed)$/,
  clock: /^stale$/,
};

export function causeOfCode(code: string | null): Cause | undefined {
  return (Object.keys(CODES_BY_CAUSE) as Cause[]).find((cause) => CODES_BY_CAUSE[cause].test(code ?? ""));
}

export function causeOf(error: unknown): Cause | undefined {
  return causeOfCode(codeOf(error));
}

/**
 * How each cause affects a message. The message is held (`later`) if a person can fix the cause. It is also held if
 * only the API is blocked, because the chat's next message brings a reply address.
 */
export const SEND_ERROR_KINDS: Partial<Record<Cause, SendError["kind"]>> = {
  tooLong: "too-long",
  tooFast: "later",
  credentials: "later",
  address: "later",
  security: "later",
  noApp: "later",
  permission: "later",
  ipAllowlist: "later",
  allowance: "later",
  incomingQuota: "later",
  robot: "later",
  chat: "later",
};
