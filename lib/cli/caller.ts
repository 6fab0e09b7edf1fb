// Helpers that turn the caller's environment and arguments into the parameters of a daemon call.
import { absolutePath, processLoginEnv } from "../client/own_process.ts";
import type { Actor } from "../core/session/session.ts";
import { shellQuote } from "../core/text/escape.ts";
import type { Cli } from "./cli.ts";

export function callerParams(cli: Cli): { env: Record<string, string>; umask: number; actor: Actor } {
  return { ...processLoginEnv(), actor: cli.actorParams().actor };
}

/** The parameters of a call that acts on a session's work, and must take effect only once. */
export function operationParams(cli: Cli): ReturnType<typeof callerParams> & { callId: string } {
  return { ...processLoginEnv(), ...cli.actorParams() };
}

/** Makes a program's path absolute. A name without a slash is left as it is, to be looked up on the PATH. */
export function programPath(program?: string): string | undefined {
  return program?.includes("/") ? absolutePath(program) : program;
}

/** Builds a shell line. A single word is already one. Several words are a program and its arguments, and are quoted. */
export function shellLine(words: string[]): string {
  return words.length === 1 ? words[0]! : words.map(shellQuote).join(" ");
}
