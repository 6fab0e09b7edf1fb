import type { SendError } from "../platform.ts";
import type { FeishuWords } from "./words.ts";

export type Cause = keyof FeishuWords["fixes"];

/** The error codes for each cause. Numbers are Feishu's codes, and names are errors that we detect ourselves. */
const CODES_BY_CAUSE: Record<Exclude<Cause, "network">, string> = {
  appId: "app-id",
  credentials: "514 10003 10015 1000040345 1000040346",
  appDisabled: "10014",
  host: "1000040351",
  connections: "1000040350",
  busy: "1 1000040343",
  token: "99991663 99991664 99991671",
  scope: "99991672 230027",
  tooFast: "11232 11233 11247 99991400 230020",
  ipAllowlist: "99991401",
  quota: "99991403",
  chat: "230002",
  chatId: "230001",
  botAbility: "230006",
  availability: "230013",
  tooLong: "230025",
  tooRich: "230099",
  content: "230022",
  dataLoss: "230028",
  threadGone: "230011 230019",
  noThreads: "230071 230072",
  signature: "signature",
  verification: "verification",
  clock: "stale",
};

/**
 * How each cause affects a message. A cause that a person can fix counts as `later`, so that messages are held until
 * then.
 */
export const SEND_ERROR_KINDS: Partial<Record<Cause, SendError["kind"]>> = {
  tooLong: "too-long",
  tooRich: "too-rich",
  threadGone: "no-thread",
  noThreads: "no-thread",
  tooFast: "later",
  token: "later",
  credentials: "later",
  appDisabled: "later",
  scope: "later",
  ipAllowlist: "later",
  quota: "later",
};

/** Returns the cause of an error code. A null code means that Feishu did not answer. */
export function causeOfCode(code: string | null): Cause | undefined {
  if (code === null) return "network";
  return Object.entries(CODES_BY_CAUSE).find(([, codes]) => codes.split(" ").includes(code))?.[0] as Cause | undefined;
}
