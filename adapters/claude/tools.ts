// Maps Claude Code's tool calls to CodeMonkey's tool kinds and actions.
import { isAbsolute, resolve } from "node:path";
import type { ToolKind } from "../../lib/core/session/events.ts";
import { type Action, BLANK_ACTION } from "../../lib/core/session/session.ts";
import { firstString } from "../fields.ts";
import { currentText, fileDiff } from "../file_diff.ts";

export type Input = Record<string, unknown>;

export interface Call {
  tool: string;
  input: Input;
}

const KINDS = new Map<string, ToolKind>(Object.entries(
  {
    Bash: "execute",
    PowerShell: "execute",
    Monitor: "execute",
    Read: "read",
    Glob: "search",
    Grep: "search",
    Edit: "edit",
    Write: "edit",
    NotebookEdit: "edit",
    WebFetch: "fetch",
    WebSearch: "fetch",
    Agent: "task",
    Task: "task",
  } as const,
));

/** These tools affect nothing outside the conversation. AskUserQuestion reaches us without being forced to ask. */
const HARMLESS_TOOLS = new Set([
  ...["Agent", "Task", "Skill", "ToolSearch", "AskUserQuestion", "EnterPlanMode", "ListAgents", "CronList"],
  ...["TodoWrite", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate", "TaskOutput", "TaskStop", "ScheduleWakeup"],
  ...["ReportFindings", "SendUserMessage", "StructuredOutput", "SubagentHandback"],
]);

export function kindOf(tool: string): ToolKind {
  return KINDS.get(tool) ?? "other";
}

export function titleOf({ tool, input }: Call): string {
  const { command, file_path, notebook_path, pattern, url, query, skill, description } = input;
  return firstString(command, file_path, notebook_path, pattern, url, query, skill, description) ?? tool;
}

export function fileOf({ input }: Call): string | undefined {
  return firstString(input.file_path, input.notebook_path);
}

/**
 * Whether a call needs a request. A subagent with `isolation` needs one, because it creates a git worktree or runs on
 * another machine.
 */
export function mustAsk({ tool, input }: Call): boolean {
  // If a scheduled prompt imitates Claude Code's own task notice, its mentions are not judged when the timer sends it.
  const posesAsNotice = tool === "ScheduleWakeup" && String(input.prompt).includes("<task-notification>");
  return !HARMLESS_TOOLS.has(tool) || Boolean(input.isolation) || posesAsNotice;
}

/**
 * Returns the PreToolUse hook output that forces a call to ask. This "ask" overrides allow rules, approvals by other
 * hooks and every permission mode. Only a deny rule overrides it.
 */
export function preToolUseOutput(call: Call): object {
  if (!mustAsk(call)) return {};
  return { hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "ask" } };
}

/**
 * Resolves a path as Claude Code does, by trimming it and expanding `~`. Returns undefined if it cannot be resolved.
 */
export function resolvePath(
  given: string | undefined,
  cwd: string | null,
  home: string | undefined,
): string | undefined {
  const path = given?.trim();
  if (path === undefined) return undefined;
  if (/^~(\/|$)/.test(path)) return home && resolve(home, `.${path.slice(1)}`);
  return isAbsolute(path) ? resolve(path) : cwd === null ? undefined : resolve(cwd, path);
}

function diffOf({ tool, input }: Call, path: string): string {
  if (tool === "NotebookEdit") {
    const cell = `${path} (${input.edit_mode ?? "replace"} cell ${input.cell_id ?? "at the start"})`;
    return fileDiff(cell, "", firstString(input.new_source) ?? "");
  }
  const before = currentText(path);
  if (tool === "Write") return fileDiff(path, before, firstString(input.content) ?? "");
  const [from, to] = [firstString(input.old_string) ?? "", firstString(input.new_string) ?? ""];
  if (!from) return fileDiff(path, before, to);
  // Claude Code's match ignores differences in line endings and curly quotes. Without an exact match, we can only show
  // the old and new passages.
  if (!before?.includes(from)) return fileDiff(path, `${from}\n`, `${to}\n`);
  return fileDiff(path, before, before[input.replace_all ? "replaceAll" : "replace"](from, () => to));
}

/** Grep accepts several globs in one string, separated by spaces or by commas outside braces. */
function globsOf({ tool, input }: Call): string[] {
  if (tool === "Glob") return [firstString(input.pattern) ?? "."];
  const words = firstString(input.glob)?.split(/\s+/) ?? [];
  return words.flatMap((word) => word.includes("{") ? [word] : word.split(",")).filter(Boolean);
}

/** `cwd` is the shell's working folder, which an earlier `cd` may have changed. */
export function actionOf(call: Call, cwd: string | null, home: string | undefined): Action {
  const { tool, input } = call;
  const base = { tool, ...BLANK_ACTION };
  const kind = kindOf(tool);
  const file = resolvePath(fileOf(call), cwd, home);
  const root = resolvePath(firstString(input.path) ?? ".", cwd, home);
  const target = firstString(input.url, input.query);

  if ((tool === "Bash" || tool === "Monitor") && typeof input.command === "string") {
    return { ...base, kind: "command", command: input.command, cwd };
  }
  if (kind === "edit" && file) return { ...base, kind, paths: [file], diff: diffOf(call, file) };
  if (kind === "read" && file) return { ...base, kind, paths: [file] };
  if (kind === "search" && root) {
    const [pattern = null, globs] = [firstString(input.pattern), globsOf(call)];
    const paths = [root, ...globs.map((glob) => resolvePath(glob, root, home) ?? glob)];
    const namesOnly = tool === "Glob" || input.output_mode === "files_with_matches" || input.output_mode === "count";
    return { ...base, kind: "read", command: pattern, paths, ...!namesOnly && { search: { pattern, globs } } };
  }
  if (kind === "fetch" && target) return { ...base, kind, command: target };
  if (tool === "ExitPlanMode") {
    return { ...base, kind: "tool", command: JSON.stringify(input), plan: firstString(input.plan) ?? "" };
  }
  // A call whose command or path the policy cannot read is marked incomplete, so it cannot pass as an ordinary tool.
  const incompleteFlag = kind === "other" || kind === "task" ? {} : { incomplete: true as const };
  return { ...base, kind: "tool", command: JSON.stringify(input), ...incompleteFlag };
}
