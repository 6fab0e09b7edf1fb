import type { SendError } from "../platform.ts";
import { codeOf, PlatformError } from "../transport/http.ts";
import { describeError, toSendError } from "../transport/problems.ts";
import type { QqWords } from "./words.ts";

type Cause = keyof QqWords["fixes"];

/** The error codes for each cause. The four-digit codes are the gateway's WebSocket close codes. */
const CODES_BY_CAUSE: Record<Cause, (number | string | null)[]> = {
  network: [null],
  credentials: [10004, 100007, 100016],
  token: [401, 4004, 11241, 11243, 11244, 40011027],
  ipAllowlist: [11298, 40023002],
  intents: [4013, 4014],
  delisted: [4914],
  banned: [4915],
  spent: [304027, 304103, 40034005, 40034024, 40034025, 40034026, 40034027, 40034128],
  repeated: [40054005],
  proactive: [40034102, 40034105, 40054013],
  tooFast: [429, 22009, 100001, 100017, 40023001, 40034100, 40054006],
  chat: [40034101, 40054002, 40054003, 40054004, "bad-chat"],
  link: [304003, 40034028, 40054010],
  tooLong: [40054007, 40054018],
  content: [40034006],
  buttons: [50056, 304036, 304057, 305007, 40034012, 40034127],
  signature: ["signature", "challenge"],
  clock: ["stale"],
};

export function causeOfCode(code: string | null): Cause | undefined {
  return (Object.keys(CODES_BY_CAUSE) as Cause[]).find((cause) =>
    CODES_BY_CAUSE[cause].map(String).includes(String(code))
  );
}

export function causeOf(error: unknown): Cause | undefined {
  return causeOfCode(codeOf(error));
}

const SEND_ERROR_KINDS: Partial<Record<Cause, SendError["kind"]>> = {
  tooLong: "too-long",
  credentials: "later",
  token: "later",
  spent: "later",
  proactive: "later",
  tooFast: "later",
  ipAllowlist: "later",
  chat: "failed",
  link: "failed",
  content: "failed",
};

export function classifySendError(error: unknown): Error {
  const cause = causeOf(error);
  // QQ also answers 500 to a message that it will never accept. Holding it forever would block all later messages, so
  // this returns a plain error, which is retried only a few times.
  const unexplained = !cause && error instanceof PlatformError && error.status === 500;
  return unexplained ? new Error(describeError(error)) : toSendError(error, cause, SEND_ERROR_KINDS);
}
