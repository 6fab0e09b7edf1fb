import { resolve } from "node:path";
import * as v from "valibot";
import type { HookResult, Report } from "../contract.ts";
import { HeldCalls, PASS } from "../held_calls.ts";
import { NOTHING } from "../../lib/core/nothing.ts";
import { HookInput } from "./messages.ts";
import { NO_OP } from "./shell_line.ts";

/** codex takes such a command for a patch, and asks about it as one, but only when nothing comes before it. */
const PATCH = /^\s*(cd \S+ && )?apply_?patch\s*<</;
/** codex goes on after a hook that exits with any other code. */
const REFUSED = 2;
const Shell = v.object({ command: v.string() });
const Image = v.object({ path: v.string() });

interface GateOptions {
  noOp?: string;
  /** For a codex that could not be made to ask about these by itself. */
  holdsCommands?: boolean;
  holdsTools?: boolean;
}

/**
 * Our hook, which codex runs before a tool. It closes the ways around a request: the user's rules, which allow
 * commands, and reviews and reads, which never ask. A hook has no way to say "ask".
 */
export class Gate extends HeldCalls {
  #options: GateOptions;

  constructor(report: (report: Report) => void, options: GateOptions = {}) {
    super(report, REFUSED);
    this.#options = options;
  }

  async admit(input: string, signal: AbortSignal): Promise<HookResult> {
    const { cwd, permission_mode, tool_name: tool, tool_input } = v.parse(HookInput, JSON.parse(input));
    const { noOp = NO_OP, holdsCommands, holdsTools } = this.#options;
    const neverAsks = permission_mode === "bypassPermissions";
    const command = tool === "Bash" ? v.parse(Shell, tool_input).command : null;
    if (tool === "view_image") {
      const { path } = v.parse(Image, tool_input);
      return await this.hold({ ...NOTHING, kind: "read", tool, paths: [resolve(cwd, path)] }, signal);
    }
    if (command !== null && (neverAsks || holdsCommands)) {
      return await this.hold({ ...NOTHING, kind: "command", tool: "exec_command", command, cwd }, signal);
    }
    if (neverAsks || tool === "read_mcp_resource" || (holdsTools && tool.startsWith("mcp__"))) {
      return await this.hold({ ...NOTHING, kind: "tool", tool, command: JSON.stringify(tool_input), cwd }, signal);
    }
    if (command === null || PATCH.test(command)) return PASS;
    // This "allow" approves nothing. codex takes a changed input only together with it.
    const output = {
      hookEventName: "PreToolUse",
      permissionDecision: "allow",
      updatedInput: { command: noOp + command },
    };
    return { exitCode: 0, stdout: JSON.stringify({ hookSpecificOutput: output }) };
  }
}
