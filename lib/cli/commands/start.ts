import { newSessionId } from "../../core/ids.ts";
import type { PermissionMode } from "../../core/permission_mode.ts";
import type { Mode } from "../../core/session.ts";
import { failure } from "../../i18n/failure.ts";
import { absolute, callerOf, programPath } from "../caller.ts";
import type { Context } from "../cli.ts";

const MODE_FLAGS = {
  denyAll: "deny-all",
  ask: "ask",
  approveReads: "approve-reads",
  approveEdits: "approve-edits",
  approveAll: "approve-all",
} as const satisfies Record<string, PermissionMode>;

interface Flags extends Partial<Record<keyof typeof MODE_FLAGS, boolean>> {
  dir?: string;
  mode?: Mode;
  name?: string;
  model?: string;
  prompt?: string;
  sandbox?: "none" | "worktree";
  agent?: string;
  agentBin?: string;
}

function permissionModeOf(flags: Flags): PermissionMode | undefined {
  const modes = Object.entries(MODE_FLAGS).filter(([flag]) => flags[flag as keyof Flags]).map(([, mode]) => mode);
  if (modes.length > 1) throw failure("usage", "onlyOneOf", modes.map((mode) => `--${mode}`).join(", "));
  return modes[0];
}

export default async function start(this: Context, flags: Flags, agent?: string): Promise<void> {
  const { cli } = this;
  const { mode, name, model, prompt, sandbox, agent: line } = flags;
  if (agent === undefined && line === undefined) throw failure("usage", "noAgentGiven");
  if (line !== undefined && (agent ?? flags.agentBin) !== undefined) {
    throw failure("usage", "onlyOneOf", "<agent>, --agent");
  }
  const id = newSessionId();
  cli.exitOnInterrupt(failure("interrupted", "stillStarting", id));
  cli.progress(cli.t.starting(agent ?? line!));
  const session = await cli.client.call("start", {
    ...{ agent, line, mode, name, model, prompt, sandbox },
    id,
    program: programPath(flags.agentBin),
    dir: absolute(flags.dir),
    permissionMode: permissionModeOf(flags),
    args: cli.passOn,
    ...callerOf(cli),
  });
  cli.tell(session.notices);
  if (session.pending || session.question) cli.note(cli.t.needsPerson(session.id));
  cli.print(session, () => session.id);
}
