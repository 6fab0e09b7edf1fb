// Matches codex's rules against actions, and translates those that allow. Of the rules that match, the strictest wins.
import { basename, join, resolve } from "node:path";
import { parse, TomlError } from "smol-toml";
import { foldersFromRoot, isWithin } from "../../../lib/core/paths.ts";
import type { Action } from "../../../lib/core/session/session.ts";
import { failure } from "../../../lib/i18n/failure.ts";
import { repositoryRoot } from "../../../lib/os/repository_root.ts";
import type { Grant } from "../../../lib/protocol/approvals.ts";
import type { Place } from "../../contract.ts";
import { fieldsOf, firstString, stringsIn } from "../../fields.ts";
import type { AllowRule } from "../../known_agent.ts";
import type { AskRuleFinder } from "../../rules/ask_rules.ts";
import { originGrants, prefixGrants, toolGrants, withExceptions } from "../../rules/grants.ts";
import { readShellLine } from "../../rules/shell_line.ts";
import { readTextOrEmpty } from "../../settings_file.ts";
import { codexHome, ruleFiles } from "../project/project_config.ts";
import { type RuleCall, ruleCallsIn } from "./rules_file.ts";

type Source = Pick<AllowRule, "file" | "inProject">;

const MAX_GRANTS_PER_RULE = 256;

interface Rule extends RuleCall, Source {
  /** The text of the whole file. */
  source: string;
}

/** The approval mode of one MCP tool, or of a server's other tools if `tool` is null. */
interface ToolMode extends Source {
  server: string;
  tool: string | null;
  mode: string;
  text: string;
}

function configFolders({ dir, env }: Place): { folder: string; inProject: boolean }[] {
  const shared = ["/etc/codex", resolve(dir, codexHome(env))];
  const root = repositoryRoot(dir) ?? dir;
  const own = foldersFromRoot(dir).filter((folder) => isWithin(folder, root) && folder !== env.HOME)
    .map((folder) => join(folder, ".codex"));
  return [...new Set([...shared, ...own])].map((folder) => ({ folder, inProject: !shared.includes(folder) }));
}

function readRules(place: Place): Rule[] {
  return configFolders(place).flatMap(({ folder, inProject }) =>
    ruleFiles(folder).sort().flatMap((file) => {
      const source = readTextOrEmpty(file);
      return ruleCallsIn(source).map((call) => ({ ...call, file, inProject, source }));
    })
  );
}

function readToolModes(place: Place): ToolMode[] {
  return configFolders(place).flatMap(({ folder, inProject }) => {
    const file = join(folder, "config.toml");
    const text = readTextOrEmpty(file).replace(/^\ufeff/, "");
    if (!text.includes("approval_mode")) return [];
    let servers: unknown;
    try {
      servers = parse(text).mcp_servers;
    } catch (error) {
      throw error instanceof TomlError ? failure("config", "configUnreadable", file, error.message) : error;
    }
    return Object.entries(fieldsOf(servers)).flatMap(([server, settings]) => {
      const { tools, default_tools_approval_mode: usual } = fieldsOf(settings);
      const entry = (tool: string | null, key: string, mode: unknown): ToolMode[] =>
        typeof mode === "string"
          ? [{ file, inProject, server, tool, mode, text: `mcp_servers.${server}.${key} = "${mode}"` }]
          : [];
      return [
        ...Object.entries(fieldsOf(tools)).flatMap(([tool, own]) =>
          entry(tool, `tools.${tool}.approval_mode`, fieldsOf(own).approval_mode)
        ),
        ...entry(null, "default_tools_approval_mode", usual),
      ];
    });
  });
}

/** A rule whose arguments are computed may have any decision that its file mentions. */
function mayDecide({ args, source, text }: Rule, decision: string): boolean {
  if (args) return (args.get("decision") ?? "allow") === decision;
  const [, stated] = /\bdecision=["'](\w+)["'][,)]/.exec(text) ?? [];
  if (stated) return stated === decision;
  return decision === "allow" || new RegExp(`["']${decision}["']`).test(source);
}

/** Returns the words that each position of a prefix rule accepts. */
function patternOf({ args }: Rule): string[][] {
  const pattern = args?.get("pattern");
  return Array.isArray(pattern) ? pattern.map(stringsIn) : [];
}

/** A rule whose pattern is computed may cover any program that its file names. */
function coversCommand(rule: Rule, words: string[]): boolean {
  if (rule.name !== "prefix_rule") return false;
  if (!rule.args) return new RegExp(`["' ]${RegExp.escape(basename(words[0]!))}["' ]`).test(rule.source);
  const pattern = patternOf(rule);
  return pattern.length > 0 && pattern.every((choices, at) => choices.includes(words[at]!));
}

function coversUrl({ name, args }: Rule, url: string): boolean {
  return name === "network_rule" && (!args || String(args.get("host")).toLowerCase() === URL.parse(url)?.hostname);
}

/** Returns the setting that makes codex ask about an MCP tool. Punctuation in the names is ignored. */
function promptingMode(modes: ToolMode[], name: string): ToolMode | undefined {
  const plain = (text: string): string => text.replace(/\W/g, "_");
  const isNamed = ({ server, tool }: ToolMode): boolean => plain(`mcp__${server}__${tool}`) === plain(name);
  return modes.find((entry) => {
    if (entry.mode !== "prompt") return false;
    if (entry.tool !== null) return isNamed(entry);
    // A tool's own mode overrides its server's, but a project cannot override the user.
    return plain(name).startsWith(plain(`mcp__${entry.server}__`)) &&
      !modes.some((other) => isNamed(other) && (entry.inProject || !other.inProject));
  });
}

export function codexAskRules(place: Place): AskRuleFinder {
  return ({ kind, tool, command }: Action) => {
    if (kind === "tool") return promptingMode(readToolModes(place), tool)?.text;
    const rules = readRules(place).filter((rule) => mayDecide(rule, "prompt"));
    if (kind === "fetch") return rules.find((rule) => coversUrl(rule, command ?? ""))?.text;
    if (kind !== "command" || !rules.length) return undefined;
    const { commands } = readShellLine(command ?? "");
    // codex runs each line through a shell, and a rule can name that whole invocation.
    const shells = ["bash", "zsh", "/bin/bash", "/bin/zsh"].map((shell) => [shell, "-lc", command ?? ""]);
    return rules.find((rule) => [...commands, ...rule.args ? shells : []].some((words) => coversCommand(rule, words)))
      ?.text;
  };
}

/** Returns each prefix that a rule's alternatives spell, or none if there are too many. */
function prefixesOf(rule: Rule): string[][] {
  const pattern = patternOf(rule);
  if (!pattern.length || pattern.reduce((count, { length }) => count * length, 1) > MAX_GRANTS_PER_RULE) return [];
  return pattern.reduce<string[][]>(
    (starts, choices) => starts.flatMap((start) => choices.map((word) => [...start, word])),
    [[]],
  );
}

function grantsOf(rule: Rule, restrictions: Rule[]): Grant[] {
  if (!rule.isStatement) return [];
  if (rule.name === "network_rule") {
    const [host = "", protocol = ""] = ["host", "protocol"].map((name) => firstString(rule.args?.get(name)));
    return originGrants(host, protocol).filter(({ pattern }) => !restrictions.some((one) => coversUrl(one, pattern)));
  }
  const exceptions = restrictions.filter(({ name, args }) => name === "prefix_rule" && args).flatMap(prefixesOf)
    .flatMap(prefixGrants).map(({ pattern }) => pattern);
  return prefixesOf(rule).filter((words) => !restrictions.some((other) => coversCommand(other, words)))
    .flatMap(prefixGrants).map((grant) => withExceptions(grant, exceptions));
}

export function codexAllowRules(place: Place): AllowRule[] {
  const [rules, modes] = [readRules(place), readToolModes(place)];
  const restrictions = rules.filter((rule) => ["prompt", "forbidden", "deny"].some((one) => mayDecide(rule, one)));
  return [
    ...rules.filter((rule) => mayDecide(rule, "allow")).map((rule) => {
      const { text, file, inProject } = rule;
      return { text, file, inProject, grants: grantsOf(rule, restrictions) };
    }),
    ...modes.filter(({ mode }) => mode === "approve").map(({ text, file, inProject, server, tool }) => {
      const name = `mcp__${server}__${tool}`;
      return { text, file, inProject, grants: tool === null || promptingMode(modes, name) ? [] : toolGrants(name) };
    }),
  ];
}
