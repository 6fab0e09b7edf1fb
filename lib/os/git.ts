import { Buffer } from "node:buffer";
import { settlesWithin } from "../core/async.ts";
import { type GitCause, gitReason } from "../i18n/en/git.ts";
import { type Failure, failure } from "../i18n/failure.ts";
import { inOwnSession } from "../startup/mod.ts";
import { pathExists } from "./files.ts";
import { gitCauseOf } from "./git_cause.ts";
import { signalProcess } from "./process/processes.ts";
import { which } from "./which.ts";

/** Long enough to check out a very large repository. Only a git filter that hangs should ever reach this limit. */
const TIMEOUT_MS = 10 * 60_000;
const MAX_STDERR_BYTES = 64 * 1024;
const MAX_SYNC_OUTPUT_BYTES = 32 * 1024 * 1024;
/** The signals with which another process ends git, as a host does when its session ends. */
const ENDING_SIGNALS = ["SIGTERM", "SIGKILL", "SIGINT", "SIGHUP"];

/**
 * The GIT_ variables that are passed on. The others select a repository, change what a command does, or turn on
 * tracing.
 */
const KEPT_VARIABLES =
  /^GIT_(CONFIG_(?!PARAMETERS)|(AUTHOR|COMMITTER)_(NAME|EMAIL)|EXEC_PATH|CEILING|DISCOVERY|SS[HL]|LFS_)/;
const FIXED_VARIABLES = { GIT_TERMINAL_PROMPT: "0", GIT_OPTIONAL_LOCKS: "0", GIT_EDITOR: "false", LC_ALL: "C" };
const SETTINGS = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=",
  "core.ignoreStat=false",
  "core.quotePath=false",
  "core.safecrlf=false",
  // A split index stores its larger part in the repository, even when the index itself is a scratch file.
  "core.splitIndex=false",
  "core.untrackedCache=false",
  "commit.gpgSign=false",
  "gc.auto=0",
  "maintenance.auto=false",
  "submodule.recurse=false",
];

export interface RunOptions {
  env: Record<string, string>;
  /** Extra variables, which are added after `env` has been filtered. */
  variables?: Record<string, string>;
  settings?: string[];
  input?: Uint8Array | ReadableStream<Uint8Array>;
  /** Git is stopped once it has printed more than this. */
  maxBytes?: number;
  timeoutMs?: number;
}

export interface GitResult {
  /** Null if git could not be started, or timed out. */
  code: number | null;
  stdout: Buffer;
  stderr: string;
  cut: boolean;
}

/** Its message says in our own words why git failed, and can be put into another message. */
export class GitError extends Error {
  override name = "GitError";
  readonly command: string[];
  readonly exitCode: number | null;
  readonly stderr: string;
  readonly why: [GitCause, string];

  constructor(args: string[], result: GitResult) {
    const why = gitCauseOf(result.stderr, result.code);
    super(gitReason(...why));
    this.command = ["git", ...args];
    this.exitCode = result.code;
    this.stderr = result.stderr;
    this.why = why;
  }

  toFailure(): Failure {
    return failure("failed", "gitFailed", ...this.why);
  }
}

export function findGit(env: Record<string, string>): string | null {
  return which("git", env, "/");
}

function invocation(
  dir: string,
  args: string[],
  { env, variables, settings = [] }: Pick<RunOptions, "env" | "variables" | "settings">,
): { args: string[]; cwd: string; env: Record<string, string> } {
  const kept = Object.entries(env).filter(([name]) => !name.startsWith("GIT_") || KEPT_VARIABLES.test(name));
  return {
    args: ["--no-pager", "-C", dir, ...[...SETTINGS, ...settings].flatMap((setting) => ["-c", setting]), ...args],
    cwd: "/",
    env: { ...Object.fromEntries(kept), ...FIXED_VARIABLES, ...variables },
  };
}

/** Runs a quick git query for code that cannot await. `cut` means that git timed out or printed too much. */
export function tryGitSync(
  dir: string,
  args: string[],
  { env, input, timeoutMs }: { env: Record<string, string>; input: string; timeoutMs: number },
): { code: number | null; stdout: string; cut: boolean } {
  const program = findGit(env);
  if (!program) return { code: null, stdout: "", cut: false };
  const { args: words, ...place } = invocation(dir, args, { env, variables: { GIT_NO_LAZY_FETCH: "1" } });
  // Deno's own `outputSync` supports neither input nor a timeout. Node's module is slow to load, so it is loaded only
  // here.
  const { status, stdout } = process.getBuiltinModule("node:child_process").spawnSync(program, words, {
    ...place,
    input,
    encoding: "utf8",
    timeout: timeoutMs,
    maxBuffer: MAX_SYNC_OUTPUT_BYTES,
  });
  return { code: status, stdout, cut: status === null };
}

/** A command that only uses refs, trees, the index and the names of files never starts a filter. */
function mayStartFilter([command, ...args]: string[]): boolean {
  if (command === "diff-index") return !args.includes("--cached");
  return !["rev-parse", "ls-files", "ls-tree", "mktree", "rev-list", "for-each-ref"].includes(command!);
}

/**
 * Runs git without hooks, prompts or signing. The caller has to check the exit code. Throws if git was ended from
 * outside, because its exit code would then be mistaken for an answer.
 */
export async function tryGit(dir: string, args: string[], options: RunOptions): Promise<GitResult> {
  const { env, input, maxBytes = Infinity, timeoutMs = TIMEOUT_MS } = options;
  const failedResult = (stderr: string): GitResult => ({ code: null, stdout: Buffer.alloc(0), stderr, cut: false });
  const program = findGit(env);
  if (!program) return failedResult("git is not on the PATH");
  // Without a terminal no filter can prompt, and in a separate process group the filters can be ended along with git.
  const mayFilter = mayStartFilter(args);
  const { args: words, ...place } = invocation(dir, args, options);
  const { command, detached } = mayFilter
    ? inOwnSession([program, ...words], pathExists)
    : { command: [program, ...words], detached: false };
  const child = new Deno.Command(command[0]!, {
    ...place,
    args: command.slice(1),
    clearEnv: true,
    detached,
    stdin: input ? "piped" : "null",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  const finished = Promise.all([
    child.status,
    readUpTo(child.stdout, maxBytes, "close"),
    readUpTo(child.stderr, MAX_STDERR_BYTES, "drain"),
    input && writeInput(child.stdin, input),
  ]);
  if (!await settlesWithin(finished, timeoutMs)) {
    // On SIGTERM git removes its lock files.
    signalProcess(mayFilter ? -child.pid : child.pid, "SIGTERM");
    await child.status;
    return failedResult(`no answer within ${timeoutMs} ms`);
  }
  const [{ code, signal }, stdout, stderr] = await finished;
  const result = { code, stdout, stderr: stderr.toString(), cut: false };
  if (stdout.length > maxBytes) return { ...result, code: 0, stdout: stdout.subarray(0, maxBytes), cut: true };
  if (signal && ENDING_SIGNALS.includes(signal)) throw new GitError(args, result);
  return result;
}

/** Runs git, and throws unless it succeeds. */
export async function runGit(dir: string, args: string[], options: RunOptions): Promise<GitResult> {
  const result = await tryGit(dir, args, options);
  if (result.code !== 0) throw new GitError(args, result);
  return result;
}

/** Runs git, and returns its output without the final newline. */
export async function git(dir: string, args: string[], options: RunOptions): Promise<string> {
  return textOf(await runGit(dir, args, options));
}

/** Runs a git command that answers "no" with exit code 1, and throws on any other failure. */
export async function askGit(dir: string, args: string[], options: RunOptions): Promise<GitResult> {
  const result = await tryGit(dir, args, options);
  if (result.code !== 0 && result.code !== 1) throw new GitError(args, result);
  return result;
}

/** Like `askGit`, but returns null for "no", and otherwise the output. */
export async function gitOrNull(dir: string, args: string[], options: RunOptions): Promise<string | null> {
  const result = await askGit(dir, args, options);
  return result.code === 0 ? textOf(result) : null;
}

export function textOf({ stdout }: GitResult): string {
  return stdout.toString().replace(/\n$/, "");
}

async function readUpTo(stream: ReadableStream<Uint8Array>, limit: number, then: "close" | "drain"): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream) {
    if (size <= limit) chunks.push(chunk);
    size += chunk.length;
    if (size > limit && then === "close") break;
  }
  return Buffer.concat(chunks);
}

async function writeInput(stdin: WritableStream<Uint8Array>, input: NonNullable<RunOptions["input"]>): Promise<void> {
  try {
    await (input instanceof ReadableStream ? input : ReadableStream.from([input])).pipeTo(stdin);
  } catch (error) {
    // A broken pipe means that git exited before it had read all its input. Its exit code says why.
    if (!(error instanceof Deno.errors.BrokenPipe)) throw error;
  }
}
