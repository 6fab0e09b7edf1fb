// The `exec` and `review` commands, which execute one run and print its result.
import { newRunId } from "../../../core/ids.ts";
import { isAllOnBranch } from "../../../core/session/worktree.ts";
import { Failure, failure } from "../../../i18n/failure.ts";
import { formatNotice } from "../../../i18n/notice.ts";
import { ifPresent } from "../../../os/files.ts";
import { onSignal } from "../../../os/process/on_signal.ts";
import type { RunSpec } from "../../../protocol/params.ts";
import { executeRun, type FinishedRun, resultOf } from "../../../run/run.ts";
import { callerParams } from "../../caller.ts";
import type { Cli, Context } from "../../cli.ts";
import { command } from "../../parsing/command.ts";
import { AGENT, AGENT_FLAGS, booleanFlag, option } from "../../parsing/parameters.ts";
import {
  FOREGROUND_FLAGS,
  LIMIT_FLAGS,
  PROMPT,
  RUN_FLAGS,
  type RunFlags,
  runOptions,
  runSpecOf,
} from "../../parsing/run_flags.ts";
import type { AgentFlags } from "../../parsing/session_flags.ts";
import { type FormatFlags, RunView } from "../../show/run_view.ts";

interface Flags extends RunFlags, FormatFlags {
  detach?: boolean;
}

interface ReviewFlags
  extends AgentFlags, Pick<Flags, "timeout" | "fallback" | "output" | "detach" | keyof FormatFlags> {
  uncommitted?: boolean;
  base?: string;
  session?: string;
  prompt?: string;
}

/**
 * Starts the run in a background process. Returns null once the run has a session and continues without this process,
 * or the run's result if it ended without a session.
 */
async function detach(cli: Cli, spec: RunSpec): Promise<FinishedRun | null> {
  const run = await cli.client.call("queueAdd", { id: newRunId(), spec, detached: true, ...callerParams(cli) });
  const [id] = run.sessionIds;
  if (!id) {
    const error = run.error && new Failure(run.error);
    return { result: run.result ?? resultOf([], error), error };
  }
  cli.printNotices(run.notices);
  cli.print({ ...await cli.client.call("status", { session: id }), runId: run.id, notices: run.notices }, () => id);
  return null;
}

function outputInodes(): number[] {
  const infos = ["/dev/fd/1", "/dev/fd/2"].map((path) => ifPresent(() => Deno.statSync(path)));
  return infos.flatMap((info) => info?.isFile ? [info.ino!] : []);
}

async function runInForeground(cli: Cli, spec: RunSpec, view: RunView, stdinConsumed: boolean): Promise<FinishedRun> {
  const stop = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"] as const) {
    // A second signal exits without waiting. The host notices that this process has gone, and cleans up by itself.
    onSignal(
      signal,
      () => stop.signal.aborted ? cli.fail(failure("interrupted", "interrupted")) : stop.abort(),
    );
  }
  stop.signal.addEventListener("abort", () => view.limitDrainWait());
  const prompter = Deno.stdin.isTerminal() || Deno.stderr.isTerminal()
    ? (await import("../../terminal_prompts.ts")).TerminalPrompter.open(cli, {
      stdinConsumed,
      cancel: () => stop.abort(),
    })
    : null;
  return await executeRun(spec, {
    client: cli.client,
    caller: callerParams(cli),
    attended: prompter !== null,
    signal: stop.signal,
    outputInodes: outputInodes(),
    newSessionId: () => cli.newSessionId(),
    onStarted: ({ notices }) => notices.forEach((notice) => cli.warn(formatNotice(cli.t, notice))),
    onFallback({ error }, to) {
      view.endLine();
      cli.warn(cli.t.run.movingOn(error!.translate(cli.t), to));
    },
    async onEvents(events) {
      const shown = view.show(events);
      if (spec.hold) view.notePendingInput(events);
      else prompter?.onEvents(events, () => view.endLine());
      await shown;
    },
  });
}

async function runAndPrint(cli: Cli, spec: RunSpec, flags: Flags, stdinConsumed = false): Promise<void> {
  const view = new RunView(cli, { streamsText: !spec.outputSchema });
  const finished = await (flags.detach ? detach(cli, spec) : runInForeground(cli, spec, view, stdinConsumed));
  if (!finished) return;
  if (spec.review && !finished.error && !finished.result.sessionId && !cli.json) {
    finished.result.text = cli.t.errors.nothingToReview(spec.review.base ?? "");
  }
  await view.end(finished);
  const { branch, saved } = finished.result;
  if (branch && saved && isAllOnBranch(saved)) view.remark(cli.t.saved.onBranch(branch));
}

async function exec(this: Context, flags: Flags, first?: string, second?: string): Promise<void> {
  const { cli } = this;
  await runAndPrint(cli, await runSpecOf(cli, flags, first, second), flags, (flags.prompt ?? second ?? first) === "-");
}

async function review(
  this: Context,
  flags: ReviewFlags,
  agent?: string,
): Promise<void> {
  const { cli } = this;
  const { base = null, session, prompt, ...others } = flags;
  const given = (["uncommitted", "base", "session"] as const).filter((name) => flags[name] !== undefined);
  if (given.length > 1) throw failure("usage", "onlyOneOf", given.map((name) => `--${name}`).join(", "));
  await runAndPrint(cli, { ...runOptions(cli, others, agent), prompt, review: { base, session } }, others);
}

export const commands = {
  exec: command({
    docs: {
      brief: "Run one prompt to completion; the exit code gives the result",
      customUsage: ["[agent] <prompt|-> [flags] [-- AGENT ARGS]"],
    },
    parameters: {
      flags: { ...RUN_FLAGS, ...FOREGROUND_FLAGS },
      positional: { kind: "tuple", parameters: [AGENT, PROMPT] },
    },
    func: exec,
    takesAgentArgs: true,
    startsSession: true,
    formats: "always",
  }),
  review: command({
    docs: {
      brief: "Have an agent review your changes, without letting it change anything",
      customUsage: ["[agent] [flags] [-- AGENT ARGS]"],
    },
    parameters: {
      flags: {
        uncommitted: booleanFlag("The working tree, untracked files included (default)"),
        base: option(String, "REF", "This branch's commits since it diverged from REF"),
        session: option(String, "ID", "The work of that session"),
        prompt: option(String, "TEXT", "Further instructions for the reviewer"),
        ...AGENT_FLAGS,
        ...LIMIT_FLAGS,
        ...FOREGROUND_FLAGS,
      },
      positional: { kind: "tuple", parameters: [AGENT] },
    },
    func: review,
    takesAgentArgs: true,
    formats: "always",
  }),
};
