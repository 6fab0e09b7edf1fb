// lib/os is CodeMonkey's interface to the operating system: files, git, libc and the program's own installation.
// process/ inspects and ends processes, terminal/ has pseudo-terminals and the terminal emulator, and network/ opens
// HTTP ports and identifies the peers of sockets.
// This file starts the program again in another role, such as the daemon or a host, with the right environment.
import { shellQuote } from "../core/text/escape.ts";
import { LineSplitter } from "../core/text/lines.ts";
import type { WireError } from "../i18n/failure.ts";
import { every } from "../startup/mod.ts";
import { writeAll } from "./files.ts";
import { ensureUnpacked, isUnpacked, PACKED_VARIABLE, PROGRAM_DIR, restoreScript } from "./unpacked.ts";

export type Role =
  | "daemon"
  | "guard"
  | "sweep"
  | "host"
  | "relay"
  | "probe"
  | "land"
  | "run"
  | "keep"
  | "demo-agent"
  | "demo-project";

/** This variable is set on every process of a session. Its value is the session's id. */
export const SESSION_MARK = "CODEMONKEY_HOSTED_BY";
/**
 * This variable is set on the daemon, guardians and hosts. Its value is their home folder. These processes belong to no
 * session, whoever started them.
 */
export const SERVICE_MARK = "CODEMONKEY_SERVICE";
/**
 * The launcher sets this variable when the caller's working directory has been deleted and it has changed to `/`
 * instead.
 */
export const NO_CWD = "CODEMONKEY_NO_CWD";
/**
 * The packed executable's launcher sets these variables for Deno and CodeMonkey, and saves the caller's own values
 * under `SAVED_PREFIX`.
 */
const RUNTIME_VARIABLES = ["DENO_DIR", "DENO_NO_UPDATE_CHECK", "DENO_DISABLE_NODE_SHIM", PACKED_VARIABLE];
const SAVED_PREFIX = "CODEMONKEY_SAVED_";
const STOPPED_CHECK_MS = 3000;

/** The launcher uses the same flag. It keeps memory use flat while a long log is streamed. */
export const SMALL_HEAP_FLAG = "--v8-flags=--max-semi-space-size=2";

/** The path of one of the program's own files. */
export function programFilePath(relative: string): string {
  return `${PROGRAM_DIR}/${relative}`;
}

const DENO_RUN_ARGS = [
  "run",
  "-A",
  "--quiet",
  SMALL_HEAP_FLAG,
  "--cached-only",
  "--no-lock",
  "--node-modules-dir=manual",
  "--config",
];

/** Returns the command line that starts this program again right now. To start it later, use `selfScript`. */
export function selfCommand(role?: Role): string[] {
  ensureUnpacked();
  // If the executable has been deleted and restored, the system cannot report its path.
  const deno = Deno.env.has(PACKED_VARIABLE) ? programFilePath("deno") : Deno.execPath();
  const program = Deno.build.standalone
    ? []
    : [...DENO_RUN_ARGS, programFilePath("deno.json"), programFilePath("main.ts")];
  return [deno, ...program, ...role ? [`__${role}`] : []];
}

/** Shell code that starts this program again with the shell's arguments, even if the cache has been cleared by then. */
export function selfScript(): string {
  if (!Deno.env.has(PACKED_VARIABLE)) return immediateSelfScript();
  return `${restoreScript()}; exec "$dir/deno" ${DENO_RUN_ARGS.join(" ")} "$dir/deno.json" "$dir/main.ts" "$@"`;
}

/** The same as `selfScript`, for shell code that is run at once. It restores the cache only if that is needed now. */
export function immediateSelfScript(): string {
  return isUnpacked() ? `exec ${selfCommand().map(shellQuote).join(" ")} "$@"` : selfScript();
}

/** Returns the command line of a guardian: a shell that runs a session's host, and cleans up if the host dies. */
export function guardianCommand(sessionId: string): string[] {
  // The session's id is passed as the script's $0, so that `ps` shows it.
  const script = `/bin/sh -c "$1" sh __host "$0" || exec /bin/sh -c "$2" sh __sweep "$0"`;
  return ["/bin/sh", "-c", script, sessionId, immediateSelfScript(), selfScript()];
}

/** Returns the caller's environment as it was before the launcher changed it. */
export function callerEnv(): Record<string, string> {
  const { [NO_CWD]: _, ...env } = Deno.env.toObject();
  for (const name of RUNTIME_VARIABLES) {
    const saved = env[SAVED_PREFIX + name];
    if (saved === undefined) continue;
    delete env[SAVED_PREFIX + name];
    if (saved) env[name] = saved.slice(1);
    else delete env[name];
  }
  return env;
}

/** Changes a caller's environment as the launcher would, for starting this program again. `callerEnv` undoes this. */
export function selfEnv(env: Record<string, string>): Record<string, string> {
  const result: Record<string, string> = { ...env };
  for (const name of [...RUNTIME_VARIABLES, "CODEMONKEY_HOME"]) {
    const ours = Deno.env.get(name);
    if (!ours) continue;
    if (RUNTIME_VARIABLES.includes(name)) result[SAVED_PREFIX + name] = name in env ? `=${env[name]}` : "";
    result[name] = ours;
  }
  return result;
}

/**
 * Returns the minimal environment of CodeMonkey's background processes. It inherits no proxy, secret or other setting
 * from whoever started them.
 */
export function serviceEnv(home: string): Record<string, string> {
  const env: Record<string, string> = { CODEMONKEY_HOME: home, [SERVICE_MARK]: home, NO_COLOR: "1" };
  for (const name of ["HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", ...RUNTIME_VARIABLES]) {
    const value = Deno.env.get(name);
    if (value) env[name] = value;
  }
  // PATH is needed for git, which the daemon uses to save the worktree of a host that was killed.
  return {
    ...env,
    PATH: [...new Set(["/usr/bin", "/bin", ...Deno.env.get("PATH")?.split(":") ?? []])].filter((dir) =>
      dir.startsWith("/")
    ).join(":"),
  };
}

/**
 * Marks an environment for a program that works on a session's behalf, so that the program is found and ended if the
 * process that started it dies.
 */
export function withSessionMark(sessionId: string, { [SERVICE_MARK]: _, ...env }: Record<string, string>): typeof env {
  return { ...env, [SESSION_MARK]: sessionId };
}

export interface ServiceOptions {
  home: string;
  /** The file to which the service's stderr is appended. */
  log: string;
  /** Sends the service SIGTERM. */
  signal?: AbortSignal;
}

/** Sends a service its input. Resolves with its first line of output, or null if it ends without writing one. */
export type SpawnedService = (input: string) => Promise<string | null>;

/** Starts this program in a role, as a background process that outlives this one. */
export async function startService(
  role: Role,
  { args = [], input = "", ...options }: ServiceOptions & { args?: string[]; input?: string },
): Promise<string | null> {
  return await spawnService(immediateSelfScript(), [`__${role}`, ...args], options)(input);
}

/** Runs shell code with the given arguments, as a background process that outlives this one. */
export function spawnService(code: string, args: string[], { home, log, signal }: ServiceOptions): SpawnedService {
  // Descriptors that the caller left open, such as a lock held by cron's flock, must not stay open in the background.
  const script = `(umask 077; : >>"$0"); exec 2>>"$0" 3>&- 4>&- 5>&- 6>&- 7>&- 8>&- 9>&-; ${code}`;
  const child = new Deno.Command("/bin/sh", {
    args: ["-c", script, log, ...args],
    cwd: "/",
    clearEnv: true,
    env: serviceEnv(home),
    stdin: "piped",
    stdout: "piped",
    stderr: "null",
    detached: true,
    signal,
  }).spawn();
  const stdin = child.stdin.getWriter();
  return (input) => firstLineOf(child, Promise.all([stdin.write(new TextEncoder().encode(input)), stdin.close()]));
}

function continueGroup(leader: number): void {
  try {
    Deno.kill(-leader, "SIGCONT");
  } catch (error) {
    // The group has just ended. macOS reports that as a permission error while the group still has a zombie.
    if (!(error instanceof Deno.errors.NotFound || error instanceof Deno.errors.PermissionDenied)) throw error;
  }
}

async function firstLineOf(child: Deno.ChildProcess, inputSent: Promise<unknown>): Promise<string | null> {
  // Continue the service if it gets stopped, since no other process can notice that before it has a socket. Its process
  // group exists for as long as its stdout is open.
  using _watch = every(STOPPED_CHECK_MS, () => continueGroup(child.pid));
  try {
    await inputSent;
    const splitter = new LineSplitter();
    for await (const chunk of child.stdout) {
      const [line] = splitter.push(chunk);
      if (line !== undefined) return line;
    }
    return null;
  } catch (error) {
    // The service was killed before it had read its input.
    if (error instanceof Deno.errors.BrokenPipe) return null;
    throw error;
  } finally {
    child.unref();
  }
}

/** Writes a service's single line of output. The process that started the service may be gone by now. */
export function reportStartOutcome(outcome: unknown): void {
  try {
    writeAll(Deno.stdout, `${JSON.stringify(outcome)}\n`);
  } catch (error) {
    if (!(error instanceof Deno.errors.BrokenPipe)) throw error;
  }
}

/** The one line that a new daemon or host writes on stdout, once it is ready or has failed. */
export interface StartOutcome {
  error?: WireError;
}
