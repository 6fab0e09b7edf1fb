// The `monitor`, `background` and `jobs` commands.
import type { JobSpec, OutputFilter } from "../../../core/session/job.ts";
import { escapeLine } from "../../../core/text/escape.ts";
import { failure } from "../../../i18n/failure.ts";
import { jobState, jobSubject } from "../../../show/job.ts";
import { age } from "../../../show/session.ts";
import { shellLine } from "../../caller.ts";
import type { Cli, Context, NoFlags } from "../../cli.ts";
import { command, group } from "../../parsing/command.ts";
import { booleanFlag, count, ID, option, OPTIONAL_SESSION, positionalArg, seconds } from "../../parsing/parameters.ts";
import { table } from "../../show/table.ts";

type Flags = Partial<OutputFilter> & { label?: string; noTriggerTurn?: boolean };

async function start(cli: Cli, [session, ...words]: string[], spec: Omit<JobSpec, "command">): Promise<void> {
  if (!words.length) throw failure("usage", "noJobCommand");
  cli.exitOnInterrupt();
  const { id } = await cli.client.call("status", { session: session! });
  const job = await cli.client.call("startJob", {
    session: id,
    ...spec,
    command: shellLine(words),
    ...cli.actorParams(),
  });
  cli.print(job, () => job.id);
  cli.note(cli.t.jobs.started(job.log, spec.triggerTurn && !job.triggerTurn));
}

function monitor(this: Context, flags: Flags, ...words: string[]): Promise<void> {
  const { regex = null, regexFlags = "", before = 0, after = 0, debounceSeconds = 0, label = null } = flags;
  const watch = { regex, regexFlags, before, after, debounceSeconds };
  return start(this.cli, words, { label, watch, triggerTurn: !flags.noTriggerTurn });
}

function background(this: Context, { label }: { label?: string }, ...words: string[]): Promise<void> {
  return start(this.cli, words, { label: label ?? null, watch: null, triggerTurn: true });
}

async function list(this: Context, _: NoFlags, session?: string): Promise<void> {
  const { cli } = this;
  const { t } = cli;
  const jobs = await cli.client.call("jobs", { session });
  const rows = jobs.map((job) => [job.id, job.sessionId, jobState(t, job), age(job.startedAt), jobSubject(job)]);
  const header = [t.jobs.job, t.jobs.session, t.labels.state, t.labels.age, t.jobs.command];
  cli.print(jobs, () => jobs.length ? table(cli, rows, header) : t.jobs.none);
}

async function stop(this: Context, _: NoFlags, selector: string, jobId: string): Promise<void> {
  const { cli } = this;
  const job = await cli.client.call("stopJob", { session: selector, job: jobId });
  cli.print(job, () => escapeLine(`${job.id}: ${jobState(cli.t, job)}`));
}

const label = option(String, "L", "A name for the job, in addition to its id");
const COMMAND = {
  kind: "array",
  minimum: 1,
  parameter: positionalArg("id -- command", "A session, then a shell line, or a program and its arguments"),
} as const;

export const commands = {
  monitor: command({
    docs: {
      brief: "Run a command beside an agent, and wake the agent with the lines that match",
      customUsage: ["<id> [flags] -- COMMAND"],
    },
    parameters: {
      flags: {
        regex: option(String, "RE", "Only the lines of stdout that match (default: every line)"),
        regexFlags: option(String, "F", "The pattern's flags: i ignores case"),
        before: option(count, "N", "Lines of context before a match, up to 200 (default: 0)"),
        after: option(count, "N", "Lines of context after a match, up to 200 (default: 0)"),
        debounceSeconds: option(
          seconds,
          "S",
          "Batch the matches until they pause for this long, up to 60 (default: 0)",
        ),
        label,
        noTriggerTurn: booleanFlag("Only record the matches; the end still wakes the agent"),
      },
      positional: COMMAND,
    },
    func: monitor,
  }),
  background: command({
    docs: {
      brief: "Run a command beside an agent, and wake the agent when it ends",
      customUsage: ["<id> [flags] -- COMMAND"],
    },
    parameters: { flags: { label }, positional: COMMAND },
    func: background,
  }),
  jobs: group({
    docs: { brief: "List monitors and background commands, or stop one" },
    defaultCommand: "list",
    routes: {
      list: command({
        docs: { brief: "List a session's jobs, or those of all running sessions, newest first" },
        parameters: { positional: OPTIONAL_SESSION },
        func: list,
      }),
      stop: command({
        docs: { brief: "Stop a job" },
        parameters: {
          positional: { kind: "tuple", parameters: [ID, positionalArg("job", "A job's id, such as mon_1")] },
        },
        func: stop,
      }),
    },
    allowsBrokenConfig: true,
    completesEndedSessions: true,
  }),
};
