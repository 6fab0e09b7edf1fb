// The protocol's types that describe an agent: its modes, what it can do in each, and its health.
import type { Mode } from "../core/session/session.ts";

export const CAPABILITIES = [
  /** The agent has a terminal, which `screen`, `keys` and the recording need. */
  "terminal",
  /** The agent's text, tool calls and file changes become events. */
  "events",
  "approvals",
  "questions",
  /** The agent reports its token usage. */
  "usage",
  /** The agent accepts `--model`. */
  "model",
  "images",
  "audio",
  /** A resumed session has its context back. */
  "resume",
  /** The agent accepts slash commands even without a terminal. */
  "commands",
  /** The agent's commands can be confined, which `--auto` needs. */
  "auto",
  /** The mode has been run against the real program. */
  "verified",
] as const;

export type Capability = (typeof CAPABILITIES)[number];

export type Capabilities = Record<Capability, boolean>;

export interface ModeInfo extends Capabilities {
  /** What can run in this mode without a permission request. */
  unjudged: string[];
}

export interface AdapterInfo {
  name: string;
  defaultMode: Mode;
  modes: Partial<Record<Mode, ModeInfo>>;
  /**
   * The oldest working release of the agent's program, for each mode where it is known. An older release is refused.
   */
  oldestVersions?: Partial<Record<Mode, string>>;
}

export interface Conversation {
  id: string;
  title: string | null;
  dir: string | null;
  updatedAt: string | null;
}

export interface AgentHealth {
  name: string;
  /** `outdated` means that the program is too old for the agent's default mode. */
  status: "ready" | "missing" | "outdated" | "logged-out" | "broken" | "hung";
  path: string | null;
  version: string | null;
  /** Null when the agent has no way to tell. */
  loggedIn: boolean | null;
  detail: string | null;
  /** A command or a web page that fixes the problem. */
  fix: string | null;
  /** For each mode that this version is too old for, the oldest version that works. */
  needs: Partial<Record<Mode, string>>;
}
