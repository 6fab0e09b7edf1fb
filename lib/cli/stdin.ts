// Reads a prompt or a message that is piped to a command.
import { abortable } from "../core/async.ts";
import { MAX_MESSAGE_BYTES } from "../core/limits.ts";
import { readUpTo } from "../core/read_up_to.ts";
import { failure } from "../i18n/failure.ts";
import type { Cli } from "./cli.ts";

/**
 * How long to wait for stdin before warning. Many programs give their child process a pipe that they never write to or
 * close.
 */
const WARN_AFTER_SECONDS = 3;

function decode(bytes: Uint8Array | null): string {
  if (!bytes) throw failure("usage", "messageTooLong");
  // Text never contains a zero byte. UTF-16 does, and might otherwise be accepted as valid UTF-8.
  if (bytes.includes(0)) throw failure("usage", "stdinNotUtf8");
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n").replace(/\n$/, "");
  } catch {
    throw failure("usage", "stdinNotUtf8");
  }
}

async function readText(onData?: () => void): Promise<string> {
  return decode(await readUpTo(Deno.stdin.readable, MAX_MESSAGE_BYTES, onData));
}

/** Unlike `settlesWithin`, this does not load Node's timers, which would delay every run. */
function endsWithin(reading: Promise<string>, seconds: number): Promise<boolean> {
  const late = AbortSignal.timeout(Math.ceil(seconds * 1000));
  return abortable(reading, late).then(() => true, (error) => error === late.reason ? false : Promise.reject(error));
}

/** Returns the message as it was given, or the text on stdin if the message is `-`. */
export async function messageFrom(text: string): Promise<string> {
  return text === "-" ? await readText() : text;
}

/** Returns a run's prompt followed by any piped text. Stdin must end within `limit` seconds, where 0 means no limit. */
export async function promptWithStdin(cli: Cli, prompt: string, limit: number): Promise<string> {
  if (prompt !== "-" && Deno.stdin.isTerminal()) return prompt;
  let hasData = false;
  const reading = readText(() => hasData = true);
  if (prompt !== "-" && !await endsWithin(reading, WARN_AFTER_SECONDS)) {
    cli.warn(hasData ? cli.t.stdinGoesOn : cli.t.stdinSilent(WARN_AFTER_SECONDS));
    if (!hasData) return prompt;
  }
  if (limit && !await endsWithin(reading, limit)) throw failure("timeout", "stdinStalled", limit);
  const piped = await reading;
  return prompt === "-" ? piped : piped.trim() ? `${prompt}\n\n${piped}` : prompt;
}
