// The types and limits of jobs. A job is a command that a session's host runs beside the agent. The agent is notified
// of the job's matching output and of its end.
import type { Actor, Exit } from "./session.ts";

export const MAX_CONTEXT_LINES = 200;
export const MAX_DEBOUNCE_SECONDS = 60;
export const MAX_LABEL_LENGTH = 100;
/** Linux limits one argument to 128 KiB, and a character can take three bytes. */
export const MAX_JOB_COMMAND = 32 * 1024;
export const MAX_RUNNING_JOBS = 16;
/** How many ended jobs a session lists and keeps logs for. */
export const ENDED_JOBS_KEPT = 100;

/** Which lines of its output a monitor delivers. */
export interface OutputFilter {
  /** Null matches every line. */
  regex: string | null;
  regexFlags: string;
  before: number;
  after: number;
  debounceSeconds: number;
}

export interface JobSpec {
  command: string;
  label: string | null;
  /** Null for a background job, which reports only its end. */
  watch: OutputFilter | null;
  /** If false, the job's matches are recorded but do not wake the agent. Its end still does. */
  triggerTurn: boolean;
}

export interface JobStart extends JobSpec, Actor {
  jobId: string;
  pid: number;
  log: string;
}

/** Consecutive lines of a job's stdout. Lines are numbered from 1. */
export interface MatchWindow {
  firstLine: number;
  lines: string[];
  matchedLines: number[];
}

export interface Matches {
  windows: MatchWindow[];
  /** How many matches were left out because they did not fit. */
  omitted: number;
  /** The monitor has reached its delivery limit, and only counts further matches. */
  muted?: true;
}

export interface JobEnd extends Exit {
  /**
   * `session` means that the job was stopped because its session ended. `lost` means that the host died, so the job's
   * outcome is unknown.
   */
  reason: "exited" | "stopped" | "session" | "lost";
  lastLines: string[];
  /** How many matches came after the monitor was muted. */
  omitted: number;
  /** How many bytes from the start of the output were dropped from the log. */
  droppedBytes: number;
}

export interface Job extends Omit<JobStart, "jobId">, Exit {
  id: string;
  sessionId: string;
  kind: "monitor" | "background";
  state: "running" | JobEnd["reason"];
  startedAt: string;
  endedAt: string | null;
}

/**
 * What a session's `View` keeps about its jobs. The view is sent with every event, so the details stay in the log and
 * only their `seq` numbers are kept here.
 */
export interface JobIndex {
  started: Record<"mon" | "bg", number>;
  running: { jobId: string; label: string | null; seq: number }[];
  ended: [started: number, exited: number][];
}

export function jobName({ jobId, label }: { jobId: string; label: string | null }): string {
  return label ? `${jobId} (${label})` : jobId;
}

/** Formats lines as grep does: the line number, then a colon for a match or a dash for a context line. */
export function numberedLines({ firstLine, lines, matchedLines }: MatchWindow): string[] {
  return lines.map((line, at) => `${firstLine + at}${matchedLines.includes(firstLine + at) ? ":" : "-"} ${line}`);
}
