import type { Resolution } from "../core/events.ts";
import type { Actor, Mode } from "../core/session.ts";
import type { View } from "../core/view.ts";

/** What a new host reads on stdin. It holds the caller's environment, so it is never written to disk. */
export interface HostSpec {
  id: string;
  name: string | null;
  agent: string;
  mode: Mode;
  model: string | null;
  dir: string;
  /** The program's full path, then its arguments. */
  command: string[];
  env: Record<string, string>;
  umask: number;
  prompt: string | null;
  actor: Actor;
  cols: number;
  rows: number;
  recordingMaxBytes: number;
  killGraceMs: number;
}

export interface Receipt {
  sessionId: string;
  /** Null for an answer to a question that was asked outside any turn. */
  turnId: string | null;
  status: "accepted" | "queued" | "answered";
  /** The last event before this message: the turn's events come after it. */
  after: number;
}

export interface AbortResult {
  sessionId: string;
  aborted: boolean;
  rejected: number;
  queued: number;
}

/** A call that is repeated with the same `callId`, as after a daemon's death, takes effect once. */
interface Once {
  callId: string;
}

/** The answer to a call that changes the session, with the view that shows the change. */
export interface Changed<T> {
  result: T;
  view: View;
}

export interface HostApi {
  /** Answers once there is an event later than `after`. */
  watch(params: { after: number }): View;
  say(params: Once & { text: string; actor: Actor }): Changed<Receipt>;
  abort(params: Once & { actor: Actor }): Changed<AbortResult>;
  /** The result is null when the request is not pending. */
  decide(params: Once & Resolution & { decision: "allow" | "deny" }): Changed<Resolution | null>;
  keys(params: Once & { keys: string[] }): Changed<string>;
  kill(params: Record<string, never>): Changed<null>;
  screen(params: Record<string, never>): string;
  /** Answers true once the pattern shows, or false when the session ends first. */
  waitText(params: { pattern: string }): boolean;
  /** A call from a helper that the adapter installed in the agent. */
  hook(params: { args: string[] }): { exitCode: number; message: string };
}
