// The two ways to run opencode's server: by itself, or inside its terminal program.
import { Changes, delay, settlesWithin } from "../../lib/core/async.ts";
import type { Exit } from "../../lib/core/session.ts";
import { failure } from "../../lib/i18n/failure.ts";
import { signalProcess } from "../../lib/os/processes.ts";
import type { LaunchContext, Terminal } from "../contract.ts";
import { describeExit, lastWords } from "../last_words.ts";
import { Api } from "./api.ts";

const LOOPBACK = "127.0.0.1";
const KEPT_OUTPUT = 8192;
/** A child can hold the pipe open after the server has gone. */
const LAST_OUTPUT_MS = 300;
/** While it boots, the server accepts connections that it never answers. */
const HEALTH_TIMEOUT_MS = 1000;
const HEALTH_RETRY_MS = 100;
const STOP_GRACE_MS = 2000;

/** A program whose end matters to the session. */
export interface Running {
  pid: number;
  exited: Promise<Exit>;
  lastWords(): Promise<string>;
}

export interface Server extends Running {
  api: Api;
  /** The terminal that it runs in, if any. */
  terminal?: Terminal;
}

export function runningIn(terminal: Terminal): Running {
  return {
    pid: terminal.pid,
    exited: terminal.exited,
    async lastWords() {
      await terminal.settled({ firstMs: 50, quietMs: 50, limitMs: LAST_OUTPUT_MS });
      return lastWords(terminal.text());
    },
  };
}

/** Waits for a step of start-up, or fails with the program's last words if that ends first. */
export function whileRunning<T>(program: Running, step: Promise<T>): Promise<T> {
  const died = program.exited.then(async (exit) => {
    throw failure("failed", "agentDied", "opencode", describeExit(exit), await program.lastWords());
  });
  // A step fails when the program dies under it, and the death is the better explanation.
  return Promise.race([
    died,
    step.catch((error) => Promise.race([died, delay(LAST_OUTPUT_MS * 2)]).then(() => Promise.reject(error))),
  ]);
}

export async function stop({ pid, exited }: Running): Promise<void> {
  signalProcess(pid, "SIGTERM");
  if (!await settlesWithin(exited, STOP_GRACE_MS)) signalProcess(pid, "SIGKILL");
  await exited;
}

export async function startServer(
  context: LaunchContext,
  args: string[],
  env: Record<string, string>,
): Promise<Server> {
  const child = new Deno.Command(context.command[0]!, {
    args: ["serve", "--hostname", LOOPBACK, "--port", "0", ...args],
    cwd: context.dir,
    clearEnv: true,
    env,
    stdin: "null",
    stdout: "piped",
    stderr: "piped",
    detached: true,
  }).spawn();

  let output = "";
  let url: string | undefined;
  const changes = new Changes();
  const read = async (stream: ReadableStream<Uint8Array>): Promise<void> => {
    const decoder = new TextDecoder();
    for await (const chunk of stream) {
      const text = decoder.decode(chunk, { stream: true });
      context.log(text.trimEnd());
      output += text;
      url ??= /listening on (http:\/\/127\.0\.0\.1:\d+)\s/.exec(output)?.[1];
      output = output.slice(-KEPT_OUTPUT);
      changes.notify();
    }
  };
  const drained = Promise.all([read(child.stdout), read(child.stderr)]);
  const running: Running = {
    pid: child.pid,
    exited: child.status.then(({ code, signal }) => ({ exitCode: signal ? null : code, signal })),
    lastWords: () => settlesWithin(drained, LAST_OUTPUT_MS).then(() => lastWords(output)),
  };
  await whileRunning(running, changes.until(() => url !== undefined, context.signal));
  return { ...running, api: new Api(url!, env.OPENCODE_SERVER_PASSWORD!, context.signal) };
}

/** The terminal program does not say which port it took, so it is given one that was free a moment ago. */
export async function startTui(context: LaunchContext, args: string[], env: Record<string, string>): Promise<Server> {
  const probe = Deno.listen({ hostname: LOOPBACK, port: 0 });
  const { port } = probe.addr;
  probe.close();
  const terminal = await context.openTerminal([
    context.command[0]!,
    "--hostname",
    LOOPBACK,
    "--port",
    `${port}`,
    ...args,
  ], env);
  const running = runningIn(terminal);
  const api = new Api(`http://${LOOPBACK}:${port}`, env.OPENCODE_SERVER_PASSWORD!, context.signal);
  const healthy = async (): Promise<void> => {
    while (!await api.get("/global/health", HEALTH_TIMEOUT_MS).catch(() => context.signal.throwIfAborted())) {
      await delay(HEALTH_RETRY_MS);
    }
  };
  await whileRunning(running, healthy());
  return { ...running, api, terminal };
}
