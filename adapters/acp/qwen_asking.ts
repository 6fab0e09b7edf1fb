// In qwen a rule to ask outranks any rule to allow, and yields to any to deny. Ours go in as its system settings.
import { join } from "node:path";
import type { LaunchContext } from "../contract.ts";
import { fieldsOf, stringsIn } from "../fields.ts";
import { refuseIfSet } from "../refuse_if_set.ts";
import { distrusting } from "./distrust.ts";
import { qwenSettings } from "./qwen_settings.ts";

/** The first three each stand for a family of tools. */
const ASK = ["Bash", "Edit", "Read", "web_fetch", "web_search", "mcp__*", "exec", "enter_worktree", "exit_worktree"];
/** With either, it reads no settings. */
const WITHOUT_SETTINGS = ["QWEN_CODE_SIMPLE", "QWEN_CODE_SAFE_MODE"];

const FILES_AND_WEB = "edit|write_file|notebook_edit|read_file|zoom_image|grep_search|glob|list_directory|web_.*";

/** A subagent has a mode of its own, auto-edit unless its definition says yolo, in which only a hook can make it ask. */
function askHook(modes: string, tools: string): object {
  const answer = JSON.stringify({ hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "ask" } });
  const command = `if grep -E '"permission_mode": ?"(${modes})"' >/dev/null; then echo '${answer}'; fi`;
  return { matcher: `^(${tools})$`, hooks: [{ type: "command", command }] };
}

function runsNoHooks({ disableAllHooks, tools }: Record<string, unknown>): boolean {
  return Boolean(disableAllHooks || fieldsOf(tools).executionSandbox);
}

/** Without hooks, it gets no subagents. */
function withOurs(system: Record<string, unknown>, others: Record<string, unknown>[]): object {
  const [permissions, hooks] = [fieldsOf(system.permissions), fieldsOf(system.hooks)];
  const ask = [...stringsIn(permissions.ask), ...ASK];
  const deny = [...stringsIn(permissions.deny), ...[system, ...others].some(runsNoHooks) ? ["agent", "workflow"] : []];
  const PreToolUse = [
    ...[hooks.PreToolUse ?? []].flat(),
    askHook("auto.edit", FILES_AND_WEB),
    askHook("yolo|auto", `${FILES_AND_WEB}|run_shell_command|monitor|exec|mcp__.*`),
  ];
  return { ...system, permissions: { ...permissions, ask, deny }, hooks: { ...hooks, PreToolUse } };
}

/** It tells of no retry. After a 429 it would wait up to 40 minutes; this leaves it about a minute and a half. */
function withoutLongRetries(system: Record<string, unknown>): Record<string, unknown> {
  const model = fieldsOf(system.model);
  return { ...system, model: { ...model, generationConfig: { ...fieldsOf(model.generationConfig), maxRetries: 0 } } };
}

export function askingQwen(context: LaunchContext): Pick<LaunchContext, "command" | "env"> {
  const { command, env, mode, scratch, isRun, readOnly } = context;
  refuseIfSet(context, WITHOUT_SETTINGS);
  const { system, defaults, others } = qwenSettings(context);
  const settings = {
    ...withOurs(isRun ? withoutLongRetries(system) : system, others),
    ...readOnly && { security: { ...fieldsOf(system.security), folderTrust: { enabled: true } } },
    // A suggestion stands in the input box, and looks like a person's unsent text.
    ...mode === "pty" && { ui: { ...fieldsOf(system.ui), enableFollowupSuggestions: false } },
  };
  const path = join(scratch, "qwen-settings.json");
  Deno.writeTextFileSync(path, JSON.stringify(settings), { mode: 0o600 });
  return {
    command,
    env: {
      ...env,
      // A project's .env file sets only what is not set yet.
      ...Object.fromEntries(WITHOUT_SETTINGS.map((name) => [name, "0"])),
      QWEN_CODE_SYSTEM_SETTINGS_PATH: path,
      QWEN_CODE_SYSTEM_DEFAULTS_PATH: defaults,
      ...readOnly && { QWEN_CODE_TRUSTED_FOLDERS_PATH: distrusting(context) },
    },
  };
}
