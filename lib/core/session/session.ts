import type { Budget, BudgetStop } from "./budget.ts";
import type { PermissionMode } from "./permission_mode.ts";
import type { Stall, WatchdogLimits } from "./stall.ts";
import type { AutoCheck, WorkState } from "./work.ts";
import type { SaveResult, Worktree } from "./worktree.ts";

export const MODES = ["native", "hybrid", "pty"] as const;
/**
 * How a session talks to its agent. `native` uses only the agent's protocol, `pty` runs its terminal program, and
 * `hybrid` uses both on one conversation.
 */
export type Mode = (typeof MODES)[number];

export type State = "starting" | "busy" | "idle" | "awaiting" | "input" | "error" | "orphaned" | "exited";

export type Phase =
  | "starting"
  | "thinking"
  | "investigating"
  | "searching"
  | "editing"
  | "running"
  | "verifying"
  | "reviewing"
  | "writing"
  | "finalizing"
  | "completed"
  | "failed";

export const NOTIFY_REASONS = ["approval", "question", "finished", "failed"] as const;
export type NotifyReason = (typeof NOTIFY_REASONS)[number];

/** Token counts and their cost. */
export interface Usage {
  input: number;
  cached: number;
  cacheCreation: number;
  output: number;
  reasoning: number;
  /** In US dollars. Null when the agent reports none. */
  cost: number | null;
}

/** How a process ended: with a code, or by a signal. */
export interface Exit {
  exitCode: number | null;
  signal: string | null;
}

/** An agent puts this before a command to ask for it to run outside confinement. To the shell it is an assignment. */
export const OUTSIDE_MARKER = "CODEMONKEY_OUTSIDE=1";
/** The tool of the request that a confined command's first connection to a host raises. */
export const CONNECT_TOOL = "connect";

/** A server that a confined command runs on the session's own loopback. */
export interface DevServer {
  port: number;
  /** Where a browser on this machine reaches it. */
  url: string;
}

/** Where the approved commands of a confined session have run. */
export interface CommandPlaces {
  confined: number;
  outside: number;
  /** The latest commands that ran outside. The audit log has them all. */
  lastOutside: string[];
}

/** What an agent wants to do. */
export interface Action {
  kind: "command" | "edit" | "read" | "fetch" | "tool";
  /** The agent's own name for the tool. */
  tool: string;
  /** The shell line, the URL, or the tool's arguments. */
  command: string | null;
  /** Where a command would run, or null when the agent did not say. */
  cwd: string | null;
  paths: string[];
  diff: string | null;
  /** Set for a read that prints matching lines from the folders in `paths`. A null pattern means that it is unknown. */
  search?: { pattern: string | null; globs: string[]; noIgnore?: boolean };
  /** For a connection from a confined command: the loopback or private address that its host leads to. */
  address?: string;
  /** The agent asks to leave plan mode, and this is its plan, in Markdown. */
  plan?: string;
  /** The action was read from a screen that may not show all of it, so only a person can approve it. */
  incomplete?: true;
  /**
   * The user's matching rule in the agent's own settings. `allow` counts like any other allow rule, and `ask` requires
   * a person's decision.
   */
  ownRule?: { decision: "allow" | "ask"; text: string };
  /**
   * The agent has already refused the action, because of the user's rule or hook, or plan mode. It is reported only for
   * the audit log.
   */
  refusal?: { by: "rule" | "hook" | "plan" | "confinement"; reason: string };
}

/** The policy's judgement of an action. */
export interface Judgement {
  verdict: "allow" | "ask" | "danger";
  /** `unknown` means that danger could not be ruled out. Only a person can approve an `unknown` or `danger` action. */
  risk: "normal" | "unknown" | "danger";
  rule: string | null;
  /** The reason in English. `why` is the same reason as a catalogue key, to be shown in the reader's language. */
  reason: string;
  why: { key: string; args: unknown[] };
  /** For a command in a confined session: true if it runs confined, and false if it runs outside. */
  confined?: boolean;
}

/** An action that waits for a decision. */
export interface Request extends Action, Judgement {
  id: string;
  sessionId: string;
  askedAt: string;
  /** The folder that the session works in. */
  workspace?: string;
  /** On a session's first request that waits: how many of the agents' own allow rules have not been imported. */
  importable?: number;
}

/** Something that an agent did without asking for permission. */
export interface UnaskedAction extends Pick<Request, "id" | "kind" | "tool" | "command" | "paths" | "risk"> {
  /** Whether the session's permission mode forbids the action, in which case the session was stopped. */
  forbidden: boolean;
}

export interface Question {
  id: string;
  text: string;
  options: { label: string; description: string }[];
  multiple: boolean;
  /** The question is a screen that only key presses can answer, such as a login. Messages wait until it is gone. */
  needsKeys?: true;
}

/** A file that goes with a message. `path` is the session's own copy. */
export interface Attachment {
  kind: "image" | "audio";
  mime: string;
  name: string;
  path: string;
}

/** What is needed to start the same agent again. */
export interface LaunchSpec {
  /** From `--agent-bin`. */
  program: string | null;
  /** From `--agent`: a shell line that serves ACP. */
  line: string | null;
  args: string[];
  /** A person has vouched that the agent in `line` starts its commands with the `bash` on its PATH, or ACP terminals. */
  usesBash?: true;
  /** The watchdog limits that were given as flags, and override the config. */
  limits?: Partial<Omit<WatchdogLimits, "run">>;
}

/** Who acted, and through which frontend. */
export interface Actor {
  by: string;
  frontend: string;
}

/** The properties that a session is created with. Only its permissions, model, branch and host can change. */
export interface SessionOrigin {
  name: string | null;
  agent: string;
  mode: Mode;
  model: string | null;
  /** Where the agent works. */
  dir: string;
  /** The folder that the session was started in, whose config applies. It equals `dir` unless there is a worktree. */
  project: string;
  sandbox: "none" | "worktree";
  /** Null without a worktree, and while the branch is removed. */
  branch: string | null;
  worktree: Worktree | null;
  permissionMode: PermissionMode;
  /** The allow rules that apply to this session alone, from `--allow`. */
  allow?: string[];
  /** Whether the session's commands are confined. A change of the permission mode leaves this as it is, until a resume. */
  confined?: boolean;
  /** The hosts that confined commands may connect to in this session alone, from `--allow-host`. */
  allowHosts?: string[];
  autoCheck?: AutoCheck;
  /** The session whose agent started this session. */
  parent: string | null;
  hostPid: number;
}

export interface Session extends SessionOrigin, Exit, WorkState {
  id: string;
  /** The other machine that the session is on. Its paths and process ids are that machine's. */
  machine?: string;
  /** That machine does not answer, so this is the session as it was last seen. */
  unreachable?: true;
  state: State;
  /** Null between start-up and the first turn. */
  phase: Phase | null;
  /** How many requests wait for a decision. */
  pending: number;
  /** How many messages wait for their turn. */
  queued: number;
  /** How many jobs are running. */
  jobs: number;
  /** The question that the next message answers. */
  question: Question | null;
  /** Why the last turn, or the session, failed. */
  error: string | null;
  /** The stall that the watchdog detected. It is cleared when the agent continues. */
  stalled: Stall | null;
  /** What its child sessions and theirs have used. It is not part of `usage`, but the budget counts it. */
  childUsage?: Usage;
  budget?: Budget;
  /** Why the budget stopped the session. It is cleared when a person gives the session a new budget. */
  budgetStop?: BudgetStop;
  /** Lasting approvals that the user gave in the agent's own terminal. The agent does not ask about these again. */
  agentGrants: string[];
  /** The latest things that the agent did without asking. The audit log has them all. */
  unasked: UnaskedAction[];
  /** Absent until a command has been approved under confinement. */
  commands?: CommandPlaces;
  /** The project's agent config that was not loaded, because it is not trusted. */
  leftOut: string[];
  /** The agent's own id for the conversation. A resume that cannot find the conversation does not change it. */
  agentSessionId: string | null;
  /** After a resume, whether the agent has its context back. */
  restored: boolean | null;
  /** What happened to the worktree when the session ended. */
  saved: SaveResult | null;
  /** A turn has finished or failed, and nobody has looked since. */
  unread?: true;
  /** When the latest turn started or ended. */
  activeAt?: string;
  pid: number | null;
  startedAt: string;
  endedAt: string | null;
  usage: Usage;
}

export const STATE_BADGES: Record<State, string> = {
  starting: "…",
  busy: "●",
  idle: "○",
  awaiting: "!",
  input: "?",
  error: "×",
  orphaned: "⚠",
  exited: "·",
};

export function hasEnded({ state }: { state: State }): boolean {
  return state === "exited" || state === "orphaned";
}

/** Describes an action in one line. */
export function actionText(
  { kind, tool, command, paths }: Pick<Action, "kind" | "tool" | "command" | "paths">,
): string {
  const verb = kind === "command" || command === tool ? null : kind === "tool" ? tool : kind;
  return [verb, command, ...paths].filter(Boolean).join(" ") || tool;
}

export function emptyUsage(): Usage {
  return { input: 0, cached: 0, cacheCreation: 0, output: 0, reasoning: 0, cost: null };
}

export function addUsage(total: Usage, more: Usage): void {
  for (const key of ["input", "cached", "cacheCreation", "output", "reasoning"] as const) total[key] += more[key];
  if (more.cost !== null) total.cost = (total.cost ?? 0) + more.cost;
}

/** The fields of an action that most kinds leave empty. */
export const BLANK_ACTION = { command: null, cwd: null, paths: [], diff: null } satisfies Partial<Action>;
