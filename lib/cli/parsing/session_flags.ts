// Turns the session flags of `start`, `exec` and the queue commands into options for a new session.
import { absolutePath } from "../../client/own_process.ts";
import type { Budget } from "../../core/session/budget.ts";
import type { PermissionMode } from "../../core/session/permission_mode.ts";
import type { Attachment, Mode } from "../../core/session/session.ts";
import { budgetOf } from "../../core/session/spending.ts";
import { failure } from "../../i18n/failure.ts";
import type { RunSpec } from "../../protocol/params.ts";
import { programPath } from "../caller.ts";

const MODE_FLAGS = {
  denyAll: "deny-all",
  ask: "ask",
  readOnly: "read-only",
  approveReads: "approve-reads",
  approveEdits: "approve-edits",
  auto: "auto",
  approveAll: "approve-all",
} as const satisfies Record<string, PermissionMode>;

export interface AgentFlags extends Budget {
  dir?: string;
  cwd?: string;
  mode?: Mode;
  name?: string;
  model?: string;
  agent?: string;
  agentBin?: string;
  idleTimeout?: number;
  toolTimeout?: number;
}

export type PermissionFlags = Partial<Record<keyof typeof MODE_FLAGS, boolean>>;

export interface SessionFlags extends AgentFlags, PermissionFlags {
  allow?: readonly string[];
  allowHost?: readonly string[];
  sandbox?: "none" | "worktree";
  base?: string;
  branch?: string;
  from?: string;
  check?: string;
  attempts?: number;
}

export interface FileFlags {
  image?: readonly string[];
  audio?: readonly string[];
}

export function permissionModeOf(flags: PermissionFlags): PermissionMode | undefined {
  const modes = Object.entries(MODE_FLAGS).filter(([flag]) => flags[flag as keyof PermissionFlags]).map(([, mode]) =>
    mode
  );
  if (modes.length > 1) throw failure("usage", "onlyOneOf", modes.map((mode) => `--${mode}`).join(", "));
  return modes[0];
}

export function sessionOptions(flags: SessionFlags, agent: string | undefined, args: string[]): RunSpec {
  const { mode, name, model, sandbox, agent: line, idleTimeout, toolTimeout, base, branch, from, check, attempts } =
    flags;
  const permissionMode = permissionModeOf(flags);
  if (flags.dir !== undefined && flags.cwd !== undefined) throw failure("usage", "onlyOneOf", "--dir, --cwd");
  if (from !== undefined && (flags.dir ?? flags.cwd) !== undefined) {
    throw failure("usage", "onlyOneOf", "--from, --dir");
  }
  if (line !== undefined && (agent ?? flags.agentBin) !== undefined) {
    throw failure("usage", "onlyOneOf", agent === undefined ? "--agent, --agent-bin" : "<agent>, --agent");
  }
  return {
    ...{ agent, line, mode, name, model, sandbox, idleTimeout, toolTimeout, args },
    ...{ base, branch, from, check, attempts },
    ...budgetOf(flags),
    program: programPath(flags.agentBin),
    dir: absolutePath(flags.dir ?? flags.cwd),
    permissionMode,
    allow: flags.allow?.length ? [...flags.allow] : undefined,
    allowHosts: flags.allowHost?.length ? [...flags.allowHost] : undefined,
  };
}

export function attachmentsOf(flags: FileFlags): Pick<Attachment, "kind" | "path">[] {
  return (["image", "audio"] as const).flatMap((kind) =>
    (flags[kind] ?? []).map((path) => ({ kind, path: absolutePath(path) }))
  );
}
