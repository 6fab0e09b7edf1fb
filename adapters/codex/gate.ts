import * as v from "valibot";
import type { Action } from "../../lib/core/session.ts";
import type { HookResult, Report } from "../contract.ts";
import { HookInput } from "./messages.ts";
import { NO_OP } from "./shell_line.ts";

/** codex takes such a command for a patch, and asks about it as one, but only when nothing comes before it. */
const PATCH = /^\s*(cd \S+ && )?apply_?patch\s*<</;
const Shell = v.object({ command: v.string() });

/**
 * Our hook, which codex runs before a tool. It closes two ways around a request: the user's rules, which allow
 * commands, and reviews, which never ask. A hook has no way to say "ask".
 */
export class Gate {
  #report: (report: Report) => void;
  #held = new Map<string, (result: HookResult) => void>();
  #count = 0;

  constructor(report: (report: Report) => void) {
    this.#report = report;
  }

  async admit(input: string, signal: AbortSignal): Promise<HookResult> {
    const { cwd, permission_mode, tool_name: tool, tool_input } = v.parse(HookInput, JSON.parse(input));
    const command = tool === "Bash" ? v.parse(Shell, tool_input).command : null;
    if (permission_mode === "bypassPermissions") {
      const what = command === null
        ? { kind: "tool", tool, command: JSON.stringify(tool_input) } as const
        : { kind: "command", tool: "exec_command", command } as const;
      return await this.#hold({ ...what, cwd, paths: [], diff: null }, signal);
    }
    if (command === null || PATCH.test(command)) return { exitCode: 0 };
    // This "allow" approves nothing. codex takes a changed input only together with it.
    const output = {
      hookEventName: "PreToolUse",
      permissionDecision: "allow",
      updatedInput: { command: NO_OP + command },
    };
    return { exitCode: 0, stdout: JSON.stringify({ hookSpecificOutput: output }) };
  }

  /** Returns whether the key was the gate's. */
  decide(key: string, decision: "allow" | "deny", reason?: string): boolean {
    const refusal = { exitCode: 2, stderr: reason || "The user denied this action." };
    this.#held.get(key)?.(decision === "allow" ? { exitCode: 0 } : refusal);
    return this.#held.delete(key);
  }

  refuseAll(): void {
    for (const key of [...this.#held.keys()]) this.decide(key, "deny", "The turn was interrupted.");
  }

  #hold(action: Action, signal: AbortSignal): Promise<HookResult> {
    const key = `gate${++this.#count}`;
    return new Promise((resolve) => {
      this.#held.set(key, resolve);
      signal.addEventListener("abort", () => {
        if (this.decide(key, "deny")) this.#report({ type: "permission.resolved", key, decision: "cancelled" });
      });
      this.#report({ type: "permission.asked", key, action });
    });
  }
}
