// Builds the arguments, settings and environment that Claude Code is started with.
import { join, resolve } from "node:path";
import * as v from "valibot";
import { messageOf } from "../../lib/core/async.ts";
import { failure } from "../../lib/i18n/failure.ts";
import { makePrivateDir } from "../../lib/os/files.ts";
import { appendArgs } from "../append_args.ts";
import type { LaunchContext } from "../contract.ts";
import { fieldsOf } from "../fields.ts";
import { refuseIfSet } from "../refuse_if_set.ts";
import { readArgs } from "./args.ts";
import type { HookSettings } from "./hooks.ts";
import { mcpArgs } from "./mcp.ts";
import type { Project } from "./project/project.ts";

/** Our hook makes every tool ask. These rules cover cases where no hook runs, such as the shell lines in a skill. */
const ASK_RULES = ["Bash", "PowerShell", "Monitor", "Edit", "Write", "NotebookEdit"];
const HOOK_DISABLING_VARIABLES = ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"];
/**
 * The variables that are inherited when our caller runs inside Claude Code. A Claude Code that sees them considers
 * itself a child, and keeps no transcript.
 */
const NESTED_SESSION_VARIABLE = /^(CLAUDECODE|CLAUDE_CODE_(CHILD_SESSION|ENTRYPOINT|SESSION_ID))$/;
const APPEND_PROMPT_FLAG = /^--append-system-prompt(-file)?(?:=(.*))?$/s;

const Strings = v.optional(v.array(v.string()), () => []);
const Settings = v.looseObject({
  permissions: v.optional(v.looseObject({ ask: Strings, deny: Strings }), {}),
  hooks: v.optional(v.record(v.string(), v.array(v.unknown())), {}),
  claudeMdExcludes: Strings,
});

export interface Invocation {
  args: string[];
  env: Record<string, string>;
  /** The subset of `args` that selects Claude Code's settings. */
  settingsArgs: string[];
}

export function readSettings(given: string, dir: string): v.InferOutput<typeof Settings> {
  const isJson = given.trimStart().startsWith("{");
  try {
    return v.parse(Settings, JSON.parse(isJson ? given : Deno.readTextFileSync(resolve(dir, given))));
  } catch (error) {
    throw failure("usage", "configUnreadable", isJson ? "--settings" : given, messageOf(error));
  }
}

function shellEnv({ confinement }: LaunchContext): Record<string, string> {
  return confinement ? { CLAUDE_CODE_SHELL: confinement.shell } : {};
}

export function withoutNestedSessionEnv(env: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !NESTED_SESSION_VARIABLE.test(name)));
}

/**
 * Adds the project's instructions to the system prompt. Claude Code accepts only one addition, so any addition by the
 * user is moved into the same file.
 */
export function withInstructions({ dir, scratch }: LaunchContext, words: string[], project: Project): string[] {
  if (!project.instructions) return words;
  const [rest, texts] = [[...words], [project.instructions]];
  for (let index; (index = rest.findIndex((word) => APPEND_PROMPT_FLAG.test(word))) >= 0;) {
    const [, isFile, inline] = APPEND_PROMPT_FLAG.exec(rest.splice(index, 1)[0]!)!;
    const value = inline ?? rest.splice(index, 1)[0] ?? "";
    texts.push(isFile ? Deno.readTextFileSync(resolve(dir, value)) : value);
  }
  const path = join(scratch, "claude-instructions.md");
  Deno.writeTextFileSync(path, texts.join("\n\n"), { mode: 0o600 });
  return appendArgs(rest, ["--append-system-prompt-file", path]);
}

/**
 * Writes a settings file that merges our settings with the `given` ones, and returns the arguments that load it. Claude
 * Code reads only the last `--settings`.
 */
export function settingsArgs(context: LaunchContext, given: string, project: Project, hooks: HookSettings): string[] {
  const settings = readSettings(given, context.dir);
  const { permissions } = settings;
  permissions.ask = [...new Set([...permissions.ask, ...project.rules.ask, ...ASK_RULES])];
  permissions.deny = [...permissions.deny, ...project.rules.deny];
  settings.claudeMdExcludes = [...settings.claudeMdExcludes, ...project.excludes];
  for (const [event, hook] of Object.entries(hooks)) settings.hooks[event] = [...settings.hooks[event] ?? [], hook];
  const path = join(context.scratch, "claude-settings.json");
  makePrivateDir(context.scratch);
  // The agent view hands conversations to Claude Code's own daemon, where their actions would not be judged.
  const merged: Record<string, unknown> = { ...project.settings, ...settings, disableAgentView: true };
  // These settings override the user's, which could name another shell or turn on Claude Code's own sandbox.
  if (context.confinement) {
    Object.assign(merged, { env: { ...fieldsOf(merged.env), ...shellEnv(context) }, sandbox: { enabled: false } });
  }
  Deno.writeTextFileSync(path, JSON.stringify(merged), { mode: 0o600 });
  return ["--settings", path, ...project.args];
}

/**
 * Returns the arguments that select the conversation `id`. If `id` is null, returns the user's own conversation flags,
 * unless the session is being resumed.
 */
export function conversationArgs({ command, resume }: LaunchContext, id: string | null): string[] {
  if (id !== null) return ["--resume", id];
  return resume.length ? [] : readArgs(command.slice(1)).conversation;
}

/** Builds the invocation for native and hybrid mode. The arguments that select a conversation go before its `args`. */
export function buildInvocation(context: LaunchContext, project: Project, hooks: HookSettings = {}): Invocation {
  const { command, model } = context;
  refuseIfSet(context, HOOK_DISABLING_VARIABLES);
  const { mode, settings: given = "{}", rest } = readArgs(command.slice(1));
  const ours = settingsArgs(context, given, project, hooks);
  const args = ["--permission-mode", mode, ...mcpArgs(context), ...model ? [`--model=${model}`] : [], ...rest];
  return {
    args: withInstructions(context, appendArgs(args, ours), project),
    env: {
      ...withoutNestedSessionEnv(context.env),
      ...shellEnv(context),
      ...context.isRun && { CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1" },
    },
    settingsArgs: ours,
  };
}
