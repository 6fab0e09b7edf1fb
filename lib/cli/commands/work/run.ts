// The `run` and `path` commands, which give a person a session's folder.
import type { Exit } from "../../../core/session/session.ts";
import { escapeLine } from "../../../core/text/escape.ts";
import { failure } from "../../../i18n/failure.ts";
import { keepHangUpIgnored, onSignal } from "../../../os/process/on_signal.ts";
import { signalProcess } from "../../../os/process/processes.ts";
import { callerEnv } from "../../../os/self.ts";
import { operationParams, shellLine } from "../../caller.ts";
import type { Cli, Context, NoFlags } from "../../cli.ts";
import { command } from "../../parsing/command.ts";
import { SESSION } from "../../parsing/parameters.ts";

async function path(this: Context, _: NoFlags, session: string): Promise<void> {
  const { cli } = this;
  const result = await cli.client.call("path", { session });
  cli.print(result, () => Deno.stdout.isTerminal() ? escapeLine(result.path) : result.path);
}

/** Runs the words on this process's terminal. Without any, it runs the user's shell. */
async function runIn(cli: Cli, dir: string, words: string[]): Promise<Exit & { code: number }> {
  const env: Record<string, string> = { ...callerEnv(), PWD: dir };
  const line = words.length === 1
    ? words[0]!
    : `exec ${shellLine(words.length ? words : [env.SHELL || "/bin/sh", "-i"])}`;
  const stdout = cli.json ? "exec >&2; " : "";
  // This process ignores a hang-up by listening for it, and a child does not inherit that.
  const nohup = keepHangUpIgnored() ? "trap '' HUP; " : "";
  const streams = { stdin: "inherit", stdout: "inherit", stderr: "inherit" } as const;
  const args = ["-c", stdout + nohup + line];
  const child = new Deno.Command("/bin/sh", { args, cwd: dir, clearEnv: true, env, ...streams }).spawn();
  // The terminal sends its signals to the command too, which decides what becomes of them.
  for (const signal of ["SIGINT", "SIGQUIT"] as const) onSignal(signal, () => {});
  for (const signal of ["SIGTERM", "SIGHUP"] as const) {
    onSignal(signal, () => signalProcess(child.pid, signal));
  }
  const { code, signal } = await child.status;
  return { code, exitCode: signal ? null : code, signal };
}

async function run(this: Context, _: NoFlags, session: string): Promise<void> {
  const { cli } = this;
  if (!cli.agentArgs.length && !Deno.stdin.isTerminal()) {
    throw failure("usage", "missingArgument", "codemonkey run", "command");
  }
  const opened = Promise.withResolvers<{ sessionId: string; path: string }>();
  let release = (): Promise<void> => Promise.resolve();
  const held = cli.client.stream("useTree", { session, ...operationParams(cli) }, {
    onOpen: (send) => release = () => send("done"),
    onItem: opened.resolve,
  });
  held.catch(opened.reject);
  const { sessionId, path } = await opened.promise;
  const { code, ...exit } = await runIn(cli, path, cli.agentArgs);
  await release();
  await held;
  cli.print({ sessionId, path, ...exit }, () => "");
  cli.exitCode = code;
}

export const commands = {
  run: command({
    docs: { brief: "Run a command, or your shell, in a session's folder", customUsage: ["<id> [-- COMMAND]"] },
    parameters: { positional: SESSION },
    func: run,
    takesAgentArgs: true,
    completesEndedSessions: true,
  }),
  path: command({
    docs: { brief: "Print the folder that a session works in" },
    parameters: { positional: SESSION },
    func: path,
  }),
};
