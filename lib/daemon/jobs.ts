import type { Job } from "../core/job.ts";
import { logPath, tailOf } from "../monitor/job_log.ts";
import { jobsOf } from "../monitor/records.ts";
import type { Params } from "../rpc/connection.ts";
import type { DaemonApi } from "../rpc/daemon_api.ts";
import type { Sessions } from "./sessions.ts";

const TAIL_LINES = 10;

/** Newest first. */
export async function jobs(sessions: Sessions, { session }: Params<DaemonApi, "jobs">): Promise<Job[]> {
  const views = session === undefined ? await sessions.live() : [(await sessions.find(session)).view];
  return views.flatMap((view) => jobsOf(sessions.home.session(view.session.id), view))
    .sort((a, b) => Date.parse(b.startedAt) - Date.parse(a.startedAt));
}

export async function jobTail(sessions: Sessions, { session, job }: Params<DaemonApi, "jobTail">): Promise<string[]> {
  const { id } = (await sessions.find(session)).view.session;
  return tailOf(logPath(sessions.home.session(id).jobs, job), TAIL_LINES);
}
