import { callHost } from "../../client/host.ts";
import { escapeLine } from "../../core/escape.ts";
import type { JobSpec, Watch } from "../../core/job.ts";
import { hasEnded } from "../../core/session.ts";
import { failure } from "../../i18n/failure.ts";
import { jobState, jobSubject } from "../../show/job.ts";
import { age } from "../../show/session.ts";
import { shellLine } from "../caller.ts";
import type { Cli, Context, NoFlags } from "../cli.ts";
import { table } from "../show/table.ts";

type Flags = Partial<Watch> & { label?: string; noTriggerTurn?: boolean };

async function start(cli: Cli, [session, ...words]: string[], spec: Omit<JobSpec, "command">): Promise<void> {
  if (!words.length) throw failure("usage", "noJobCommand");
  cli.exitOnInterrupt();
  const { id } = await cli.client.call("status", { session: session! });
  const params = { ...spec, command: shellLine(words), actor: cli.signed().actor };
  const job = await callHost({ home: cli.client.home, id }, "startJob", params);
  cli.print(job, () => job.id);
  cli.note(cli.t.jobs.started(job.log, spec.triggerTurn && !job.triggerTurn));
}

export function monitor(this: Context, flags: Flags, ...words: string[]): Promise<void> {
  const { regex = null, regexFlags = "", before = 0, after = 0, debounceSeconds = 0, label = null } = flags;
  const watch = { regex, regexFlags, before, after, debounceSeconds };
  return start(this.cli, words, { label, watch, triggerTurn: !flags.noTriggerTurn });
}

export function background(this: Context, { label }: { label?: string }, ...words: string[]): Promise<void> {
  return start(this.cli, words, { label: label ?? null, watch: null, triggerTurn: true });
}

export async function list(this: Context, _: NoFlags, session?: string): Promise<void> {
  const { cli } = this;
  const { t } = cli;
  const jobs = await cli.client.call("jobs", { session });
  const rows = jobs.map((job) => [job.id, job.sessionId, jobState(t, job), age(job.startedAt), jobSubject(job)]);
  const header = [t.jobs.job, t.jobs.session, t.labels.state, t.labels.age, t.jobs.command];
  cli.print(jobs, () => jobs.length ? table(cli, rows, header) : t.jobs.none);
}

export async function stop(this: Context, _: NoFlags, selector: string, jobId: string): Promise<void> {
  const { cli } = this;
  const session = await cli.client.call("status", { session: selector });
  const job = hasEnded(session)
    ? (await cli.client.call("jobs", { session: session.id })).find(({ id }) => id === jobId)
    : await callHost({ home: cli.client.home, id: session.id }, "stopJob", { job: jobId });
  if (!job) throw failure("not_found", "noSuchJob", jobId, session.id);
  cli.print(job, () => escapeLine(`${job.id}: ${jobState(cli.t, job)}`));
}
