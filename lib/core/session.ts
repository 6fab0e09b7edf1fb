export const MODES = ["native", "hybrid", "pty"] as const;
/** `native`: the agent's protocol alone. `pty`: its terminal program. `hybrid`: both, on one conversation. */
export type Mode = (typeof MODES)[number];

export type State = "starting" | "busy" | "idle" | "awaiting" | "input" | "error" | "orphaned" | "exited";

export type Phase =
  | "starting"
  | "thinking"
  | "investigating"
  | "searching"
  | "editing"
  | "running"
  | "writing"
  | "completed"
  | "failed";

/** Tokens, and the cost in US dollars where the agent reports one. */
export interface Usage {
  input: number;
  cached: number;
  cacheCreation: number;
  output: number;
  reasoning: number;
  cost: number;
}

/** How a process ended: with a code, or by a signal. */
export interface Exit {
  exitCode: number | null;
  signal: string | null;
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
}

/** An action that waits for a decision. */
export interface Request extends Action {
  id: string;
  sessionId: string;
  risk: "normal" | "danger";
  rule: string | null;
  askedAt: string;
}

export interface Question {
  id: string;
  text: string;
  options: { label: string; description: string }[];
  multiple: boolean;
}

/** Who acted, and through which frontend. */
export interface Actor {
  by: string;
  frontend: string;
}

/** What is fixed when a session is created. */
export interface Origin {
  name: string | null;
  agent: string;
  mode: Mode;
  model: string | null;
  /** Where the agent works. */
  dir: string;
  branch: string | null;
  hostPid: number;
}

export interface Session extends Origin, Exit {
  id: string;
  state: State;
  /** Null between start-up and the first turn. */
  phase: Phase | null;
  /** How many requests wait for a decision. */
  pending: number;
  /** How many messages wait for their turn. */
  queued: number;
  /** The question that the next message answers. */
  question: Question | null;
  /** Why the last turn, or the session, failed. */
  error: string | null;
  /** Standing approvals that were given in the agent's own terminal, and that it no longer asks about. */
  agentGrants: string[];
  pid: number | null;
  startedAt: string;
  endedAt: string | null;
  usage: Usage;
}

export const BADGES: Record<State, string> = {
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
