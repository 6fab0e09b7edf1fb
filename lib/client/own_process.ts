// What a frontend on the daemon's machine reads from its own process: the environment, the user and the working
// directory.
import { randomHex } from "../core/ids.ts";
import type { Actor } from "../core/session/session.ts";
import { failure } from "../i18n/failure.ts";
import type { LoginEnv } from "../os/login.ts";
import { callerEnv, NO_CWD } from "../os/self.ts";

/** Returns the environment and umask that a session inherits from the process that starts or resumes it. */
export function processLoginEnv(): LoginEnv {
  return { env: callerEnv(), umask: Deno.umask() };
}

/** A container's user may have no entry in the user database. */
function loginName(): string {
  try {
    // deno-lint-ignore no-process-global
    return process.getBuiltinModule("node:os").userInfo().username;
  } catch {
    return `uid ${Deno.uid()}`;
  }
}

/** Returns the fields that identify a call that changes something: who makes it, and a new call id. */
export function actorParamsFor(frontend: string): { actor: Actor; callId: string } {
  const by = Deno.env.get("USER") || Deno.env.get("LOGNAME") || loginName();
  return { actor: { by, frontend }, callId: randomHex(16) };
}

/**
 * Makes a path absolute, because the daemon has a different working directory. It also expands a leading tilde, which a
 * shell does not do in `--dir=~/project`.
 */
export function absolutePath(path = "."): string {
  const expanded = path.replace(/^~(?=\/|$)/, (tilde) => Deno.env.get("HOME") ?? tilde);
  if (!expanded.startsWith("/") && Deno.env.has(NO_CWD)) throw failure("usage", "cwdGone");
  return expanded === "." ? Deno.cwd() : expanded.startsWith("/") ? expanded : `${Deno.cwd()}/${expanded}`;
}
