// All that the rest of the program knows about an agent.
import type { Activity, Resolution, TurnOutcome } from "../lib/core/events.ts";
import type { Action, Exit, Mode, Question } from "../lib/core/session.ts";

export interface Capabilities {
  /** It has a terminal, for `screen`, `keys` and the recording. */
  terminal: boolean;
  /** Its text, tools and file changes become events. */
  events: boolean;
  approvals: boolean;
  questions: boolean;
  usage: boolean;
  /** It takes `--model`. */
  model: boolean;
}

export interface AdapterInfo {
  name: string;
  defaultMode: Mode;
  modes: Partial<Record<Mode, Capabilities>>;
  /** What can run in its sessions without a request. */
  unjudged: string[];
}

export interface Invocation {
  /** The program that the config names in place of the usual one. */
  program?: string;
  args: string[];
  env: Record<string, string>;
}

export interface Adapter extends AdapterInfo {
  /** The program and its arguments. Throws on arguments that must not reach the agent. */
  command(invocation: Invocation): string[];
  /** Resolves once the agent can take a message. Whatever it has started is cleaned up for it, also on failure. */
  launch(context: LaunchContext): Promise<Agent>;
}

/** What an agent tells its host. A `key` is the adapter's own name for a request or a question. */
export type Report =
  | Activity
  /** A message that a person typed in the agent's terminal. */
  | { type: "message.user"; text: string }
  | { type: "turn.started" }
  | ({ type: "turn.finished" } & TurnOutcome)
  | { type: "permission.asked"; key: string; action: Action }
  /** Settled on the agent's side. `grants` are what it will not ask about again. */
  | { type: "permission.resolved"; key: string; decision: Resolution["decision"]; grants?: string[] }
  | { type: "input.needed"; key: string; question: Omit<Question, "id"> }
  | { type: "input.resolved"; key: string; answer: string[] | null }
  | { type: "session.error"; message: string; fatal: boolean };

export type ReportOf<T extends Report["type"]> = Extract<Report, { type: T }>;

export interface SettleOptions {
  /** How long to wait for any output at all. */
  firstMs: number;
  /** How long a silence counts as settled. */
  quietMs: number;
  limitMs: number;
}

/** A program in the session's terminal, which the host emulates and records. */
export interface Terminal {
  pid: number;
  exited: Promise<Exit>;
  /** The process group that the keyboard belongs to. */
  foreground: number;
  /** Whether that group takes whole lines, rather than each key. */
  canonical: boolean;
  alternate: boolean;
  write(bytes: string): Promise<void>;
  /** Enters text as text: nothing in it acts as a key. */
  paste(text: string): Promise<void>;
  /** Whether the output came to rest within the limit. */
  settled(options: SettleOptions): Promise<boolean>;
  text(): string;
  cursorLine(): string;
  /** The returned function gives the lines that were printed below the cursor's present one. */
  mark(): () => string;
}

export interface LaunchContext {
  sessionId: string;
  mode: Mode;
  model: string | null;
  dir: string;
  /** From `Adapter.command`, with the program's full path. */
  command: string[];
  env: Record<string, string>;
  /** A private folder that lasts as long as the session runs. */
  scratch: string;
  /** A command line that passes its further arguments to `Agent.hook`, and exits as told. */
  hookCommand: string[];
  /** Aborts when the session ends. */
  signal: AbortSignal;
  report(report: Report): void;
  log(message: string): void;
  /** Runs a program in the session's terminal, in place of one that has exited. */
  openTerminal(command: string[], env: Record<string, string>): Promise<Terminal>;
}

/** A running agent. The host calls `send` only between turns, and answers each key once. */
export interface Agent {
  pid: number;
  /** The agent's own id for the conversation. */
  sessionId: string | null;
  exited: Promise<Exit>;
  /** Resolves once the turn can be interrupted. Its end is a report. */
  send(text: string): Promise<void>;
  /** Interrupts the turn, if there is one, and refuses every open request and question. */
  abort(): Promise<void>;
  /** Approves only this once: standing grants are never the agent's to keep. */
  decide?(key: string, decision: "allow" | "deny", reason?: string): Promise<void>;
  answer?(key: string, answer: string[]): Promise<void>;
  hook?(args: string[], signal: AbortSignal): Promise<{ exitCode: number; message: string }>;
  /** Called before SIGTERM, for a program that needs another hint to leave. */
  hangUp?(): void;
}
