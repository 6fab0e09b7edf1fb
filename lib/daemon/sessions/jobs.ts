import type { Job } from "../../core/session/job.ts";
import { hasEnded } from "../../core/session/session.ts";
import { failure } from "../../i18n/failure.ts";
import { logPath, tailOf } from "../../monitor/job_log.ts";
import { jobsOf } from "../../monitor/records.ts";
import { isPerson } from "../../protocol/access.ts";
import type { Call, Params } from "../../protocol/method.ts";
import type { DaemonApi } from "../../protocol/mod.ts";
import { callLiveHost, catchUp, unlessHostGone } from "../hosts/forward.ts";
import type { Sessions } from "../hosts/sessions.ts";

const TAIL_LINES = 10;

/** Lists the jobs of one session, or of all live sessions, newest first. */
export async function jobs(sessions: Sessions, { session }: Params<DaemonApi, "jobs">): Promise<Job[]> {
  const views = session === undefined ? await sessions.live() : [(await sessions.find(session)).view];
  return views.flatMap((view) => jobsOf(sessions.home.session(view.session.id), view))
    .sort((a, b) => Date.parse(b.startedAt) - Date.parse(a.startedAt));
}

export async function jobTail(sessions: Sessions, { session, job }: Params<DaemonApi, "jobTail">): Promise<string[]> {
  const { id } = (await sessions.find(session)).view.session;
  return tailOf(logPath(sessions.home.session(id).jobs, job), TAIL_LINES);
}

export async function startJob(
  sessions: Sessions,
  { session, ...job }: Params<DaemonApi, "startJob">,
  { caller, signal }: Call,
): Promise<Job> {
  const method = isPerson(caller) ? "startJob" : "startAgentJob";
  const found = await sessions.find(session);
  const started = await callLiveHost(found, (host) => host.call(method, job, signal));
  await catchUp(found.link, signal);
  return started;
}

/** Stops a job. It is not an error if the job, or even its session, has already ended. */
export async function stopJob(
  sessions: Sessions,
  { session, job }: Params<DaemonApi, "stopJob">,
  signal: AbortSignal,
): Promise<Job> {
  const { view, link } = await sessions.find(session);
  const { id } = view.session;
  const stopped =
    await unlessHostGone(hasEnded(view.session) ? null : link, (host) => host.call("stopJob", { job }, signal)) ??
      (await jobs(sessions, { session: id })).find(({ id }) => id === job);
  if (!stopped) throw failure("not_found", "noSuchJob", job, id);
  await catchUp(link, signal);
  return stopped;
}
