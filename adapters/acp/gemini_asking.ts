// In gemini the rule with the highest priority wins, so one rule to ask about everything would also undo every denial.
// Each allowance gets its own rule to ask instead, just above it. (System settings are no way in: only root's are read.)
import { join, resolve } from "node:path";
import { namesIn } from "../../lib/store/files.ts";
import type { LaunchContext } from "../contract.ts";
import { distrusting } from "./distrust.ts";
import { fieldsOf } from "./messages.ts";
import { settingsIn, stringsIn, textIn } from "./settings_file.ts";

type Settings = Record<string, unknown>;

const SYSTEM = Deno.build.os === "darwin" ? "/Library/Application Support/GeminiCli" : "/etc/gemini-cli";
const SHELL = "run_shell_command";
/** One more than gemini gives to the allowances of each setting. */
const PRIORITY = { allowed: 301, core: 251, trustedServer: 201, allowedServer: 101 };
const ALLOWS = /(\bdecision["']?\s*=\s*)("""|'''|"|')allow\2/g;
const RANK = /^(\s*priority\s*=\s*)(\d+)/m;
const SUBAGENTS = ["codebase_investigator", "cli_help", "generalist"];
const DENIES = /\bdecision["']?\s*=\s*["']+deny/;

function askRule(match: Record<string, string>, priority: number, { inPlans = false } = {}): string {
  const modes = inPlans ? {} : { modes: ["default", "autoEdit", "yolo"] };
  const fields = Object.entries({ ...match, decision: "ask_user", priority, ...modes });
  return `[[rule]]\n${fields.map(([name, value]) => `${name} = ${JSON.stringify(value)}\n`).join("")}`;
}

/** An entry is a tool's name, or the shell's with the start of a command in brackets. */
function matchOf(entry: string): Record<string, string> {
  const [, name = entry, commandPrefix] = /^([\w-]+)\((.*)\)$/.exec(entry) ?? [];
  const toolName = name === "ShellTool" ? SHELL : name;
  return toolName === SHELL && commandPrefix ? { toolName, commandPrefix } : { toolName };
}

function rulesFor({ tools, mcp, mcpServers }: Settings): string[] {
  const trusted = Object.entries(fieldsOf(mcpServers)).filter(([, server]) => fieldsOf(server).trust);
  const entries = (list: unknown): string[] => stringsIn(list).filter(Boolean);
  return [
    ...entries(fieldsOf(tools).allowed).map((entry) => askRule(matchOf(entry), PRIORITY.allowed, { inPlans: true })),
    ...entries(fieldsOf(tools).core).map(matchOf).filter(({ toolName }) => !onlySearches(toolName!))
      .map((match) => askRule(match, PRIORITY.core)),
    ...trusted.map(([mcpName]) => askRule({ toolName: "*", mcpName }, PRIORITY.trustedServer)),
    ...entries(fieldsOf(mcp).allowed).map((mcpName) => askRule({ toolName: "*", mcpName }, PRIORITY.allowedServer)),
  ];
}

/** Its requests for these would not say what they read. */
function onlySearches(tool: string): boolean {
  return ["glob", "grep_search", "list_directory"].includes(tool);
}

function policiesAt(path: string): string[] {
  const files = path.endsWith(".toml") ? [path] : namesIn(path).sort().map((name) => join(path, name));
  return files.filter((file) => file.endsWith(".toml")).map(textIn);
}

function denialsIn(policy: string): string[] {
  return policy.split(/^(?=\s*\[\[)/m).filter((rule) => /^\s*\[\[rule\]\]/.test(rule) && DENIES.test(rule));
}

function priorityOf(rule: string): number {
  return Number(RANK.exec(rule)?.[2] ?? 0);
}

/** Makes it ask before reading a file, below every other rule. A subagent that has to ask would wait for ever. */
function readingRules(folders: string[], others: string[]): string {
  const defined = folders.map((folder) => join(folder, "agents")).flatMap((agents) =>
    namesIn(agents).flatMap((file) => /^name:\s*["']?([\w-]+)/m.exec(textIn(join(agents, file)))?.[1] ?? [])
  );
  const liftsDenial = others.flatMap(denialsIn).some((rule) => priorityOf(rule) <= 1);
  const exempt = (liftsDenial ? [] : [...SUBAGENTS, ...defined]).map((subagent) =>
    askRule({ toolName: "read_file", subagent }, 1, { inPlans: true }).replace('"ask_user"', '"allow"')
  );
  return [askRule({ toolName: "read_file" }, 0, { inPlans: true }), ...exempt].join("");
}

export function askingGemini(context: LaunchContext): Pick<LaunchContext, "command" | "env"> {
  const { command, env, dir, scratch, readOnly } = context;
  const home = join(env.GEMINI_CLI_HOME || (env.HOME ?? "/"), ".gemini");
  const system = env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || join(SYSTEM, "settings.json");
  const defaults = env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH || resolve(system, "../system-defaults.json");
  const users = [defaults, join(home, "settings.json"), system].map(settingsIn);
  const project = join(dir, ".gemini") === home ? {} : settingsIn(join(dir, ".gemini/settings.json"));
  const named = ({ policyPaths }: Settings): string[] =>
    stringsIn(policyPaths).map((path) => resolve(dir, path.replace(/^~(?=\/)/, env.HOME ?? "~")));

  const places = users.flatMap(named);
  const usersPolicies = (places.length ? places : [join(home, "policies")]).flatMap(policiesAt);
  const projects = [...rulesFor(project), ...named(project).flatMap(policiesAt)];
  // gemini ignores a project that it does not trust. Ours for it apply regardless, and must not lift a denial.
  const denials = projects.length ? usersPolicies.flatMap(denialsIn).map((rule) => rule.replace(RANK, "$1999")) : [];
  const policies = [...denials, ...usersPolicies, ...users.flatMap(rulesFor), ...projects]
    .map((policy) => policy.replace(ALLOWS, '$1"ask_user"'));
  policies.push(readingRules([home, join(dir, ".gemini")], policies));

  // The flag takes the place of the user's own policies. A file each, as gemini drops a file with an error whole.
  const folder = join(scratch, "gemini-policies");
  Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const [index, policy] of policies.entries()) {
    Deno.writeTextFileSync(join(folder, `${String(index).padStart(5, "0")}.toml`), policy, { mode: 0o600 });
  }
  const distrust = readOnly &&
    { GEMINI_CLI_TRUST_WORKSPACE: "false", GEMINI_CLI_TRUSTED_FOLDERS_PATH: distrusting(context) };
  return { command: [...command, "--policy", folder], env: { ...env, ...distrust } };
}
