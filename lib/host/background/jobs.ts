import type { Agent } from "../../../adapters/contract.ts";
import { messageOf } from "../../core/async.ts";
import { ENDED_JOBS_KEPT, type Job, type JobSpec, MAX_RUNNING_JOBS } from "../../core/session/job.ts";
import type { Action, Actor } from "../../core/session/session.ts";
import { clip } from "../../core/text/escape.ts";
import { failure } from "../../i18n/failure.ts";
import { exitNotification, matchNotification } from "../../monitor/agent_message.ts";
import { checkJobSpec } from "../../monitor/check_spec.ts";
import { JobLog, logPath, removeLog } from "../../monitor/job_log.ts";
import { jobAt, jobsOf } from "../../monitor/records.ts";
import { RunningJob } from "../../monitor/running_job.ts";
import { makePrivateDir } from "../../os/files.ts";
import type { SessionContext } from "../session_context.ts";
import type { Wakeups } from "../turns/wakeups.ts";
import { type JobEnvironment, jobEnvironment } from "./job_environment.ts";

interface JobEntry {
  job: RunningJob;
  /** Whether the job's matches wake the agent, and whether a run waits for the job. Its end always wakes the agent. */
  wakes: boolean;
  /** Resolves once the job's end has been recorded. */
  recorded: Promise<void>;
}

/** An agent's deny rules for these tools cannot apply to a shell command. */
const NON_SHELL_TOOLS = /^(mcp_|(agent|task|skill|web_?search|google_web_search|web_?fetch)\b)/i;
const RULE_SHOWN = 200;

/**
 * Returns an "ask" rule if the agent has a deny rule of its own that might cover a command. Only the agent can tell
 * whether such a rule applies, and it never sees a job's command, so a person has to decide.
 */
async function askRuleFromAgentDenials(agent: Agent | null): Promise<Action["ownRule"]> {
  const denial = (await agent?.ownDenials?.())?.find((rule) => !NON_SHELL_TOOLS.test(rule));
  return denial === undefined ? undefined : { decision: "ask", text: clip(denial, RULE_SHOWN) };
}

/** Manages a session's running jobs. */
export class Jobs {
  #session: SessionContext;
  #wakeups: Wakeups;
  #running = new Map<string, JobEntry>();
  #environment: JobEnvironment | undefined;

  constructor(session: SessionContext, wakeups: Wakeups) {
    this.#session = session;
    this.#wakeups = wakeups;
  }

  get willWake(): boolean {
    return this.#running.values().some(({ wakes }) => wakes);
  }

  list(): Job[] {
    const { paths, view } = this.#session.journal;
    return jobsOf(paths, view);
  }

  /**
   * Starts a job. If `judged` is given, the command comes from the agent and must pass the policy. The job is validated
   * first, so that nobody is asked about a job that cannot start.
   */
  async start(spec: JobSpec, actor: Actor, judged: { signal: AbortSignal } | null): Promise<Job> {
    const session = this.#session;
    const { command, watch } = spec;
    checkJobSpec(spec);
    const matches = watch?.regex
      ? (await import("../../monitor/matcher.ts")).lineMatcher(watch.regex, watch.regexFlags)
      : (): boolean => true;
    this.#assertCanStart();
    if (judged) {
      const tool = watch ? "Monitor" : "Background";
      const action: Action = { kind: "command", tool, command, cwd: session.spec.dir, paths: [], diff: null };
      const ownRule = session.agent?.ownAskRule?.(action) ?? await askRuleFromAgentDenials(session.agent);
      await session.requireApproval({ ...action, ownRule }, judged.signal);
      this.#assertCanStart();
    }
    return this.#launch({ ...spec, triggerTurn: spec.triggerTurn && this.#wakeups.canWake }, actor, matches);
  }

  /** Stops a job, and resolves once it has ended. It is not an error if the job had already ended. */
  async stop(jobId: string): Promise<Job> {
    const entry = this.#running.get(jobId);
    entry?.job.stop("stopped");
    await entry?.recorded;
    const job = this.list().find(({ id }) => id === jobId);
    if (!job) throw failure("not_found", "noSuchJob", jobId, this.#session.spec.id);
    return job;
  }

  async close(): Promise<void> {
    for (const { job } of this.#running.values()) job.stop("session");
    await Promise.allSettled(this.#running.values().map(({ recorded }) => recorded));
  }

  #assertCanStart(): void {
    this.#session.assertLive();
    this.#session.journal.assertWritable();
    if (this.#running.size >= MAX_RUNNING_JOBS) throw failure("failed", "tooManyJobs", MAX_RUNNING_JOBS);
    this.#wakeups.assertNotFull();
  }

  #launch(spec: JobSpec, { by, frontend }: Actor, matches: (line: string) => boolean): Job {
    const { journal, spec: host } = this.#session;
    const { command, label, watch, triggerTurn: wakes } = spec;
    const prefix = watch ? "mon" : "bg";
    const jobId = `${prefix}_${journal.view.jobs.started[prefix] + 1}`;
    const path = logPath(journal.paths.jobs, jobId);
    const { env, withheld, secrets } = this.#environment ??= jobEnvironment(this.#session);
    makePrivateDir(journal.paths.jobs);
    const onFailure = (message: string): void => void journal.record({ type: "session.error", message, fatal: false });
    const log = new JobLog(path, secrets, onFailure);
    let job: RunningJob;
    try {
      job = new RunningJob(spec, {
        executor: this.#session.executor,
        dir: host.dir,
        env,
        withheld,
        graceMs: host.killGraceMs,
        log,
        matches,
        onMatches: (found) => {
          const event = { type: "monitor.matched", jobId, label, ...found } as const;
          journal.record(event);
          if (wakes) this.#wakeups.add(matchNotification(event, path));
        },
      });
    } catch (error) {
      log.close();
      removeLog(path);
      throw failure("failed", "jobNotStarted", messageOf(error));
    }
    const recorded = job.ended.then((end) => {
      const event = { type: "monitor.exited", jobId, label, ...end } as const;
      this.#dropOldestLog();
      this.#running.delete(jobId);
      journal.record(event);
      this.#wakeups.add(exitNotification(event, path));
    });
    this.#running.set(jobId, { job, wakes, recorded });
    const start = { jobId, command, label, watch, triggerTurn: wakes, pid: job.pid, log: path, by, frontend };
    journal.record({ type: "monitor.started", ...start });
    const started = jobAt(journal.paths, journal.view.jobs.running.at(-1)!.seq);
    if (!started) throw failure("failed", "cannotRecord", journal.paths.events, jobId);
    return started;
  }

  #dropOldestLog(): void {
    const { paths, view: { jobs: { ended } } } = this.#session.journal;
    const oldest = ended.length >= ENDED_JOBS_KEPT && jobAt(paths, ...ended[0]!);
    if (oldest) removeLog(logPath(paths.jobs, oldest.id));
  }
}
