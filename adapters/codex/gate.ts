import * as v from "valibot";
import type { HookResult, Report } from "../contract.ts";
import { HeldCalls, PASS } from "../held_calls.ts";
import { HookInput } from "./messages.ts";
import { NO_OP } from "./shell_line.ts";

/** codex takes such a command for a patch, and asks about it as one, but only when nothing comes before it. */
const PATCH = /^\s*(cd \S+ && )?apply_?patch\s*<</;
/** codex goes on after a hook that exits with any other code. */
const REFUSED = 2;
const Shell = v.object({ command: v.string() });

/**
 * Our hook, which codex runs before a tool. It closes two ways around a request: the user's rules, which allow
 * commands, and reviews, which never ask. A hook has no way to say "ask".
 */
export class Gate extends HeldCalls {
  constructor(report: (report: Report) => void) {
    super(report, REFUSED);
  }

  async admit(input: string, signal: AbortSignal): Promise<HookResult> {
    const { cwd, permission_mode, tool_name: tool, tool_input } = v.parse(HookInput, JSON.parse(input));
    const command = tool === "Bash" ? v.parse(Shell, tool_input).command : null;
    if (permission_mode === "bypassPermissions") {
      const what = command === null
        ? { kind: "tool", tool, command: JSON.stringify(tool_input) } as const
        : { kind: "command", tool: "exec_command", command } as const;
      return await this.hold({ ...what, cwd, paths: [], diff: null }, signal);
    }
    if (command === null || PATCH.test(command)) return PASS;
    // This "allow" approves nothing. codex takes a changed input only together with it.
    const output = {
      hookEventName: "PreToolUse",
      permissionDecision: "allow",
      updatedInput: { command: NO_OP + command },
    };
    return { exitCode: 0, stdout: JSON.stringify({ hookSpecificOutput: output }) };
  }
}
