// The methods that explain the policy, and that change its grants and a session's permission mode.
import * as v from "valibot";
import type { PermissionMode } from "../../core/session/permission_mode.ts";
import type { Judgement } from "../../core/session/session.ts";
import type { Notice } from "../../i18n/notice.ts";
import type { ImportPlan, StoredGrant } from "../approvals.ts";
import { method, typed } from "../method.ts";
import { actor, callId, env, path, permissionMode, session, text } from "../params.ts";

const global = v.optional(v.boolean());

export const policyMethods = {
  policyCheck: method({
    summary: "Say how a command would be judged, and what the given or the configured mode would decide at once",
    params: v.object({ command: v.string(), permissionMode: v.optional(permissionMode), dir: path, env }),
    result: typed<
      Omit<Judgement, "risk"> & { mode: PermissionMode; decision: "allow" | "deny" | null; notices: Notice[] }
    >(),
    access: "anyone",
    reads: true,
    commands: ["policy check"],
  }),
  checkConfinement: method({
    summary: "Prove that commands can be confined on this machine, or fail and name the fix",
    params: v.object({ env }),
    result: typed<null>(),
    access: "person",
    reads: true,
  }),
  policyAdvice: method({
    summary: "Point out rules in the config that cannot match, and agents' own rules that have not been imported",
    params: v.object({ dir: path, env }),
    result: typed<Notice[]>(),
    access: "anyone",
    reads: true,
  }),
  grants: method({
    summary: "List the grants that apply in a project, the global ones, or all",
    params: v.object({ dir: v.optional(path), global, env }),
    result: typed<StoredGrant[]>(),
    access: "anyone",
    reads: true,
    commands: ["policy list"],
  }),
  grant: method({
    summary: "Approve the commands that match these patterns, in a project or in all",
    params: v.object({ patterns: v.pipe(v.array(text), v.minLength(1)), dir: v.optional(path), global, env, actor }),
    result: typed<{ added: StoredGrant[]; existing: StoredGrant[]; notices: Notice[] }>(),
    access: "person",
    reads: false,
    commands: ["policy allow"],
  }),
  revoke: method({
    summary: "Remove the named grants, all of a project's, or all global ones",
    params: v.object({ grants: v.optional(v.array(text)), dir: path, global, env }),
    result: typed<StoredGrant[]>(),
    access: "anyone",
    reads: false,
    commands: ["policy revoke"],
  }),
  /** An agent may not call this, because a rule can quote a command that contains a secret. */
  importPlan: method({
    summary: "List the allow rules in the agents' own settings, with the grants that importing them would add",
    params: v.object({ dir: path, env }),
    result: typed<ImportPlan>(),
    nameInRefusal: () => "policy import",
    access: "person",
    reads: true,
  }),
  importRules: method({
    summary: "Add these grants from importPlan, if the agents' settings still give them all",
    params: v.object({
      grants: v.array(v.object({ kind: text, pattern: text, project: text })),
      dir: path,
      env,
      actor,
    }),
    result: typed<StoredGrant[]>(),
    access: "person",
    reads: false,
    commands: ["policy import"],
  }),
  setPermissionMode: method({
    summary: "Change a running session's permission mode",
    params: v.object({ session, permissionMode, callId, actor }),
    result: typed<{ sessionId: string; permissionMode: PermissionMode; previous: PermissionMode; notices: Notice[] }>(),
    access: "person",
    reads: false,
    commands: ["policy mode"],
  }),
};
