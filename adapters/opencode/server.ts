// The two ways to run opencode's server: by itself, or inside its terminal program.
import { delay } from "../../lib/core/async.ts";
import type { LaunchContext, ProgramContext, Terminal } from "../contract.ts";
import { type Running, runningIn, spawn, whileRunning } from "../program.ts";
import { Api } from "./api.ts";

const LOOPBACK = "127.0.0.1";
/** While it boots, the server accepts connections that it never answers. */
const HEALTH_TIMEOUT_MS = 1000;
const HEALTH_RETRY_MS = 100;

export interface Server extends Running {
  api: Api;
  /** The terminal that it runs in, if any. */
  terminal?: Terminal;
}

export async function startServer(
  context: ProgramContext,
  args: string[],
  env: Record<string, string>,
): Promise<Server> {
  const program = spawn(context, ["serve", "--hostname", LOOPBACK, "--port", "0", ...args], { env });
  const [, url] = await whileRunning(program, program.printed(/listening on (http:\/\/127\.0\.0\.1:\d+)\s/));
  return { ...program, api: new Api(url!, env.OPENCODE_SERVER_PASSWORD!, context.signal) };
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
  const running = runningIn(context, terminal);
  const api = new Api(`http://${LOOPBACK}:${port}`, env.OPENCODE_SERVER_PASSWORD!, context.signal);
  const healthy = async (): Promise<void> => {
    while (!await api.get("/global/health", HEALTH_TIMEOUT_MS).catch(() => context.signal.throwIfAborted())) {
      await delay(HEALTH_RETRY_MS);
    }
  };
  await whileRunning(running, healthy());
  return { ...running, api, terminal };
}
