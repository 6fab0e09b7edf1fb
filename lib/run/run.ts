// This folder executes runs, both for `exec` and for the queue. It starts a session, collects the outcome from its
// events, and falls back to other agents after a usage limit. This file takes a run from its start to its result,
// trying as many agents as needed.
import { type Attempt, type RunResult, type RunStatus, runStatusOf, UNATTENDED_TIMEOUT } from "../core/session/run.ts";
import { addUsage, emptyUsage } from "../core/session/session.ts";
import { budgetLeft, spentBy } from "../core/session/spending.ts";
import { branchHasWork } from "../core/session/worktree.ts";
import { Failure, failure } from "../i18n/failure.ts";
import type { RunSpec } from "../protocol/params.ts";
import type { AnswerSchema } from "./answer_schema.ts";
import { type AttemptResult, runAttempt, type RunContext } from "./attempt.ts";

export interface FinishedRun {
  result: RunResult;
  error: Failure | null;
}

export interface ExecuteRunContext extends RunContext {
  /** The inodes of the files that this process's stdout and stderr are redirected to. */
  outputInodes?: number[];
  /** The session of an earlier run, whose work this run builds on if both are in worktrees. */
  after?: string;
  onFallback?(from: AttemptResult, to: string): void;
}

function exitCodeOf(error: Failure | null): number {
  return error?.wire.data.exitCode ?? 0;
}

function statusOf(error: Failure | null): RunStatus {
  return error?.wire.data.kind === "check_failed" ? "check_failed" : runStatusOf(exitCodeOf(error));
}

function attemptSummaryOf({ agent, session, error, durationMs }: AttemptResult): Attempt {
  const status = statusOf(error);
  return { agent, sessionId: session?.id ?? null, status, error: error?.message ?? null, durationMs };
}

export function resultOf(tries: AttemptResult[], error: Failure | null): RunResult {
  const last = tries.findLast(({ session }) => session) ?? tries.at(-1);
  const saved = last?.outcome.saved ?? null;
  const usage = emptyUsage();
  for (const { outcome } of tries) addUsage(usage, outcome.usage);
  return {
    type: "result",
    status: statusOf(error),
    exitCode: exitCodeOf(error),
    text: last?.outcome.answer ?? "",
    agent: last?.agent ?? null,
    sessionId: last?.session?.id ?? null,
    branch: saved && (saved.unchanged || !branchHasWork(saved)) ? null : last?.outcome.worktree?.branch ?? null,
    worktree: last?.outcome.worktree ?? null,
    saved,
    ...last?.outcome.check && { check: last.outcome.check },
    leftOut: last?.outcome.leftOut ?? [],
    usage,
    denied: tries.flatMap(({ outcome }) => outcome.denied),
    unasked: tries.flatMap(({ outcome }) => outcome.unasked),
    durationMs: tries.reduce((sum, { durationMs }) => sum + durationMs, 0),
    attempts: tries.map(attemptSummaryOf),
  };
}

/** Tries the agents in fallback order, and adds each attempt to `tries`. Returns why the run failed, or null. */
async function tryAgentsInOrder(
  spec: RunSpec,
  context: ExecuteRunContext,
  tries: AttemptResult[],
): Promise<Failure | null> {
  const { agent, line, dir, machine, remoteDir, fallback } = spec;
  const { first, others } = await context.client.call("lineup", {
    agent,
    line,
    dir,
    machine,
    remoteDir,
    fallback,
    env: context.caller.env,
  });
  const timeout = spec.timeout ?? (context.attended ? 0 : UNATTENDED_TIMEOUT);
  const endsOnLimit = (fallback ?? others).length > 0;
  const terms = { timeout, endsOnLimit, outputInodes: context.outputInodes, outputSchema: spec.outputSchema };
  let tried = await runAttempt({ ...spec, agent: first ?? undefined }, { ...terms, after: context.after }, context);
  tries.push(tried);
  if (!endsOnLimit || tried.error?.wire.data.kind !== "usage_limit") return tried.error;

  // These options are specific to the first agent, and would mean nothing to another agent.
  const { line: _line, program: _program, model: _model, mode: _mode, args: _args, ...shared } = spec;
  for (const agent of others) {
    context.onFallback?.(tried, agent);
    shared.permissionMode = tried.outcome.changedMode ?? shared.permissionMode;
    const { withHandover } = await import("./handover.ts");
    const prompt = spec.review ? spec.prompt : spec.prompt && await withHandover(spec.prompt, tries, context);
    const spent = tries.reduce((sum, { workedMs }) => sum + workedMs / 1000, 0);
    const after = tries.findLast(({ session }) => session)?.session?.id;
    const left = timeout && Math.max(Math.round(timeout - spent), 1);
    const next = {
      ...terms,
      timeout: left,
      after: after ?? context.after,
      takesOver: after !== undefined && !spec.review,
    };
    const budget = budgetLeft(spec, spentBy(...tries.map(({ outcome }) => outcome)));
    tries.push(tried = await runAttempt({ ...shared, ...budget, agent, prompt }, next, context));
    const kind = tried.error?.wire.data.kind;
    // An agent that cannot take this run, for example because it cannot read images, is skipped like one that is not
    // installed.
    const cannotTakeRun = kind === "agent_unavailable" || (kind === "usage" && !tried.session);
    if (kind !== "usage_limit" && !cannotTakeRun) return tried.error;
  }
  return failure("usage_limit", "noAgentLeft", tries.map(({ error }) => error!.message).join(" · "));
}

/** Returns a run with an answer that is valid against the schema, or else a failed run with no answer at all. */
function heldToSchema(schema: AnswerSchema, tries: AttemptResult[], runError: Failure | null): FinishedRun {
  const { text, sessionId } = resultOf(tries, runError);
  const { json = "", problem } = runError ? {} : schema.judge(text);
  const error = problem ? tries.at(-1)!.error = failure("failed", "answerInvalid", problem, sessionId!) : runError;
  return { result: { ...resultOf(tries, error), text: json }, error };
}

/** A run that starts from a session's work, or reviews it, takes place on that session's machine. */
async function besideSource(spec: RunSpec, { client }: RunContext): Promise<RunSpec> {
  const session = spec.from ?? spec.review?.session;
  if (session === undefined) return spec;
  const machine = spec.machine ?? (await client.call("status", { session })).machine;
  return machine === undefined ? spec : { ...spec, machine, remoteDir: "." };
}

/** Executes a run. It never throws: any failure is returned as the run's error. */
export async function executeRun(spec: RunSpec, context: ExecuteRunContext): Promise<FinishedRun> {
  const tries: AttemptResult[] = [];
  try {
    const output = spec.output === undefined ? null : await import("./output.ts");
    output?.checkOutput(spec.output!);
    const schema = spec.outputSchema && new (await import("./answer_schema.ts")).AnswerSchema(spec.outputSchema);
    const prompt = schema ? [spec.prompt, schema.instructions].filter(Boolean).join("\n\n") : spec.prompt;
    const error = await tryAgentsInOrder({ ...await besideSource(spec, context), prompt }, context, tries);
    const finished = error?.is("nothingToReview")
      ? { result: { ...resultOf([], null), text: error.message }, error: null }
      : schema
      ? heldToSchema(schema, tries, error)
      : { result: resultOf(tries, error), error };
    // Like a shell's `>`, this overwrites the file even after a failure (except a usage error), so that the previous
    // run's answer cannot be mistaken for this run's.
    if (finished.result.exitCode !== 2) await output?.writeOutput(spec.output!, finished.result.text);
    return finished;
  } catch (cause) {
    const error = Failure.from(cause);
    return { result: resultOf(tries, error), error };
  }
}
