import { nextOf } from "../run/fixture.ts";
import type { Sandbox } from "../support/sandbox.ts";

/** A shell loop that lasts until the test makes the file. */
export const until = (file: string) => `until [ -e ${file} ]; do sleep 0.05; done`;

/** Starts the stand-in, which echoes each message, with a reader of its events. */
export async function watched(cm: Sandbox, ...flags) {
  const session = await cm.json("start", "fake", ...flags);
  const events = cm.follow("logs", session.id, "--follow", "--json");
  return { ...session, next: (type) => nextOf(events, type), [Symbol.asyncDispose]: events[Symbol.asyncDispose] };
}
