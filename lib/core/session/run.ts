// The types of a run: a session that carries out one prompt and then ends.
import type { Actor, Request, UnaskedAction, Usage } from "./session.ts";
import type { CheckResult } from "./work.ts";
import type { SaveResult, Worktree } from "./worktree.ts";

export const FORMATS = ["text", "json", "json-strict", "quiet"] as const;
export type Format = (typeof FORMATS)[number];

/** The default time limit of an unattended run, in seconds. Nobody is watching to stop a run that would never end. */
export const UNATTENDED_TIMEOUT = 3600;

/** The status of a run for each exit code. */
const RUN_STATUSES = {
  0: "completed",
  1: "failed",
  4: "timeout",
  5: "refused",
  6: "limit",
  7: "unavailable",
  8: "budget",
  130: "interrupted",
} as const;
export type RunStatus = (typeof RUN_STATUSES)[keyof typeof RUN_STATUSES] | "check_failed";

/** A request that was refused, or a question that nobody was there to answer. */
export interface Denial extends Actor, Pick<Request, "id" | "command" | "paths"> {
  kind: Request["kind"] | "question";
}

export interface Attempt {
  agent: string;
  /** Null when the agent could not be started. */
  sessionId: string | null;
  status: RunStatus;
  error: string | null;
  durationMs: number;
}

export interface RunResult {
  type: "result";
  status: RunStatus;
  exitCode: number;
  /** The final answer, which may be incomplete. */
  text: string;
  agent: string | null;
  sessionId: string | null;
  /** The branch that holds the work, after a run in a worktree. Null if there is none, or it could not be put there. */
  branch: string | null;
  worktree: Worktree | null;
  /** What happened to the worktree, including any work that was put somewhere other than the branch. */
  saved: SaveResult | null;
  /** The last check, in a run with `--check`. */
  check?: CheckResult;
  /** The project's agent config that was not loaded, because it is not trusted. */
  leftOut: string[];
  usage: Usage;
  denied: Denial[];
  unasked: UnaskedAction[];
  durationMs: number;
  attempts: Attempt[];
}

export function runStatusOf(exitCode: number): RunStatus {
  return RUN_STATUSES[exitCode as keyof typeof RUN_STATUSES] ?? "failed";
}
