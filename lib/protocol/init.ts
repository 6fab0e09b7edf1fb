// What `init` proposes for a machine and a project.
import type { AgentHealth } from "./agents.ts";

/** Each is a key of the config, except `worktreeinclude`, whose value is an ignored file's path. */
export const INIT_KEYS = ["defaultAgent", "check", "worktree.setup", "worktreeinclude", "$schema"] as const;

export type InitKey = (typeof INIT_KEYS)[number];

export interface InitItem {
  key: InitKey;
  value: string;
  /** The file that has the item, or that would get it. */
  file: string;
  status:
    /** It is added if a person confirms it. */
    | "proposed"
    /** It is in force already. */
    | "set"
    /** The project file has a value of its own, which is not trusted. */
    | "untrusted"
    /** The command needs a program that is not on the PATH. */
    | "unavailable"
    /** The file is not a regular one. A cloned repository could point a link at anything, so none is written. */
    | "irregular";
  /** The project's files from which a command was worked out. */
  from?: string[];
  /** The programs that an unavailable command lacks. */
  missing?: string[];
  /** The values that a person may choose from. */
  choices?: string[];
  /** The ignored file's name or content shows that it holds secrets. */
  secret?: boolean;
}

export interface InitPlan {
  agents: AgentHealth[];
  /** The root of the repository, or null outside one. */
  repository: string | null;
  items: InitItem[];
  /** The other settings in the project file that are not trusted. `init` leaves them so. */
  untrusted: { file: string; keys: string[] } | null;
}
