// This folder is the only way to start a process that an agent controls: the agent itself, its terminal, the commands
// that it asks CodeMonkey to run, jobs, and the built-in agent's commands. To sandbox these processes or run them
// elsewhere, write another implementation of `Executor`.
import type { Exit } from "../core/session/session.ts";
import { exitOf } from "../os/process/signals.ts";
import type { Pty, PtyOptions } from "../os/terminal/pty.ts";
import { which } from "../os/which.ts";

export interface SpawnOptions {
  cwd: string;
  /** The whole environment. Nothing is inherited from this process. */
  env: Record<string, string>;
  /** By default, the program's stdin is empty. */
  stdin?: "piped";
  /** By default, the program's stderr is piped. */
  stderr?: "null";
}

/** A running program. It leads its own process group, whose id is its `pid`. */
export interface Child extends Pick<Deno.ChildProcess, "pid" | "stdin" | "stdout" | "stderr"> {
  exited: Promise<Exit>;
}

export interface Executor {
  spawn(command: string[], options: SpawnOptions): Child;
  /** Starts a program in a pseudo-terminal. */
  openTerminal(command: string[], options: PtyOptions & { signal: AbortSignal }): Promise<Pty>;
}

/** Runs programs on this machine, as this user. */
export const localExecutor: Executor = {
  spawn([program, ...args], { cwd, env, stdin, stderr }) {
    const streams = { stdin: stdin ?? "null", stdout: "piped", stderr: stderr ?? "piped" } as const;
    const child = new Deno.Command(program!, { args, cwd, clearEnv: true, env, ...streams, detached: true }).spawn();
    return Object.assign(child, { exited: exitOf(child) });
  },
  async openTerminal(command, { signal, ...options }) {
    // The native module is loaded only by a session that has a terminal.
    const { Pty } = await import("../os/terminal/pty.ts");
    signal.throwIfAborted();
    return new Pty(command, options);
  },
};

/** Returns an executor that calls `listener` each time it has started a program. */
export function withSpawnListener(executor: Executor, listener: () => void): Executor {
  return {
    ...executor,
    spawn(command, options) {
      queueMicrotask(listener);
      return executor.spawn(command, options);
    },
  };
}

/**
 * Returns the shell for an agent's command lines. Bash is preferred, because the policy parses commands as bash does.
 */
export function shellFor(env: Record<string, string>): string {
  return which("bash", env, "/") ?? "/bin/sh";
}
