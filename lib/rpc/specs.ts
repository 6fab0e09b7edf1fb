// The data that the daemon sends to a new host or probe on its stdin, and the result that a probe returns.
import type { EarlierMessage, Message, Readiness } from "../../adapters/contract.ts";
import type { AgentDefinition } from "../../adapters/registry.ts";
import type { Budget } from "../core/session/budget.ts";
import type { PermissionMode } from "../core/session/permission_mode.ts";
import type { Actor, LaunchSpec, SessionOrigin } from "../core/session/session.ts";
import type { WatchdogLimits } from "../core/session/stall.ts";
import type { Worktree } from "../core/session/worktree.ts";
import type { Conversation } from "../protocol/agents.ts";

/**
 * Describes how to run an agent's program. It contains the caller's environment, so it is sent through a pipe and never
 * written to disk.
 */
export interface ProgramSpec {
  id: string;
  agent: string;
  definition: AgentDefinition;
  dir: string;
  /** The program's full path, then its arguments. */
  command: string[];
  env: Record<string, string>;
  authPolicy: "skip" | "fail";
}

/** The settings that apply only to a session that is a run. */
export interface RunSettings {
  /** If true, anything that would need a person is refused. */
  unattended: boolean;
  /** If true, the turn fails when the agent is throttled, instead of waiting for its retries. */
  endsOnLimit: boolean;
  /** Nobody waits for the result, so its end is notified. */
  inBackground?: boolean;
  /** True for a child session, which stays open for its parent's next message. */
  lasting?: boolean;
  /** The inodes of the files that the run's own stdout and stderr go to. Changes to them are not the agent's. */
  outputInodes?: number[];
  /** The JSON Schema that the final answer has to be valid against. */
  outputSchema?: Record<string, unknown>;
}

/** How a session's commands are confined. The lists are those of the config's `confine`. */
export interface ConfinementSpec {
  /** The worktree that the session works in. A child session's may be its parent's. */
  worktree: Worktree;
  read: string[];
  write: string[];
  env: string[];
  /** These include the session's own. */
  hosts: string[];
}

/** What a new host reads on stdin. */
export interface HostSpec extends ProgramSpec {
  /** Null if the session already exists and is being resumed. */
  origin: (Omit<SessionOrigin, "hostPid"> & { launch: LaunchSpec }) | null;
  resumes: boolean;
  /** The permission mode that a person chose for a session that is being resumed. */
  permissionMode?: PermissionMode;
  /** Absent if the session's commands are not confined. */
  confinement?: ConfinementSpec;
  /** The shell command that prepares a new worktree. */
  setup: string | null;
  umask: number;
  prompt: Message | null;
  /** What the agent is told about the session whose work it carries on. */
  brief?: { from: string; title?: string; note: string };
  /** A new budget. Without it, a resumed session keeps the one that it has. */
  budget?: Budget;
  /** The agent's own conversation that a new session continues. `messages` is absent if the agent will replay them. */
  conversation?: { id: string; messages?: EarlierMessage[] };
  /** The time limit of a check, in seconds. */
  checkTimeout: number;
  limits: WatchdogLimits;
  run: RunSettings | null;
  actor: Actor;
  cols: number;
  rows: number;
  recordingMaxBytes: number;
  killGraceMs: number;
  injectsMcp: boolean;
}

/** What a probe reads on stdin. */
export interface ProbeSpec extends ProgramSpec {
  question: "version" | "readiness" | "conversations" | "messages";
  /** The conversation whose messages are asked for. */
  conversation?: string;
  deadlineMs: number;
}

/** The single line that a probe prints. It contains whatever the probe was able to find out. */
export interface ProbeResult {
  version?: string;
  readiness?: Readiness;
  conversations?: Conversation[] | null;
  messages?: EarlierMessage[];
  error?: string;
  hung?: true;
}
