// The process that executes a run from the queue. It keeps running if the daemon exits.
import { localClient } from "../client/local.ts";
import { clip } from "../core/text/escape.ts";
import { quoteForPrompt } from "../core/text/fence.ts";
import { Failure, failure } from "../i18n/failure.ts";
import type { LoginEnv } from "../os/login.ts";
import { reportStartOutcome } from "../os/self.ts";
import type { QueuedRun } from "../protocol/runs.ts";
import { writeWhenDiskAllows } from "../store/disk_full.ts";
import { Home } from "../store/home.ts";
import { RunFiles } from "../store/runs.ts";
import type { RunContext } from "./attempt.ts";
import { executeRun, type FinishedRun, resultOf } from "./run.ts";

/**
 * How much of the earlier run's answer is added to the prompt. It leaves space for the prompt within a message's size
 * limit.
 */
const MAX_EARLIER_ANSWER_CHARS = 200_000;

/** What the runner reads from stdin. */
export interface RunnerInput {
  run: string;
  /** Null for a scheduled run, which uses the login shell's environment instead. */
  login: LoginEnv | null;
}

type RunnerContext = Pick<RunContext, "client" | "attended" | "signal"> & { home: Home };

async function executeQueuedRun(
  files: RunFiles,
  run: QueuedRun,
  login: LoginEnv | null,
  base: RunnerContext,
): Promise<FinishedRun> {
  const { env, umask } = login ?? await (await import("../client/login_env.ts")).loginEnv(base.home);
  Deno.umask(umask);
  const { text: earlier, sessionId: after } = (run.after ? files.read(run.after)?.result : null) ?? {};
  const earlierAnswerNote = earlier &&
    `The run before this one answered as follows.\n\n${
      quoteForPrompt("ANSWER", clip(earlier, MAX_EARLIER_ANSWER_CHARS))
    }`;
  const prompt = run.spec.prompt && [run.spec.prompt, earlierAnswerNote].filter(Boolean).join("\n\n");
  return await executeRun({ ...run.spec, prompt }, {
    inBackground: true,
    ...base,
    after: after ?? undefined,
    waitsForDiskSpace: true,
    caller: { env, umask, actor: run.actor },
    onStarted: ({ id, notices }) => files.save(Object.assign(run, { sessionIds: [...run.sessionIds, id], notices })),
  });
}

/**
 * A runner claims a run by taking its lock and finding that it is still waiting. So the run executes only once, however
 * many runners are started for it.
 */
async function claimAndRun(id: string, login: LoginEnv | null, base: RunnerContext): Promise<void> {
  const files = new RunFiles(base.home);
  using lock = files.tryLock(id);
  const run = lock && files.read(id);
  if (run?.endedAt) files.removeActive(id);
  if (run?.status !== "waiting") return;
  if (run.after && files.read(run.after)?.status !== "completed") {
    const error = failure("failed", "earlierRunFailed", run.after);
    return await writeWhenDiskAllows(() => files.finish(run, "skipped", error));
  }
  files.save(Object.assign(run, { status: "running", pid: Deno.pid, startedAt: new Date().toISOString() }));
  reportStartOutcome({});
  const { result, error } = await executeQueuedRun(files, run, login, base).catch((cause): FinishedRun => {
    const error = Failure.from(cause);
    return { result: resultOf([], error), error };
  });
  const cancelled = base.signal.aborted && result.status === "interrupted";
  const why = cancelled && error?.is("interrupted") ? failure("interrupted", "runStopped") : error;
  await writeWhenDiskAllows(() => files.finish({ ...run, result }, cancelled ? "cancelled" : result.status, why));
}

export async function runRunner(): Promise<never> {
  const stop = new AbortController();
  Deno.addSignalListener("SIGTERM", () => stop.abort());
  const input: RunnerInput = await new Response(Deno.stdin.readable).json();
  const home = await Home.open();
  const base = { home, client: localClient(home), attended: false, signal: stop.signal };
  await claimAndRun(input.run, input.login, base);
  Deno.exit(0);
}
