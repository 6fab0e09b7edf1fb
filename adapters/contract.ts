// `adapters/` holds everything that is specific to a coding agent. This file is the interface through which the rest of
// the program uses an agent, and `registry.ts` lists the agents. The other files here are shared helpers.
// Each agent has a folder: `builtin/`, `claude/`, `codex/`, `cursor/`, `gemini/`, `kiro/`, `opencode/`, `pi/`, `qwen/`.
// Four folders are shared: `acp/` is the client for the Agent Client Protocol, `rules/` matches an agent's own
// permission rules, `screen/` reads an agent's screen and types into it, and `terminal/` runs a whole session through a
// terminal (pty mode).
import type { Budget } from "../lib/core/session/budget.ts";
import type { Activity, Resolution, TurnOutcome } from "../lib/core/session/events.ts";
import type { Action, Attachment, Exit, Mode, Question } from "../lib/core/session/session.ts";
import type { Executor } from "../lib/executor/mod.ts";
import type { AdapterInfo, Capabilities, Conversation } from "../lib/protocol/agents.ts";
import type { HookCall, HookResult } from "../lib/protocol/host_methods.ts";

export interface Invocation {
  program: string;
  /** The user's arguments: first those from the config, then those after `--`. */
  args: string[];
  mode: Mode;
}

/**
 * Describes an agent. The daemon and every host load all adapters, so an adapter imports its implementation only when a
 * method is called.
 */
export interface Adapter extends AdapterInfo {
  aliases?: string[];
  /** The possible names of the agent's program, in order of preference. */
  programs(env: Record<string, string>): string[];
  /** The command or web page that fixes a missing program (`install`) or a missing login (`login`). */
  fixes?: { install: string; login: string };
  /** The version, for a program that cannot be asked with `--version`. */
  version?: string;
  /** The arguments are the work itself, such as a shell command, so resuming the session repeats that work. */
  runsItsArguments?: true;
  /** True if its screen can only be read while its queries for the terminal's colours go unanswered. */
  needsUnknownColours?: boolean;
  /** Environment variables that the agent sets for the commands it runs. They show that this agent is calling us. */
  envMarkers?: string[];
  /**
   * Returns the slash command that starts the agent's own code review in native mode. It reviews the commits since
   * `base`, or the uncommitted changes if `base` is null.
   */
  reviewCommand?(base: string | null): string;
  /** The modes in which the agent can report a cost. Absent if only running it can tell. */
  costModes?: Mode[];
  shellWrapper?: ShellWrapper;
  /** Returns the program and its arguments. Throws if an argument must not be passed to the agent. */
  command(invocation: Invocation): string[];
  /**
   * Finds the project files that would make the agent run something: MCP servers, hooks, plugins, formatters, language
   * servers and the like. Returns absolute paths that exist, and a folder stands for everything in it. The user's own
   * config is not included, nor is a file that holds only harmless settings. Nothing is run to find the files.
   */
  projectConfig?(place: Place): Promise<string[]>;
  /** Resolves once the agent can take a message. The caller cleans up any process that this starts, also on failure. */
  launch(context: LaunchContext): Promise<Agent>;
  /** For pty mode. Calls the `launch` of the agent's terminal profile, and adds what a profile cannot express. */
  launchInTerminal?(context: LaunchContext, launch: Launch): Promise<Agent>;
  /** Checks whether a session could work, without making a model call. The caller sets the deadline. */
  check?(context: ProgramContext): Promise<Readiness>;
  /** Lists the agent's own conversations in the folder. Resolves with null if the agent keeps no list. */
  conversations?(context: ProgramContext): Promise<Conversation[] | null>;
  /** Reads one of those conversations. An agent without this method replays it to `LaunchContext.onReplayed`. */
  messages?(context: ProgramContext, conversation: string): Promise<EarlierMessage[]>;
}

/**
 * The temporary files in the shell code that an agent wraps around each command. A confined command cannot write them.
 * Each pattern matches a file's path.
 */
export interface ShellWrapper {
  /** The file from which the agent learns the folder that the command ended in. */
  folderFile?: RegExp;
  /** A file that the agent can do without. */
  unusedFile?: RegExp;
}

/**
 * How an agent's commands are confined. The context's environment has the launcher as `SHELL`, and as the first `bash` on
 * its PATH. An agent that uses neither has to be pointed to it.
 */
export interface AgentConfinement {
  /** The path of the launcher, which takes bash's arguments. */
  shell: string;
  /** Puts a command before a line, which makes any shell hand that line to the launcher and run none of it. */
  withLauncher(line: string): string;
  /** Undoes `withLauncher`. Returns null for any other line. */
  withoutLauncher(line: string): string | null;
}

/** What the user or the agent said in a conversation, before it became a session. */
export interface EarlierMessage {
  role: "user" | "assistant";
  text: string;
}

export type Launch = (context: LaunchContext) => Promise<Agent>;

export interface Readiness {
  /** Null if the agent offers no way to find out. */
  loggedIn: boolean | null;
  /** What the agent said about its login. */
  detail?: string;
  /** How to fix the problem, if the adapter's usual `fixes.login` does not apply. */
  fix?: string;
}

/** What an agent reports to its host. A `key` is the adapter's own id for a request or a question. */
export type Report =
  | Activity
  /** A message that a person typed in the agent's terminal. */
  | { type: "message.user"; text: string }
  /** The agent has started working. This is needed for a turn that `send` did not begin, and is harmless otherwise. */
  | { type: "turn.started" }
  | ({ type: "turn.finished" } & TurnOutcome)
  | { type: "permission.asked"; key: string; action: Action }
  /** The agent has done this action, or has started it, without a request that covers it. */
  | { type: "permission.skipped"; action: Action }
  /** The request was resolved on the agent's side. `grants` lists what the agent will not ask about again. */
  | { type: "permission.resolved"; key: string; decision: Resolution["decision"]; grants?: string[] }
  | { type: "input.needed"; key: string; question: Omit<Question, "id"> }
  | { type: "input.resolved"; key: string; answer: string[] | null }
  /** The agent's own id for the conversation has become known, or has changed. A resume uses the latest id. */
  | { type: "session.identified"; agentSessionId: string }
  | { type: "session.error"; message: string; fatal: boolean };

export type ReportOf<T extends Report["type"]> = Extract<Report, { type: T }>;

export interface SettleOptions {
  /** How long to wait for any output at all. */
  firstMs: number;
  /** How long the output must pause to count as settled. */
  quietMs: number;
  limitMs: number;
}

/** The text that a terminal has shown from a given row onwards. Lines that the terminal wrapped are joined again. */
export interface Printout extends Disposable {
  /** Whether lines are missing because there was too much output to keep. */
  isCut: boolean;
  /** The part that has scrolled off the screen. The alternate screen has no such part. */
  scrolledOff(): string;
  /** All the text up to the end of the cursor's line. On the alternate screen, the current contents of that screen. */
  text(): string;
}

/** A program in the session's terminal, which the host emulates and records. */
export interface Terminal {
  pid: number;
  exited: Promise<Exit>;
  /** The foreground process group, which receives the keyboard input. */
  foreground: number;
  /** Whether the terminal is in canonical mode, in which that group reads whole lines rather than single keys. */
  canonical: boolean;
  alternate: boolean;
  /** Whether the program can distinguish pasted text from typed keys. */
  bracketedPaste: boolean;
  /** The size can change while a person is attached. */
  size: { cols: number; rows: number };
  /** Counted from 0, within the visible rows. */
  cursor: { x: number; y: number };
  write(bytes: string): Promise<void>;
  /** Presses one key, named as for the `keys` command. Any other word is typed as it is. */
  press(key: string): Promise<void>;
  /** Enters text literally, so that nothing in it acts as a key. */
  paste(text: string): Promise<void>;
  /** The listener receives what a person types, just before the program does. */
  onKeys(listener: (bytes: string) => void): void;
  /** Waits for the output to stop. Resolves with whether it stopped within the time limit. */
  settled(options: SettleOptions): Promise<boolean>;
  /**
   * Resolves once the condition is true. It is tested at once and after each chunk of output. Rejects if the signal
   * aborts.
   */
  until(condition: () => boolean, signal: AbortSignal): Promise<void>;
  /** The visible rows. With `faint: false`, dim characters, which programs use for hints, are replaced by spaces. */
  text(options?: { faint?: boolean }): string;
  cursorLine(): string;
  /** The first `rows` visible rows, with the lines that the terminal wrapped joined again. */
  unwrappedText(rows: number): string;
  /** Starts collecting the output, from the screen's top row or from the row below the cursor. */
  startPrintout(from: "top" | "nextRow"): Printout;
}

/** Everything that is needed to run an agent's program. */
export interface ProgramContext {
  /** The agent's name, for messages. */
  agent: string;
  dir: string;
  /** The result of `Adapter.command`, with the program's full path. */
  command: string[];
  /**
   * The environment, including credentials. Each credential's variable is the name of its authentication method in
   * capitals, with `_` for any character that is not a letter or a digit.
   */
  env: Record<string, string>;
  /** What to do if the agent offers authentication methods and we have no credential for any of them. */
  authPolicy: "skip" | "fail";
  /** Every program must be started through this executor. */
  executor: Executor;
  /** Aborts when the session, or the check, ends. */
  signal: AbortSignal;
  log(message: string): void;
}

/** The folder and the environment that decide which settings an agent reads. */
export type Place = Pick<ProgramContext, "dir" | "env">;

/**
 * The timeout that we give an agent for calls to our MCP server, which may wait for a person. It is close to the
 * longest delay that a timer supports.
 */
export const MCP_CALL_TIMEOUT_MS = 24 * 86_400_000;

export interface McpServer {
  name: string;
  /**
   * Returns the command that starts the server. Pass `patienceMs` for an agent whose call timeout cannot be raised: a
   * call that takes longer returns early, and its outcome is sent as a message instead.
   */
  command(patienceMs?: number): string[];
}

export interface LaunchContext extends ProgramContext {
  sessionId: string;
  /** The folder whose config applies. In a worktree, this differs from `dir`. */
  project: string;
  mode: Mode;
  model: string | null;
  /**
   * The ids of conversations to resume. The first one that can be found is used. The list is empty for a new session.
   * If none can be found, a new conversation starts, and `Agent.restored` is false.
   */
  resume: string[];
  /**
   * The paths that `Adapter.projectConfig` found, or an empty list if the user has trusted all of them. In a read-only or a
   * confined session, nothing counts as trusted. If the list is not empty, `launch` must either stop the agent from running what
   * the project's config names, or fail. The host tells the user what was left out.
   */
  untrusted: string[];
  /** A private folder that exists for as long as the session runs. */
  scratch: string;
  /** The session must not change anything, so the agent must not run anything that the project's own settings name. */
  readOnly: boolean;
  /** Null unless the session's commands are confined. That happens only in a mode with the `auto` capability. */
  confinement: AgentConfinement | null;
  /**
   * The session is a run: a script is waiting, and the session ends with its turn. The agent must not wait for a usage
   * limit to reset, or leave work running.
   */
  isRun: boolean;
  /** What is left of the session's budget. The host enforces it, but only as promptly as usage is reported. */
  budget?: Budget;
  /** If this is set, `launch` passes it the messages that the agent replays when it loads the conversation. */
  onReplayed?(messages: EarlierMessage[]): void;
  /** The stdio MCP server to give the agent, without changing the agent's config. */
  mcp: McpServer | null;
  report(report: Report): void;
  /** Tells the watchdog that the agent is alive, during work that produces no report, such as reasoning. */
  onActivity(): void;
  /** Returns a command line that the agent can run to call the handler. The signal aborts if that command is killed. */
  hookCommand(handler: (call: HookCall, signal: AbortSignal) => Promise<HookResult>): string[];
  /** Runs a program in the session's terminal, replacing any earlier program that has exited. */
  openTerminal(command: string[], env: Record<string, string>): Promise<Terminal>;
}

export interface Message {
  text: string;
  /** Contains only kinds of attachment that the agent accepts. */
  attachments: Attachment[];
  /** The text is a slash command for the agent itself. This is only true in a mode with the `commands` capability. */
  isCommand: boolean;
  /** The message is a job or child notification from the host. No person wrote it. */
  isNotification?: true;
}

/** A place in a message where the agent would attach files by itself, such as `@notes.md`. */
export interface Mention {
  /** The index of the mention's `@`. A backslash in front of the `@` turns the mention into plain text. */
  index: number;
  /** The absolute paths of the files and folders that would be read. Empty if the agent would read something else. */
  paths: string[];
  /** The mention as written, including its `@`. */
  text: string;
}

/** A running agent. The host calls `send` only between turns, and answers each request or question only once. */
export interface Agent {
  pid: number;
  /** The agent's own id for the conversation. */
  sessionId: string | null;
  /** Whether the agent restored one of the conversations in `LaunchContext.resume`. */
  restored: boolean;
  exited: Promise<Exit>;
  /** The paths in `untrusted` that the agent was stopped from loading, if that is not all of them. */
  leftOut?: string[];
  /** Narrows the mode's declared capabilities, for an agent that reports its own. */
  accepts?: Partial<Pick<Capabilities, "images" | "audio">>;
  /** The prefix that the agent's requests put before the tool names of our MCP server. */
  mcpPrefix?: string;
  /**
   * Returns what the agent's own settings currently forbid, as worded there. The agent cannot apply these rules to a
   * command that the host runs for it.
   */
  ownDenials?(): string[] | Promise<string[]>;
  /**
   * Returns the "ask" rule in the agent's own settings that covers an action. The agent's requests already carry it, so
   * this is for the actions that the host itself asks about.
   */
  ownAskRule?(action: Action): Action["ownRule"];
  /**
   * Starts a turn, and resolves once it can be interrupted. The turn's end comes as a report. A rejection fails the
   * turn.
   */
  send(message: Message): Promise<void>;
  /**
   * Returns false while a message would collide with something, such as a person's unsent draft. Job and child
   * notifications wait during that time.
   */
  canAcceptMessage?(): boolean;
  /**
   * Returns what the agent would read without a request if it were sent this text. The host judges each mention as a
   * read before it calls `send`.
   */
  mentions?(text: string): Promise<Mention[]>;
  /**
   * Whether the agent's terminal shows an empty input box, with no dialog or menu open. Absent if the adapter cannot
   * tell.
   */
  atEmptyPrompt?(): boolean | Promise<boolean>;
  /**
   * Whether the agent's input box is still visible and holds this slash command. Without this method, it is enough that
   * the command appears on the screen.
   */
  promptHoldsCommand?(command: string): boolean | Promise<boolean>;
  /** Adds text to the running turn without interrupting it. Called only while one of the agent's tools is running. */
  steer?(text: string): Promise<void>;
  /** Interrupts the turn, if there is one, and refuses every open request and question. */
  abort(): Promise<void>;
  /**
   * Answers a request. An approval is for this one time, because the agent must never keep standing grants itself.
   * After a denial, the turn continues if it can.
   */
  decide?(key: string, decision: "allow" | "deny", reason?: string): Promise<void>;
  answer?(key: string, answer: string[]): Promise<void>;
  /** Called before the turn begins. Throws a failure if the slash command cannot be passed to the agent. */
  checkCommand?(name: string): void | Promise<void>;
  /**
   * Changes the agent's own mode. Throws a failure if the mode is unknown, or would stop the agent asking for approval.
   */
  setMode?(mode: string): Promise<void>;
  /** Changes one of the agent's own settings. Throws in the same cases as `setMode`. */
  set?(key: string, value: string): Promise<void>;
  /** Called before SIGTERM, for a program that needs some other signal or input to exit. */
  hangUp?(): void;
  /** Called when a run is done, for a program that quits sooner at the end of its input than on SIGTERM. */
  closeInput?(): void;
}
