// Restarts an agent's terminal program when it exits. In hybrid mode that program only displays a conversation that
// lives in a server, so the session outlives it.
import { messageOf } from "../lib/core/async.ts";
import type { LaunchContext, Terminal } from "./contract.ts";
import { describeExit, programInTerminal, stop, whileRunning } from "./program.ts";

/** A terminal program that ran for this long counts as working, whatever made it exit. */
const HEALTHY_RUN_MS = 60_000;
const MAX_FAILURES_IN_A_ROW = 3;

interface TerminalProgram {
  /** Starts the program on the current conversation. */
  open(): Promise<Terminal>;
  /** Resolves once the program shows the conversation. The signal aborts when the program or the session ends. */
  waitUntilShown(terminal: Terminal, signal: AbortSignal): Promise<void>;
}

export interface RestartingTerminal {
  /** Waits for any restart to finish. Resolves with null if the session is continuing without a terminal. */
  ready(): Promise<Terminal | null>;
}

/**
 * Starts the terminal program, and restarts it whenever it exits. Only a failure of the first start is thrown. If the
 * program keeps exiting by itself, an error is reported and the restarts stop.
 */
export async function keepTerminalRunning(
  context: LaunchContext,
  program: TerminalProgram,
): Promise<RestartingTerminal> {
  const { agent, signal, log, report } = context;
  let typed = false;
  let startedAt = 0;
  let failures = 0;

  async function start(): Promise<Terminal> {
    typed = false;
    startedAt = performance.now();
    const terminal = await program.open();
    terminal.onKeys(() => typed = true);
    const running = programInTerminal(context, terminal);
    const ended = new AbortController();
    terminal.exited.then(() => ended.abort());
    try {
      await whileRunning(running, program.waitUntilShown(terminal, AbortSignal.any([signal, ended.signal])));
    } catch (error) {
      if (!ended.signal.aborted) await stop(running);
      throw error;
    }
    return terminal;
  }

  async function restart(reason: string): Promise<Terminal | null> {
    if (signal.aborted) return null;
    // An exit after a person typed is not a failure, even if it was a Ctrl-C during startup. They may quit it any
    // number of times.
    failures = typed || performance.now() - startedAt > HEALTHY_RUN_MS ? 0 : failures + 1;
    if (failures >= MAX_FAILURES_IN_A_ROW) {
      const message = `${agent}'s terminal keeps exiting (${reason}), so the session continues without it`;
      report({ type: "session.error", message, fatal: false });
      return null;
    }
    log(`Starting ${agent}'s terminal again, because it ended (${reason})`);
    return await start().then(watch, (error) => restart(messageOf(error)));
  }

  function watch(terminal: Terminal): Terminal {
    terminal.exited.then((exit) => current = restart(describeExit(exit)));
    return terminal;
  }

  let current: Promise<Terminal | null> = start().then(watch);
  await current;
  return { ready: () => current };
}
