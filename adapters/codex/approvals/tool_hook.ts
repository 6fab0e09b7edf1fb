import { resolve } from "node:path";
import * as v from "valibot";
import { type Action, BLANK_ACTION } from "../../../lib/core/session/session.ts";
import { isOlder } from "../../../lib/core/versions.ts";
import type { HookResult } from "../../../lib/protocol/host_methods.ts";
import type { LaunchContext } from "../../contract.ts";
import { HOOK_ALLOW, PendingHookCalls } from "../../pending_hook_calls.ts";
import { HookInput } from "../server/messages.ts";
import type { Server } from "../server/server.ts";
import { projectRuleChecker } from "./project_rules.ts";
import { folderGuard, NO_OP } from "./shell_line.ts";

/** codex treats a matching command as a patch and asks about it as one, but only if nothing is put before it. */
const PATCH_COMMAND = /^\s*(cd \S+ && )?apply_?patch\s*<</;
/** The exit code that blocks a call. After a hook exits with any other code, codex goes ahead. */
const BLOCK_EXIT_CODE = 2;
/** Releases before this one give a hook the session's folder, even for a command that specifies another folder. */
const FIRST_VERSION_WITH_HOOK_CWD = "0.166.0";
const ShellInput = v.object({ command: v.string() });
const ImageInput = v.object({ path: v.string() });

interface ToolHookOptions {
  noOp?: string;
  /** Makes the hook raise the requests for commands and edits, when codex could not be made to ask about them. */
  asksForCommandsAndEdits?: boolean;
  asksForMcpTools?: boolean;
  /** Called with the id of each tool call for which the hook raises a request. */
  onRequest?(callId: string): void;
}

/**
 * Matches a file heading in a patch. codex ignores white space around a heading. A context line that merely looks like
 * a heading adds an extra path, but cannot hide one.
 */
const HEADING = /^[\s\x85]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*?)[\s\x85]*$/s;

/** Returns the action for a patch as the model wrote it. Used when our hook, rather than codex, raises the request. */
export function patchAction(patch: string, cwd: string): Action {
  const paths = patch.split("\n").flatMap((line) => HEADING.exec(line)?.[1] ?? []).map((path) => resolve(cwd, path));
  const incompleteFlag = paths.length ? {} : { incomplete: true } as const;
  return {
    ...BLANK_ACTION,
    kind: "edit",
    tool: "apply_patch",
    paths: [...new Set(paths)],
    diff: patch,
    ...incompleteFlag,
  };
}

/**
 * Replaces the command. The "allow" does not approve anything; codex just accepts a changed input only along with it.
 */
function replaceCommand(command: string): HookResult {
  const output = { hookEventName: "PreToolUse", permissionDecision: "allow", updatedInput: { command } };
  return { exitCode: 0, stdout: JSON.stringify({ hookSpecificOutput: output }) };
}

/**
 * Our hook, which codex runs before a tool call. It covers the cases in which codex would not ask: commands that the
 * user's rules allow, and reviews and reads, which never ask. A hook cannot tell codex to ask, so this one either
 * rewrites the command or raises the request itself.
 */
export class ToolHook extends PendingHookCalls {
  #options: ToolHookOptions;
  #whyForbidden: (line: string) => Promise<string | null>;
  #hookGetsCwd: boolean;
  #confinement: LaunchContext["confinement"];

  constructor(context: LaunchContext, { layers, version }: Server, options: ToolHookOptions) {
    super(context.report, BLOCK_EXIT_CODE);
    this.#options = options;
    this.#confinement = context.confinement;
    this.#whyForbidden = projectRuleChecker(context, layers);
    this.#hookGetsCwd = !isOlder(version, FIRST_VERSION_WITH_HOOK_CWD);
  }

  async check(input: unknown, signal: AbortSignal): Promise<HookResult> {
    const { cwd, permission_mode, tool_name: tool, tool_input, tool_use_id } = v.parse(HookInput, input);
    const { noOp = NO_OP, asksForCommandsAndEdits, asksForMcpTools, onRequest } = this.#options;
    const neverAsks = permission_mode === "bypassPermissions";
    const hold = (action: Action): Promise<HookResult> => {
      onRequest?.(tool_use_id);
      return this.hold(action, signal);
    };

    if (tool === "Bash") {
      const { command } = v.parse(ShellInput, tool_input);
      const reason = await this.#whyForbidden(command);
      if (reason) return { exitCode: BLOCK_EXIT_CODE, stderr: reason };
      signal.throwIfAborted();
      if (!neverAsks && !asksForCommandsAndEdits) {
        if (PATCH_COMMAND.test(command)) return HOOK_ALLOW;
        return replaceCommand(this.#confinement?.withLauncher(command) ?? noOp + command);
      }
      // The model can choose any program as the shell, and only codex's own request would show that.
      if (this.#confinement) {
        return { exitCode: BLOCK_EXIT_CODE, stderr: "A review cannot run commands in this session." };
      }
      const answer = await hold({ ...BLANK_ACTION, kind: "command", tool: "exec_command", command, cwd });
      return answer === HOOK_ALLOW && !this.#hookGetsCwd ? replaceCommand(folderGuard(cwd) + command) : answer;
    }
    if (tool === "apply_patch" && (neverAsks || asksForCommandsAndEdits)) {
      return await hold(patchAction(v.parse(ShellInput, tool_input).command, cwd));
    }
    if (tool === "view_image") {
      return await hold({
        ...BLANK_ACTION,
        kind: "read",
        tool,
        paths: [resolve(cwd, v.parse(ImageInput, tool_input).path)],
      });
    }
    if (neverAsks || tool === "read_mcp_resource" || (asksForMcpTools && tool.startsWith("mcp__"))) {
      return await hold({ ...BLANK_ACTION, kind: "tool", tool, command: JSON.stringify(tool_input), cwd });
    }
    return HOOK_ALLOW;
  }
}
