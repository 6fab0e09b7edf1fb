// The types of queued and scheduled runs.
import type { RunResult, RunStatus } from "../core/session/run.ts";
import type { Actor } from "../core/session/session.ts";
import type { WireError } from "../i18n/failure.ts";
import type { Notice } from "../i18n/notice.ts";
import type { RunSpec } from "./params.ts";

export interface QueuedRun {
  id: string;
  /** `paused` is never stored. It is reported for a waiting run whose caller's environment has been lost. */
  status: "waiting" | "paused" | "running" | "cancelled" | "skipped" | RunStatus;
  spec: RunSpec;
  /** The run that has to complete first. */
  after: string | null;
  schedule: string | null;
  /** True for a run from `exec --detach`, which neither waits for a free slot in the queue nor occupies one. */
  detached: boolean;
  actor: Actor;
  /** The only data that is stored about the caller's environment. A scheduled run has no caller. */
  caller?: { fingerprint: string; umask: number };
  addedAt: string;
  startedAt: string | null;
  endedAt: string | null;
  /** The id of the process that executes the run. It is valid only while the run's lock is held. */
  pid: number | null;
  /** One session for each agent that was tried. */
  sessionIds: string[];
  /** The notices from starting the latest session. */
  notices: Notice[];
  result: RunResult | null;
  error: WireError | null;
}

export interface Schedule {
  id: string;
  cron: string;
  timezone: string;
  spec: RunSpec;
  actor: Actor;
  addedAt: string;
  /** The time of the next run. Null once the schedule has no future times. */
  nextAt: string | null;
  /** The id that the next run will have. It is stored in advance, so that a crash cannot create that run twice. */
  nextRun: string;
  lastRun: string | null;
  /** When the last run that was due was added, according to the clock at that time. */
  lastAt?: string;
}

export interface ListedSchedule extends Schedule {
  /** How `lastRun` stands or ended. Null if there has been no run, or its record has been removed. */
  lastOutcome: { status: QueuedRun["status"]; endedAt: string | null; error: string | null } | null;
}
