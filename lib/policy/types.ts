import type { Reason } from "../i18n/en/policy.ts";
import type { Grant } from "../protocol/approvals.ts";

export type { Reason };

/** What the policy needs to know about a session whose commands are confined. All paths are real. */
export interface ConfinementFacts {
  tree: string;
  /** The commands' temporary folder, which they also see as /tmp. */
  tmp: string;
  /** The folders that commands can write in, besides `tmp`. */
  writable: string[];
  /** The folders in the tree that commands cannot write in, besides those that are protected everywhere. */
  guarded: string[];
  /** The hosts that are approved ahead. */
  hosts?: string[];
  /** An environment in which git runs confined. A command can leave a repository whose config would make it run code. */
  gitEnv?: Record<string, string>;
}

export interface PolicyContext {
  /** The real path of the folder that the agent works in. A session's worktree is inside `codemonkeyHome`. */
  workspace: string;
  userHome: string;
  /** The real path of CodeMonkey's home folder. */
  codemonkeyHome: string;
  /** The session's environment. It is used to locate settings files. Of its variables, only `TMPDIR` is expanded in a command. */
  env: Record<string, string>;
  /** The name of the session's agent, which needs no approval for its own working folders. */
  agent?: string;
  /** The real path of the folder with the files that people have sent to the session. Reading them needs no approval. */
  attachments?: string;
  allow: string[];
  deny: string[];
  grants: Grant[];
  confinement?: ConfinementFacts;
  /**
   * If set, this test on real paths replaces the usual test for secret files. A caller uses it to find out whether a
   * command would print certain files.
   */
  isGuarded?(path: string): boolean;
}

export interface Judgement {
  verdict: "allow" | "ask" | "danger";
  /** The name of a built-in rule, `read-only`, or the pattern that matched. */
  rule: string | null;
  reason: Reason;
  /** What an `allow` verdict is based on. It is `read` only if no rule or grant was needed. */
  basis: "read" | "rule" | "grant" | "auto" | null;
  /** False when danger could not be ruled out. Only a person may then approve. */
  understood: boolean;
  /** Whether all that the action still needs approval for is changing ordinary files inside the workspace. */
  editsWorkspace: boolean;
  /** For a command in a confined session: whether it would run in the box. */
  confined?: boolean;
}
