// The `queue` and `schedule` commands, with their subcommands.
import { newRunId, newScheduleId } from "../../../core/ids.ts";
import { clip } from "../../../core/text/escape.ts";
import { Failure, failure } from "../../../i18n/failure.ts";
import { callerEnv } from "../../../os/self.ts";
import type { RunSpec } from "../../../protocol/params.ts";
import { agentText } from "../../../show/machine.ts";
import { localTime } from "../../../show/session.ts";
import { callerParams } from "../../caller.ts";
import type { Context, NoFlags } from "../../cli.ts";
import { deadlineSignal } from "../../deadline.ts";
import { command, group } from "../../parsing/command.ts";
import { AGENT, option, positionalArg, seconds } from "../../parsing/parameters.ts";
import { PROMPT, RUN_FLAGS, type RunFlags, runSpecOf } from "../../parsing/run_flags.ts";
import { escapeForStdout } from "../../show/answer.ts";
import { warnIfWorkNotOnBranch } from "../../show/work_not_on_branch.ts";
import { table } from "../../show/table.ts";

const MAX_PROMPT_CHARS = 50;

function specCells({ agent, line, prompt = "review" }: RunSpec, machine?: string): string[] {
  return [
    agentText({ agent: agent ?? line!, machine }),
    clip(prompt.replace(/\s+/g, " "), MAX_PROMPT_CHARS).replace(/ \[\d+ more characters\]$/, ""),
  ];
}

async function add(
  this: Context,
  flags: RunFlags & { after?: string },
  first?: string,
  second?: string,
): Promise<void> {
  const { cli } = this;
  const spec = await runSpecOf(cli, flags, first, second);
  const run = await cli.client.call("queueAdd", { id: newRunId(), spec, after: flags.after, ...callerParams(cli) });
  cli.print(run, () => run.id);
}

async function list(this: Context): Promise<void> {
  const { cli } = this;
  const { labels, run: words } = cli.t;
  const runs = await cli.client.call("queueList", { env: callerEnv() });
  const rows = runs.map(({ id, status, sessionIds, after, startedAt, spec, machine }) => [
    id,
    words.states[status],
    sessionIds.at(-1) ?? "-",
    after ?? "-",
    startedAt ? localTime(startedAt) : "-",
    ...specCells(spec, machine),
  ]);
  const { session, after, prompt } = words.labels;
  const header = [labels.id, labels.state, session, after, labels.started, labels.agent, prompt];
  cli.print(runs, () => runs.length ? table(cli, rows, header) : words.noRuns);
  if (runs.some(({ status }) => status === "paused")) cli.note(words.somePaused);
}

async function wait(this: Context, { timeout }: { timeout?: number }, selector: string): Promise<void> {
  const { cli } = this;
  cli.exitOnInterrupt();
  const run = await cli.client.call("queueWait", { run: selector, env: callerEnv() }, deadlineSignal(timeout));
  cli.printNotices(run.notices);
  // `print` adds a newline, so the answer's own final newline is removed.
  cli.print(run, () => escapeForStdout(run.result?.text ?? "").replace(/\n$/, ""));
  if (run.result) warnIfWorkNotOnBranch(cli, run.result);
  if (run.error && !cli.json) throw new Failure(run.error);
  cli.exitCode = run.error?.data.exitCode ?? 0;
}

async function resume(this: Context, _: NoFlags, selector?: string): Promise<void> {
  const { cli } = this;
  const { t } = cli;
  const { env, umask } = callerParams(cli);
  const runs = await cli.client.call("queueResume", { run: selector, env, umask });
  cli.print(
    runs,
    () => runs.map(({ id, status }) => t.sessionIs(id, t.run.states[status])).join("\n") || t.run.nothingResumed,
  );
}

async function cancel(this: Context, _: NoFlags, selector: string): Promise<void> {
  const { cli } = this;
  const run = await cli.client.call("queueCancel", { run: selector });
  cli.print(run, () => cli.t.sessionIs(run.id, cli.t.run.states[run.status]));
}

async function addSchedule(
  this: Context,
  flags: RunFlags,
  cron: string,
  first?: string,
  second?: string,
): Promise<void> {
  const { cli } = this;
  const spec = await runSpecOf(cli, flags, first, second);
  const { env, actor } = callerParams(cli);
  const timezone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if (!timezone) throw failure("usage", "noTimeZone");
  const schedule = await cli.client.call("scheduleAdd", { id: newScheduleId(), cron, timezone, spec, env, actor });
  cli.progress(cli.t.run.nextAt(localTime(schedule.nextAt!)));
  cli.print(schedule, () => schedule.id);
}

async function listSchedules(this: Context): Promise<void> {
  const { cli } = this;
  const { labels, run: words } = cli.t;
  const schedules = await cli.client.call("scheduleList", {});
  const rows = schedules.map(({ id, cron, timezone, nextAt, lastRun, lastOutcome, spec, machine }) => [
    id,
    `${cron} (${timezone})`,
    nextAt ? localTime(nextAt) : "-",
    lastRun ?? "-",
    lastOutcome
      ? `${words.states[lastOutcome.status]} ${lastOutcome.endedAt ? localTime(lastOutcome.endedAt) : ""}`.trim()
      : "-",
    ...specCells(spec, machine),
  ]);
  const { cron, next, last, outcome, prompt } = words.labels;
  const header = [labels.id, cron, next, last, outcome, labels.agent, prompt];
  cli.print(schedules, () => schedules.length ? table(cli, rows, header) : words.noSchedules);
}

async function runSchedule(this: Context, _: NoFlags, schedule: string): Promise<void> {
  const { cli } = this;
  const run = await cli.client.call("scheduleRun", { id: newRunId(), schedule, actor: cli.actorParams().actor });
  cli.print(run, () => run.id);
}

async function removeSchedule(this: Context, _: NoFlags, selector: string): Promise<void> {
  const { cli } = this;
  const schedule = await cli.client.call("scheduleRemove", { schedule: selector });
  cli.print(schedule, () => cli.t.run.removed(schedule.id));
}

const RUN = {
  kind: "tuple",
  parameters: [positionalArg("run", "A run's id, a unique prefix of it, or its session's id")],
} as const;
const SCHEDULE = {
  kind: "tuple",
  parameters: [positionalArg("schedule", "Its id, or a unique prefix of it")],
} as const;

export const commands = {
  queue: group({
    docs: { brief: "Queue runs on disk, and execute them a few at a time" },
    routes: {
      add: command({
        docs: { brief: "Queue a run, and print its id", customUsage: ["[agent] <prompt|-> [flags] [-- AGENT ARGS]"] },
        parameters: {
          flags: {
            after: option(String, "RUN", "Wait for that run to complete, and pass its answer on"),
            ...RUN_FLAGS,
          },
          positional: { kind: "tuple", parameters: [AGENT, PROMPT] },
        },
        func: add,
        takesAgentArgs: true,
      }),
      list: command({
        docs: { brief: "List the waiting, running and ended runs" },
        parameters: {},
        func: list,
      }),
      wait: command({
        docs: { brief: "Wait for a run, print its answer, and exit with its exit code" },
        parameters: { flags: { timeout: option(seconds, "S", "Give up waiting, with exit code 4") }, positional: RUN },
        func: wait,
      }),
      resume: command({
        docs: { brief: "Resume one paused run, or all, with your environment variables" },
        parameters: { positional: { kind: "tuple", parameters: [{ ...RUN.parameters[0], optional: true }] } },
        func: resume,
      }),
      cancel: command({
        docs: { brief: "Cancel a waiting run, or stop a running one" },
        parameters: { positional: RUN },
        func: cancel,
      }),
    },
    allowsBrokenConfig: true,
  }),
  schedule: group({
    docs: { brief: "Repeat a run on a schedule" },
    routes: {
      add: command({
        docs: {
          brief: "Add a schedule, and print its id",
          customUsage: ['"<cron>" [agent] <prompt|-> [flags] [-- AGENT ARGS]'],
        },
        parameters: {
          flags: RUN_FLAGS,
          positional: {
            kind: "tuple",
            parameters: [positionalArg("cron", 'When, in local time, as in "30 2 * * 1-5"'), AGENT, PROMPT],
          },
        },
        func: addSchedule,
        takesAgentArgs: true,
      }),
      list: command({
        docs: { brief: "List the schedules, and how the last run of each ended" },
        parameters: {},
        func: listSchedules,
      }),
      run: command({
        docs: { brief: "Queue a schedule's run now, and print the run's id" },
        parameters: { positional: SCHEDULE },
        func: runSchedule,
      }),
      remove: command({
        docs: { brief: "Remove a schedule" },
        parameters: { positional: SCHEDULE },
        func: removeSchedule,
      }),
    },
    allowsBrokenConfig: true,
  }),
};
