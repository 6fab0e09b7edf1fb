// Reads the permission rules in Claude Code's settings.
import { join, resolve } from "node:path";
import { parse } from "jsonc-parser";
import type { Action } from "../../lib/core/session/session.ts";
import { wordTable } from "../../lib/core/text/word_lists.ts";
import type { LaunchContext, Place } from "../contract.ts";
import { fieldsOf, stringsIn } from "../fields.ts";
import type { AllowRule } from "../known_agent.ts";
import {
  findToolRule,
  type RuleSyntax,
  type ToolFamily,
  type ToolRule,
  translateToolRules,
} from "../rules/tool_rules.ts";
import { readSettingsFile, type Settings } from "../settings_file.ts";
import { readArgs } from "./args.ts";
import { managedSettingsFiles } from "./folders.ts";
import type { Hook } from "./hooks.ts";
import { settingsFiles } from "./project/project_config.ts";
import { textOf } from "./project/project_files.ts";
import { fileOf, type Input, resolvePath } from "./tools.ts";

/** The names in lower case are those of the dialogs in pty mode. */
const FAMILIES = wordTable<ToolFamily>({
  "Bash": { kind: "command" },
  "Monitor": { kind: "command", tools: /^(Monitor|Background)$/ },
  "Read": { kind: "read" },
  "Grep": { kind: "read", tools: /^Grep$/ },
  "Glob": { kind: "read", tools: /^Glob$/ },
  "Edit": { kind: "edit" },
  "Write": { kind: "edit", tools: /^(Write|edit)$/ },
  "MultiEdit": { kind: "edit", tools: /^(Edit|edit)$/ },
  "NotebookEdit": { kind: "edit", tools: /^NotebookEdit$/ },
  "WebSearch": { kind: "fetch", tools: /^Web ?Search$/, grant: { kind: "fetch", pattern: "WebSearch" } },
  "WebFetch": { kind: "fetch", except: /^WebSearch$/ },
  "Agent Task": { kind: "tool", tools: /^(Agent|Task)$/ },
});
/** As in a `.gitignore`, a pattern that matches a folder's entries also covers what is below them. */
const SYNTAX: RuleSyntax = {
  familyOf: (name) => FAMILIES.get(name),
  plainIsPrefix: false,
  bareDomains: false,
  folderSuffix: /\/(\*\*\/\*|\*{0,2})$/,
};
const MAX_CALLS_KEPT = 64;

function rulesIn({ permissions }: Settings, list: string, base: string): ToolRule[] {
  return stringsIn(fieldsOf(permissions)[list]).map((text) => ({ text, base }));
}

function usualConfigFolder({ dir, env }: Place): string {
  return resolve(dir, env.CLAUDE_CONFIG_DIR || join(env.HOME ?? "/", ".claude"));
}

/** Returns the settings files that are not a project's, each with the folder that its paths are relative to. */
function sharedFiles(config: string, dir: string): { folder: string; path: string }[] {
  const managed = [...managedSettingsFiles(), join(config, "remote-settings.json")];
  return [{ folder: config, path: join(config, "settings.json") }, ...managed.map((path) => ({ folder: dir, path }))];
}

/** Keeps what can be read of broken settings. Claude Code starts despite them, so a session must too. */
function parseLeniently(text: string): Settings {
  return fieldsOf(parse(text.replace(/^\ufeff/, ""), [], { allowTrailingComma: true }));
}

/** The "ask" rules of one session. They are read again for each request, as Claude Code follows changes to them. */
export class AskRules {
  #context: LaunchContext;
  #configFolder: string;
  /** The arguments of the calls in progress, by call id. A rule can name one that an action does not have. */
  #inputs = new Map<string, Input>();

  constructor(context: LaunchContext) {
    this.#context = context;
    this.#configFolder = usualConfigFolder(context);
  }

  onHook(hook: Hook): void {
    // A wrapper around the program can move the config folder, and the transcript's path shows where it really is.
    this.#configFolder = /^(\/.*)\/projects\/[^/]+\/[^/]+$/s.exec(hook.transcript_path)?.[1] ?? this.#configFolder;
    if (!("tool_use_id" in hook)) return;
    if (hook.hook_event_name === "PreToolUse") this.#inputs.set(hook.tool_use_id, hook.tool_input);
    else this.#inputs.delete(hook.tool_use_id);
    if (this.#inputs.size > MAX_CALLS_KEPT) this.#inputs.delete(this.#inputs.keys().next().value!);
  }

  find(action: Action): string | undefined {
    const { dir, env } = this.#context;
    const inputs = [...this.#inputs.values()].filter((input) =>
      action.kind === "command" || action.kind === "fetch"
        ? (input.command ?? input.url) === action.command
        : action.paths.includes(resolvePath(fileOf({ tool: action.tool, input }), dir, env.HOME) ?? "")
    );
    return findToolRule(this.#read(), action, { syntax: SYNTAX, place: this.#context, inputs })?.text;
  }

  #read(): ToolRule[] {
    const { command, dir, env, project, mode } = this.#context;
    // In a worktree, the checkout's local settings apply too.
    const files = [
      ...sharedFiles(this.#configFolder, dir),
      ...[...new Set([dir, project])].flatMap((dir) => settingsFiles({ dir, env })),
      { folder: dir, path: join(dir, ".claude/settings.local.json") },
    ];
    // In pty mode the user cannot pass `--settings`, and the command has ours.
    const given = mode === "pty" ? "{}" : readArgs(command.slice(1)).settings ?? "{}";
    const flag = given.trimStart().startsWith("{") ? given : textOf(resolve(dir, given));
    return [
      ...rulesIn(parseLeniently(flag), "ask", resolve(dir, flag === given ? "." : join(given, ".."))),
      ...files.flatMap(({ folder, path }) => rulesIn(parseLeniently(textOf(path)), "ask", folder)),
    ];
  }
}

export interface ClaudeContext extends LaunchContext {
  askRules: AskRules;
}

export function allowRules(place: Place): AllowRule[] {
  const shared = sharedFiles(usualConfigFolder(place), place.dir);
  const own = settingsFiles(place).filter(({ path }) => !shared.some((file) => file.path === path));
  const layers = [...shared, ...own].map((file) => ({
    ...file,
    inProject: own.includes(file),
    settings: readSettingsFile(file.path, { allowTrailingComma: true }),
  }));
  const managed = shared.slice(1).map(({ path }) => path);
  const onlyManaged = layers.some(({ path, settings }) =>
    managed.includes(path) && settings.allowManagedPermissionRulesOnly === true
  );
  const files = layers.map(({ path, folder, inProject, settings }) => ({
    file: path,
    inProject,
    allow: rulesIn(settings, "allow", folder),
    restrictions: ["ask", "deny"].flatMap((list) => rulesIn(settings, list, folder)),
  }));
  return translateToolRules(files, SYNTAX, place)
    .map((rule) => onlyManaged && !managed.includes(rule.file) ? { ...rule, grants: [] } : rule);
}
