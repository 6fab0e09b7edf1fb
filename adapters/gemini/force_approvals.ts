// Makes gemini ask for approval. In gemini the rule with the highest priority wins, so a single rule to ask about
// everything would also override every denial. Instead, each allow rule gets its own ask rule with a slightly higher
// priority. (System settings cannot be used for this, because gemini only reads them if root owns them.)
import { join } from "node:path";
import { makePrivateDir } from "../../lib/os/files.ts";
import type { PreparedLaunch } from "../acp/dialects.ts";
import { safeInstructionsText } from "../acp/project/instructions.ts";
import { appendArgs } from "../append_args.ts";
import type { LaunchContext } from "../contract.ts";
import { fieldsOf, stringsIn } from "../fields.ts";
import type { Settings } from "../settings_file.ts";
import { denialsIn, formatRule, SHELL, toAskRules, withPriority } from "./policy.ts";
import { geminiInstructions } from "./project.ts";
import { geminiSettings } from "./settings.ts";
import { geminiEnvironment } from "./trust.ts";

/** Each priority is one higher than the one that gemini gives to the entries of that setting. */
const PRIORITY = { confirmed: 351, allowed: 301, core: 251, trustedServer: 201, allowedServer: 101 };
const LOWEST = 0;
const HIGHEST = 999;
/** The tools that gemini would run without asking, whatever its settings. */
const READ_TOOLS = ["read_file", "grep_search", "glob", "list_directory", "google_web_search", "read_mcp_resource"];
const OTHER_TOOLS = ["write_file", "replace", "web_fetch"];
/** Over ACP, a subagent's request never reaches us and blocks the turn. Denying the tool hides it from the model. */
const NO_SUBAGENTS = formatRule({ toolName: "invoke_agent", decision: "deny", priority: HIGHEST });

function askRule(match: Record<string, string | string[]>, priority: number, { inPlans = false } = {}): string {
  return formatRule({
    ...match,
    decision: "ask_user",
    priority,
    ...!inPlans && { modes: ["default", "autoEdit", "yolo"] },
  });
}

/**
 * Converts a settings entry to the match fields of a rule. An entry is a tool's name, or the shell tool's name followed
 * by a command prefix in parentheses.
 */
function matchOf(entry: string): Record<string, string> {
  const [, name = entry, commandPrefix] = /^([\w-]+)\((.*)\)$/.exec(entry) ?? [];
  const toolName = name === "ShellTool" ? SHELL : name;
  return toolName === SHELL && commandPrefix ? { toolName, commandPrefix } : { toolName };
}

function askRulesFor({ tools, mcp, mcpServers }: Settings): string[] {
  const trusted = Object.entries(fieldsOf(mcpServers)).filter(([, server]) => fieldsOf(server).trust);
  const entries = (list: unknown): string[] => stringsIn(list).filter(Boolean);
  return [
    ...entries(fieldsOf(tools).confirmationRequired).filter((entry) => !entry.includes("("))
      .map((entry) => askRule(matchOf(entry), PRIORITY.confirmed, { inPlans: true })),
    ...entries(fieldsOf(tools).allowed).map((entry) => askRule(matchOf(entry), PRIORITY.allowed, { inPlans: true })),
    ...entries(fieldsOf(tools).core).map((entry) => askRule(matchOf(entry), PRIORITY.core)),
    ...trusted.map(([mcpName]) => askRule({ toolName: "*", mcpName }, PRIORITY.trustedServer)),
    ...entries(fieldsOf(mcp).allowed).map((mcpName) => askRule({ toolName: "*", mcpName }, PRIORITY.allowedServer)),
  ];
}

/**
 * Converts what a project's settings forbid into deny rules, for when gemini is stopped from reading those settings.
 */
function denyRulesFor({ tools }: Settings): string[] {
  const { exclude, core } = fieldsOf(tools);
  const only = stringsIn(core).map((entry) => matchOf(entry).toolName);
  const others = core ? [SHELL, ...READ_TOOLS, ...OTHER_TOOLS].filter((name) => !only.includes(name)) : [];
  return [...stringsIn(exclude).filter(Boolean), ...others]
    .map((entry) => formatRule({ ...matchOf(entry), decision: "deny", priority: HIGHEST }));
}

export function forceGeminiApprovals(context: LaunchContext): PreparedLaunch {
  const { command, dir, mode, scratch, readOnly, untrusted } = context;
  const { user, project, extensions } = geminiSettings(context);
  const projects = [...project.settings.flatMap(askRulesFor), ...project.policies];
  // If two rules have the same priority, the earlier one wins.
  const policies = [
    ...mode === "native" ? [NO_SUBAGENTS] : [],
    ...readOnly || untrusted.length ? project.settings.flatMap(denyRulesFor) : [],
    // gemini ignores an untrusted project, but our rules for that project apply anyway. They must not override a denial
    // of the user's.
    ...projects.length ? user.policies.flatMap(denialsIn).map((rule) => withPriority(rule, HIGHEST)) : [],
    ...user.policies,
    ...user.settings.flatMap(askRulesFor),
    ...projects,
    // Even our lowest rules outrank an extension's rules, so its denials are repeated here.
    ...extensions.flatMap(denialsIn).map((rule) => withPriority(rule, LOWEST)),
    askRule({ toolName: SHELL }, LOWEST) + askRule({ toolName: READ_TOOLS }, LOWEST, { inPlans: true }),
  ].map(toAskRules);

  // `--policy` replaces the user's own policies. Each policy gets its own file, because gemini drops a whole file if it
  // has one error.
  const folder = join(scratch, "gemini-policies");
  makePrivateDir(folder);
  for (const [index, policy] of policies.entries()) {
    Deno.writeTextFileSync(join(folder, `${String(index).padStart(5, "0")}.toml`), policy, { mode: 0o600 });
  }
  return {
    command: appendArgs(command, ["--policy", folder]),
    env: geminiEnvironment(context),
    instructions: untrusted.length && !readOnly ? safeInstructionsText(geminiInstructions(context), dir) : undefined,
  };
}
