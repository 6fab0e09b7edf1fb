// The calls that a session's host answers. A host keeps running across upgrades, so this API can be extended but never
// changed.
import type { Resolution } from "../core/session/events.ts";
import type { Job, JobSpec } from "../core/session/job.ts";
import type { PermissionMode } from "../core/session/permission_mode.ts";
import type { Actor, Attachment, DevServer } from "../core/session/session.ts";
import type { View } from "../core/session/view.ts";
import type { CheckResult, CheckSpec, WorkEvent } from "../core/session/work.ts";
import type { Frame, Viewport } from "../core/terminal/frame.ts";
import type { ToolName } from "../core/tool_names.ts";
import type { Access } from "./access.ts";
import type { Params, Signature } from "./method.ts";
import type { AbortResult, QueuedMessage, Receipt } from "./results.ts";
import type { Device, ViewEnd, ViewerInput, ViewerSettings } from "./view.ts";

export interface Decision extends Actor {
  requestId: string;
  decision: "allow" | "deny";
  reason?: string;
  /**
   * With `allow`, also stores a grant for similar requests. With `deny`, refuses them for as long as the session runs.
   */
  always?: boolean;
}

/** A change to one of the agent's own settings. A null key means the agent's mode. */
export interface ConfigureParams {
  key: string | null;
  value: string;
  actor: Actor;
}

export interface SayParams {
  text: string;
  attachments: Attachment[];
  actor: Actor;
  /** The message waits behind an open question instead of answering it. */
  answersNothing?: true;
  /** The message joins the running turn if the agent can take that, and otherwise interrupts it. */
  now?: boolean;
}

export interface ToolCall {
  name: ToolName;
  input: unknown;
  /** How long the agent will wait for the reply. Null means that it has no limit. */
  patienceMs: number | null;
}

/** A call that is repeated with the same `callId`, as after the daemon dies, takes effect only once. */
interface Idempotent {
  callId: string;
}

/** The result of a call that changes the session, with the view that shows the change. */
export interface ResultWithView<T> {
  result: T;
  /**
   * Null while the log cannot be written to disk, because a subscriber would then skip the events that the file still
   * lacks.
   */
  view: View | null;
}

export interface HookCall {
  args: string[];
  /** The hook's stdin, if its first argument was `--stdin`. */
  input: string;
}

export interface HookResult {
  exitCode: number;
  stdout?: string;
  stderr?: string;
}

export type RelayedProgram = "hook" | "mcp";
export type RelayOutput = { stdout: string } | { stderr: string };

type NoParams = Record<string, never>;
type JobRequest = Partial<Idempotent> & JobSpec & { actor: Actor };

export interface HostApi {
  /**
   * Returns the view once there is an event later than `after`. Fails when a full disk stops the session from closing,
   * unless `waitsForRoom` says that the caller already knows that.
   */
  watch: Signature<{ after: number; waitsForRoom: boolean }, View>;
  /** Returns the view at once. `watch` can lag behind the host's other answers. */
  latestView: Signature<NoParams, ResultWithView<null>>;
  say: Signature<Idempotent & SayParams, ResultWithView<Receipt>>;
  abort: Signature<Idempotent & { actor: Actor }, ResultWithView<AbortResult>>;
  queued: Signature<NoParams, QueuedMessage[]>;
  withdraw: Signature<Idempotent & { turnId?: string; actor: Actor }, ResultWithView<QueuedMessage>>;
  /** The result is null when the request is not pending. */
  decide: Signature<Idempotent & Decision, ResultWithView<Resolution | null>>;
  /** Changes the permission mode, and judges the pending requests again. */
  setPermissionMode: Signature<
    Idempotent & { permissionMode: PermissionMode; actor: Actor },
    ResultWithView<{ previous: PermissionMode; launchedReadOnly: boolean }>
  >;
  /** Judges the pending requests again, because a rule or a grant has been added. */
  rejudge: Signature<NoParams, ResultWithView<null>>;
  keys: Signature<Idempotent & { keys: string[]; actor: Actor }, ResultWithView<string>>;
  configure: Signature<Idempotent & ConfigureParams, ResultWithView<null>>;
  kill: Signature<NoParams, ResultWithView<null>>;
  screen: Signature<NoParams, string>;
  /** Streams the terminal's frames until the viewer leaves or the session ends. */
  view: Signature<
    { viewport: Viewport; readOnly: boolean; takeSize: boolean; device?: Device } & ViewerSettings,
    ViewEnd,
    Frame,
    ViewerInput
  >;
  /** Returns true once the pattern appears, or false if the session ends first. */
  waitText: Signature<{ pattern: string }, boolean>;
  /**
   * Starts a job. If the caller is inside the session, the policy judges the command first, and the call waits for the
   * decision.
   */
  startJob: Signature<JobRequest, Job>;
  /** Like `startJob` called from inside the session. The daemon uses it when its own caller is inside the session. */
  startAgentJob: Signature<JobRequest, Job>;
  /** Returns once the job has ended. */
  stopJob: Signature<{ job: string }, Job>;
  /** Calls one of the MCP server's tools. The result is the text of the reply. */
  tool: Signature<ToolCall, string>;
  /** Whether another turn, or the session's end, is sure to follow the turn `after`. */
  goesOn: Signature<{ after: string }, boolean>;
  /** Returns the secrets in the session's environment, for the bots to mask. */
  secrets: Signature<NoParams, string[]>;
  /** Returns the servers that confined commands run, and makes them reachable from the machine's loopback. */
  servers: Signature<NoParams, DevServer[]>;
  /** Runs a check on the session's files. Closing the call cancels it. */
  check: Signature<CheckSpec, ResultWithView<CheckResult>>;
  /** Returns once the checkpoints, the session's branch and the state of its check are up to date with its files. */
  refreshWork: Signature<NoParams, ResultWithView<null>>;
  /** Adds the events of something that was done to the session's work from outside. */
  record: Signature<{ events: WorkEvent[] }, ResultWithView<null>>;
  /**
   * Runs the agent's hook or its MCP server inside the host. The arguments, input and output are bytes in hex, and an
   * empty `stdin` ends the input. Only the relay that this same host wrote makes this call.
   */
  relay: Signature<{ program: RelayedProgram; args: string[] }, { exitCode: number }, RelayOutput, { stdin: string }>;
}

/**
 * Who may make each call, and the command to name in a refusal. A host checks this itself, because callers can connect
 * to its socket directly.
 */
export const HOST_ACCESS: {
  [M in keyof HostApi]: [Access | ((params: Params<HostApi, M>) => Access), command?: string];
} = {
  watch: ["anyone"],
  latestView: ["anyone"],
  say: ["anyone"],
  abort: ["anyone"],
  queued: ["anyone"],
  withdraw: ["person"],
  decide: [({ decision }) => decision === "deny" ? "anyone" : "person", "allow"],
  setPermissionMode: ["person", "policy mode"],
  rejudge: ["daemon"],
  keys: ["person"],
  configure: ["person", "set"],
  kill: ["anyone"],
  screen: ["anyone"],
  view: [({ readOnly }) => readOnly ? "anyone" : "person", "attach"],
  waitText: ["anyone"],
  startJob: ["own-session"],
  startAgentJob: ["daemon"],
  stopJob: ["own-session"],
  tool: ["agent"],
  goesOn: ["anyone"],
  secrets: ["daemon"],
  servers: ["daemon"],
  check: ["daemon"],
  refreshWork: ["daemon"],
  record: ["daemon"],
  relay: [({ program }) => program === "hook" ? "own-session" : "agent"],
};
