// This folder finds the user's own rules for gemini. This file reads them from its policies and settings.
import { join, resolve } from "node:path";
import { parse, TomlError } from "smol-toml";
import type { Place } from "../../contract.ts";
import { fieldsOf, firstString, stringsIn } from "../../fields.ts";
import { readSettingsFile, readTextOrEmpty, type Settings } from "../../settings_file.ts";
import { policyFiles, SHELL } from "../policy.ts";
import { geminiHome, geminiSettingsFiles, policyPathsIn, SYSTEM } from "../settings.ts";

/** An administrator's policies outrank all of the user's, whose priorities end at 999. */
const ADMIN_PRIORITY = 1000;
/** The decision and the priority that gemini gives to the entries of each list in the `tools` settings. */
const TOOL_LISTS = {
  exclude: ["deny", 400],
  confirmationRequired: ["ask_user", 350],
  allowed: ["allow", 300],
} as const;
const TRUSTED_SERVER_PRIORITY = 200;

/** A rule for one tool name and at most one command prefix. */
export interface Rule {
  text: string;
  file: string;
  inProject: boolean;
  decision: string;
  priority: number;
  /** The tool's full name, in which `*` is a wildcard. */
  tool: string;
  prefix?: string;
  /** A regular expression for the call's arguments, as JSON. */
  argsPattern?: string;
  modes: string[];
  /** Whether it also depends on something that a request does not show, such as the subagent that is calling. */
  isConditional: boolean;
}

type Source = Pick<Rule, "file" | "inProject">;

function rulesOfTable(table: Settings, source: Source, offset: number): Rule[] {
  const { toolName = "*", mcpName, commandPrefix, commandRegex, decision, priority, modes } = table;
  const fullName = (name: string): string =>
    typeof mcpName === "string" && !name.startsWith("mcp_") ? `mcp_${mcpName}_${name}` : name;
  const regex = firstString(commandRegex, table.argsPattern);
  const argsPattern = typeof commandRegex === "string" ? `\\x00"command":"(?:${regex})` : regex;
  const prefixes = stringsIn(commandPrefix);
  return stringsIn(toolName).map(fullName).flatMap((tool) =>
    (prefixes.length ? prefixes : [undefined]).map((prefix) => ({
      ...source,
      text: (prefix ?? regex) ? `${tool}(${prefix ?? regex})` : tool,
      decision: String(decision),
      priority: offset + (Number(priority) || 0),
      tool,
      prefix,
      argsPattern: prefix === undefined ? argsPattern : undefined,
      modes: stringsIn(modes),
      isConditional: "subagent" in table || "toolAnnotations" in table || table.interactive === false,
    }))
  );
}

type OnInvalid = (source: Source, error: TomlError) => void;

function rulesOfPolicy(source: Source, offset = 0, onInvalid?: OnInvalid): Rule[] {
  try {
    const { rule = [] } = parse(readTextOrEmpty(source.file).replace(/^\ufeff/, ""));
    return [rule].flat().flatMap((table) => rulesOfTable(fieldsOf(table), source, offset));
  } catch (error) {
    // gemini skips a policy that is not valid TOML, and reports it.
    if (!(error instanceof TomlError)) throw error;
    onInvalid?.(source, error);
    return [];
  }
}

function rulesOfSettings({ tools, mcpServers }: Settings, source: Source): Rule[] {
  const listed = Object.entries(TOOL_LISTS).flatMap(([list, [decision, priority]]) =>
    stringsIn(fieldsOf(tools)[list]).filter(Boolean).flatMap((text) => {
      const [, name = text, prefix] = /^([\w-]+)\((.*)\)$/s.exec(text) ?? [];
      const toolName = name === "ShellTool" ? SHELL : name;
      const table = { toolName, commandPrefix: toolName === SHELL ? prefix : undefined, decision, priority };
      return rulesOfTable(table, source, 0).map((rule) => ({ ...rule, text }));
    })
  );
  const trusted = Object.entries(fieldsOf(mcpServers)).filter(([, server]) => fieldsOf(server).trust === true)
    .flatMap(([mcpName]) => rulesOfTable({ mcpName, decision: "allow", priority: TRUSTED_SERVER_PRIORITY }, source, 0));
  // A list of allowed commands, or of the only tools, denies the rest just below its own priority.
  const limits = [
    ...listed.some(({ decision, prefix }) => decision === "allow" && prefix)
      ? [{ toolName: SHELL, priority: 299.5 }]
      : [],
    ...fieldsOf(tools).core ? [{ toolName: "*", priority: 249.5 }] : [],
  ].flatMap((table) => rulesOfTable({ ...table, decision: "deny" }, source, 0));
  return [...listed, ...trusted, ...limits];
}

/** Returns the rules with the one that takes precedence first. Of two with the same priority, the stricter one is. */
export function readRules(place: Place, onInvalid?: OnInvalid): Rule[] {
  const { users, project } = geminiSettingsFiles(place);
  const layers = [...users, ...project].map((file) => ({
    source: { file, inProject: project.includes(file) },
    settings: readSettingsFile(file, { allowTrailingComma: true }),
  }));
  const named = (inProject: boolean): string[] =>
    layers.filter(({ source }) => source.inProject === inProject).flatMap(({ settings }) =>
      policyPathsIn(settings, place)
    );
  const policiesIn = (paths: string[], inProject: boolean, offset?: number): Rule[] =>
    paths.flatMap(policyFiles).flatMap((file) => rulesOfPolicy({ file: resolve(file), inProject }, offset, onInvalid));
  return [
    ...policiesIn([join(SYSTEM, "policies")], false, ADMIN_PRIORITY),
    ...policiesIn(named(false).length ? named(false) : [join(geminiHome(place), "policies")], false),
    ...policiesIn(named(true), true),
    ...layers.flatMap(({ settings, source }) => rulesOfSettings(settings, source)),
  ].sort((a, b) => b.priority - a.priority || Number(a.decision === "allow") - Number(b.decision === "allow"));
}
