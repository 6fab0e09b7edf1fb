// Decisions as they are stored and returned: grants, and the records of the audit log.
import type { ModeChange, Resolution } from "../core/session/events.ts";
import type { Action, Actor, Request } from "../core/session/session.ts";
import type { MergeRecord } from "../core/session/work.ts";

/** A lasting approval, which also covers later requests that match it. */
export interface Grant {
  kind: Action["kind"];
  /**
   * The meaning depends on `kind`. For `command`, it is a rule as in `permission.allow`. For `edit` and `read`, it is a
   * path or a folder followed by `/*`, relative to the workspace when inside it. For `fetch`, it is an origin. For
   * `tool`, it is the tool's name.
   */
  pattern: string;
  /**
   * A person wrote or imported the pattern, so it covers all that it matches. Any other grant was made from one request,
   * and does not cover a more destructive command than that one.
   */
  asWritten?: true;
  /** For an imported command rule: the commands that the same settings ask about or deny, which it does not cover. */
  except?: string[];
}

/** The `project` of a global grant. */
export const EVERY_PROJECT = "*";

export interface ProjectGrant extends Grant {
  /**
   * The repository's root, or the folder itself if it is not in a repository. Relative paths in `pattern` start there.
   * It is `EVERY_PROJECT` for a global grant.
   */
  project: string;
}

export interface StoredGrant extends ProjectGrant {
  id: string;
  by: string;
  createdAt: string;
}

/** An allow rule in an agent's own settings, and what importing it would do. */
export interface ImportableRule {
  agent: string;
  /** The rule as the settings word it. */
  text: string;
  file: string;
  /** Only a `new` rule is imported. An `untrusted` one is in a project's file that a person has not trusted. */
  status: "new" | "granted" | "untrusted" | "untranslatable";
  /** The grants that the rule needs, without those that exist. */
  grants: ProjectGrant[];
  /** Whether one of the grants matches every command. */
  everyCommand: boolean;
}

export interface ImportPlan {
  rules: ImportableRule[];
  /** The agents whose settings could not be read. */
  unreadable: { agent: string; error: string }[];
}

/**
 * A resolution in the audit log. `unasked` means that there was no decision, because the agent acted without asking.
 */
export type AuditedResolution = Omit<Resolution, "decision"> & { decision: Resolution["decision"] | "unasked" };

/** One decision: what was asked, how it was judged, and who decided, from where and when. */
export interface AuditRecord extends AuditedResolution, Omit<Request, "id" | "diff" | "reason" | "why"> {
  ts: string;
  agent: string;
  /** Why the policy gave its verdict. `reason`, in contrast, comes from whoever decided. */
  verdictReason: string;
}

/** The audit log's line for a change of a session's permission mode. */
export interface ModeAuditRecord extends ModeChange {
  ts: string;
  agent: string;
  sessionId: string;
  decision: "mode";
}

/** The audit log's line for a merge of a session's work. */
export interface MergeAuditRecord extends MergeRecord, Actor {
  ts: string;
  agent: string;
  sessionId: string;
  decision: "merge";
}

export type AuditLine = AuditRecord | ModeAuditRecord | MergeAuditRecord;

export interface DecideResult extends Resolution {
  /** True when another answer came first. The other fields then describe that answer. */
  alreadyHandled: boolean;
}
