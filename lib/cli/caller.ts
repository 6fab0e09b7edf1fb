import { shellQuote } from "../core/escape.ts";
import type { Actor } from "../core/session.ts";
import { failure } from "../i18n/failure.ts";
import { callerEnv, NO_CWD } from "../os/self.ts";
import type { Cli } from "./cli.ts";

/** What a session takes over from whoever starts or resumes it. */
export function callerOf(cli: Cli): { env: Record<string, string>; umask: number; actor: Actor } {
  return { env: callerEnv(), umask: Deno.umask(), actor: cli.signed().actor };
}

/** The daemon has another directory. A shell leaves the tilde alone in `--dir=~/project`. */
export function absolute(path = "."): string {
  const expanded = path.replace(/^~(?=\/|$)/, (tilde) => Deno.env.get("HOME") ?? tilde);
  if (!expanded.startsWith("/") && Deno.env.has(NO_CWD)) throw failure("usage", "cwdGone");
  return expanded === "." ? Deno.cwd() : expanded.startsWith("/") ? expanded : `${Deno.cwd()}/${expanded}`;
}

/** A bare name is for the PATH to find. */
export function programPath(program?: string): string | undefined {
  return program?.includes("/") ? absolute(program) : program;
}

/** One word is a shell line. Several are a program and its arguments. */
export function shellLine(words: string[]): string {
  return words.length === 1 ? words[0]! : words.map(shellQuote).join(" ");
}
