// Runs a check's command to its end, and keeps the start and the end of its output.
import { settlesWithin } from "../../core/async.ts";
import type { CheckResult, CheckSpec } from "../../core/session/work.ts";
import { stripControls } from "../../monitor/clean.ts";
import { JobProcess, type ProcessOptions } from "../../monitor/job_process.ts";
import type { Secrets } from "../../secrets/hiding.ts";

const MAX_OUTPUT_CHARS = 16_000;

export interface CheckOptions extends Pick<ProcessOptions, "executor" | "env" | "graceMs"> {
  secrets: Secrets;
  signal: AbortSignal;
  /** The shell line that runs the command, if that is not the command itself. */
  line?: string;
}

export async function runCheck(
  { command, dir, timeout }: CheckSpec,
  { secrets, signal, line = command, ...options }: CheckOptions,
): Promise<Omit<CheckResult, "tree">> {
  const [began, output] = [performance.now(), secrets.capture(MAX_OUTPUT_CHARS)];
  const running = new JobProcess(line, { ...options, dir, onOutput: (_, text) => output.add(text) });
  const stop = (): void => void running.stop();
  signal.addEventListener("abort", stop);
  if (signal.aborted) stop();
  const timedOut = timeout > 0 && !await settlesWithin(running.ended, timeout * 1000);
  if (timedOut) stop();
  const exit = await running.ended.finally(() => signal.removeEventListener("abort", stop));
  const status = signal.aborted ? "cancelled" : exit.exitCode === 0 && !timedOut ? "passed" : "failed";
  const durationMs = Math.round(performance.now() - began);
  return { command, status, ...exit, timedOut, durationMs, output: stripControls(output.end()) };
}
