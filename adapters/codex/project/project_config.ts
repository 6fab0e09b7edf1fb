// Finds the project files from which codex would run something.
import { dirname, join, relative, resolve } from "node:path";
import { foldersFromRoot } from "../../../lib/core/paths.ts";
import { ifPresent, namesIn } from "../../../lib/os/files.ts";
import { repositoryRoot } from "../../../lib/os/repository_root.ts";
import type { Place } from "../../contract.ts";
import { readTextOrEmpty } from "../../settings_file.ts";

/** Settings that run nothing, read no file, and change neither the model's endpoint nor the environment. */
export const HARMLESS_KEYS = [
  "model",
  "review_model",
  "model_reasoning_effort",
  "plan_mode_reasoning_effort",
  "model_reasoning_summary",
  "model_verbosity",
  "model_context_window",
  "model_auto_compact_token_limit",
  "tool_output_token_limit",
  "personality",
  "developer_instructions",
  "compact_prompt",
  "project_doc_max_bytes",
  "hide_agent_reasoning",
  "show_raw_agent_reasoning",
];
/** These settings are harmless too, but CodeMonkey sets them itself, or they only describe a subagent's role. */
const INERT_KEYS = ["approval_policy", "approvals_reviewer", "name", "description", "nickname_candidates"];

/** Plugin catalogue files. codex refreshes an installed plugin from a catalogue of the same name in the project. */
export const PLUGIN_CATALOGUES = [
  ".agents/plugins/marketplace.json",
  ".agents/plugins/api_marketplace.json",
  ".claude-plugin/marketplace.json",
  ".cursor-plugin/marketplace.json",
];

export function codexHome(env: Record<string, string>): string {
  return env.CODEX_HOME || join(env.HOME ?? "/", ".codex");
}

export function ruleFiles(configFolder: string): string[] {
  const folder = join(configFolder, "rules");
  return namesIn(folder).filter((name) => name.endsWith(".rules")).map((name) => join(folder, name));
}

function realPathOf(path: string): string | null {
  return ifPresent(() => Deno.realPathSync(path));
}

function exists(path: string): boolean {
  return realPathOf(path) !== null;
}

/** A file that we cannot parse does not count as harmless, because codex's parser may accept it. */
async function isHarmless(path: string): Promise<boolean> {
  const { parse, TomlError } = await import("smol-toml");
  try {
    return Object.entries(parse(readTextOrEmpty(path))).every(([key, value]) =>
      HARMLESS_KEYS.includes(key) || INERT_KEYS.includes(key) || (key === "sandbox_mode" && value === "read-only")
    );
  } catch (error) {
    if (error instanceof TomlError) return false;
    throw error;
  }
}

/**
 * A rules file is a program, and a rule allows by default. So the file is harmless only if it is a plain list of rules
 * that each forbid or prompt.
 */
function onlyRestricts(rules: string): boolean {
  const skeleton = rules.replace(
    /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|#.*|\s+/g,
    (token) => /^["'](forbidden|prompt)["']$/.test(token) ? "!" : /^["']/.test(token) ? "$" : "",
  );
  return skeleton.split(/(?<=\))/).every((call) =>
    call === "" || (/^prefix_rule\([\w=,[\]$!]*\)$/.test(call) && /[(,]decision=![,)]/.test(call))
  );
}

async function executableConfigIn(configFolder: string): Promise<string[]> {
  const [config, hooks, scripts, roles] = ["config.toml", "hooks.json", "hooks", "agents"].map((name) =>
    join(configFolder, name)
  ) as [string, string, string, string];
  const found = [hooks].filter(exists);
  if (exists(config) && !await isHarmless(config)) found.push(config);
  // By convention, the programs that the hooks run are kept in this folder.
  if (found.length && exists(scripts)) found.push(scripts);
  for (const path of namesIn(roles).map((name) => join(roles, name)).filter(exists)) {
    if (Deno.statSync(path).isDirectory || (path.endsWith(".toml") && !await isHarmless(path))) found.push(path);
  }
  return [...found, ...ruleFiles(configFolder).filter((path) => !onlyRestricts(readTextOrEmpty(path)))];
}

/**
 * In a linked worktree, codex takes its hooks from the main checkout. Returns the hook files there that need trust and
 * have no identical copy in the worktree.
 */
async function mainCheckoutHookFiles(configFolder: string): Promise<string[]> {
  const root = repositoryRoot(dirname(configFolder));
  const gitDir = root && /^gitdir: (.*\/worktrees\/[^/\n]+)\/?$/m.exec(readTextOrEmpty(join(root, ".git")))?.[1];
  if (!gitDir) return [];
  const original = resolve(root, gitDir, "../../..", relative(root, configFolder));
  const hookFiles = ["config.toml", "hooks.json"].filter((name) =>
    readTextOrEmpty(join(original, name)) !== readTextOrEmpty(join(configFolder, name))
  );
  return hookFiles.length
    ? (await executableConfigIn(original)).filter((path) => hookFiles.includes(relative(original, path)))
    : [];
}

/**
 * Searches every folder above `dir`. codex reads config from the project root down, and the user's config can put that
 * root at any level.
 */
export async function projectConfig({ dir, env }: Place): Promise<string[]> {
  const home = env.HOME ?? "/";
  const usersOwn = [codexHome(env), join(home, ".codex")].map(realPathOf);
  const folders = foldersFromRoot(dir);
  const configFolders = folders.map((folder) => join(folder, ".codex"))
    .filter((folder) => exists(folder) && !usersOwn.includes(realPathOf(folder)));
  const found = await Promise.all(
    configFolders.flatMap((folder) => [executableConfigIn(folder), mainCheckoutHookFiles(folder)]),
  );
  const catalogues = [...new Set([repositoryRoot(dir) ?? dir, dir])].filter((folder) => folder !== home)
    .flatMap((folder) => PLUGIN_CATALOGUES.map((name) => join(folder, name)));
  return [...found.flat(), ...catalogues.filter(exists)];
}
