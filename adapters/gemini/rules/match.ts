// Matches gemini's rules against actions, and translates its allow rules.
import { relative } from "node:path";
import { RE2JS, RE2JSException } from "re2js";
import type { Action } from "../../../lib/core/session/session.ts";
import { matchesWildcardPieces } from "../../../lib/core/text/wildcard.ts";
import { wordTable } from "../../../lib/core/text/word_lists.ts";
import type { Grant } from "../../../lib/protocol/approvals.ts";
import type { Place } from "../../contract.ts";
import type { AllowRule } from "../../known_agent.ts";
import type { AskRuleFinder } from "../../rules/ask_rules.ts";
import { commandGrants, coversEveryCommand, toolGrants, typicalAction, withExceptions } from "../../rules/grants.ts";
import { commandTexts, readShellLine } from "../../rules/shell_line.ts";
import { SHELL } from "../policy.ts";
import { readRules, type Rule } from "./read.ts";

/** The tool behind each dialog of pty mode, and behind the tools' older names. */
const TOOL_NAMES = wordTable({
  "write fs/write_text_file": "write_file",
  "list": "list_directory",
  "search search_file_content": "grep_search",
  "GoogleSearch": "google_web_search",
});
const READ_TOOLS = ["glob", "grep_search", "list_directory"];
/** The arguments that a request does not show, so a pattern for one of them may match. */
const HIDDEN_ARGUMENT = /\b(content|(old|new)_string|instruction|pattern|description|is_background)\b/;
const MODES = ["default", "plan"];

/** One tool call, as gemini's rules see it. A shell line is a call for each of its commands. */
interface Call {
  tools: string[];
  command?: string;
  /** Possible spellings of the arguments, or null if they are unknown. */
  args: string[] | null;
  /** The call is our guess at what a command runs, so a rule for every command does not count for it. */
  isGuess?: boolean;
}

function argument(name: string, value: string): string {
  return `{\0${JSON.stringify(name)}:${JSON.stringify(value)}\0}`;
}

function callsOf({ kind, tool: shown, command, paths, diff }: Action, dir: string): Call[] {
  if (kind === "command") {
    const line = readShellLine(command ?? "");
    const written = line.written.length ? line.written : [command ?? ""];
    return [...new Set([...written, command ?? "", ...commandTexts(line)])].map((text) => (
      { tools: [SHELL], command: text, args: [argument("command", text)], isGuess: !written.includes(text) }
    ));
  }
  const tool = TOOL_NAMES.get(shown) ?? shown;
  if (kind !== "read" && kind !== "edit") return [{ tools: [tool], args: null }];
  const editors = tool === "write_file" || tool === "replace" ? [tool] : ["replace", "write_file"];
  const tools = kind === "edit" ? editors : READ_TOOLS.includes(tool) ? [tool] : ["read_file", "read_many_files"];
  const args = paths.flatMap((path) => [path, relative(dir, path), `./${relative(dir, path)}`])
    .flatMap((path) => [argument("file_path", path), argument("dir_path", path)]);
  return [{ tools, args: [...args, JSON.stringify(diff ?? command ?? "")] }];
}

/** Returns null if it cannot be known whether the pattern matches. */
function matchesArguments(pattern: string, args: string[] | null): boolean | null {
  try {
    const compiled = RE2JS.compile(pattern);
    if (args?.some((text) => compiled.test(text))) return true;
    return args === null || HIDDEN_ARGUMENT.test(pattern.replace(/\\x00/g, " ")) ? null : false;
  } catch (error) {
    if (error instanceof RE2JSException) return null;
    throw error;
  }
}

/** In doubt, an allow rule does not match, and any other rule does. */
function matches(rule: Rule, { tools, command, args, isGuess }: Call): boolean {
  const { decision, prefix, argsPattern, modes } = rule;
  const allows = decision === "allow";
  const tool = TOOL_NAMES.get(rule.tool) ?? rule.tool;
  if (!tools.some((name) => matchesWildcardPieces(tool.split("*"), name))) return false;
  if (modes.length && !modes.some((mode) => allows ? mode === "default" : MODES.includes(mode))) return false;
  if (allows && rule.isConditional) return false;
  if (prefix !== undefined) {
    return command?.startsWith(prefix) === true && /^(\s|"|$)/.test(command.slice(prefix.length));
  }
  if (argsPattern === undefined) return !isGuess;
  // The spellings of a path include some that the model did not use, so an allow rule relies only on a command.
  return allows && command === undefined ? false : matchesArguments(argsPattern, args) ?? !allows;
}

/** Returns the ask or deny rule that decides a call. A project's allow rule cannot override a rule of the user's. */
function restrictionOn(call: Call, rules: Rule[]): Rule | undefined {
  return [rules.filter(({ inProject }) => !inProject), rules]
    .map((list) => list.find((rule) => matches(rule, call))).find((rule) => rule && rule.decision !== "allow");
}

export function geminiAskRules(place: Place): AskRuleFinder {
  return (action) => {
    const rules = readRules(place).filter(({ decision }) => decision === "allow" || decision === "ask_user");
    if (rules.every(({ decision }) => decision === "allow")) return undefined;
    return callsOf(action, place.dir).values().map((call) => restrictionOn(call, rules)).find(Boolean)?.text;
  };
}

function grantsOf({ tool, prefix, argsPattern, modes, isConditional }: Rule, { env }: Place): Grant[] {
  if (argsPattern !== undefined || isConditional || (modes.length && !modes.includes("default"))) return [];
  if (tool === SHELL && prefix === undefined) return commandGrants("*", env.HOME);
  if (prefix !== undefined) {
    return tool === SHELL && /^[^*]*[^*\s]$/.test(prefix) ? commandGrants(`${prefix} *`, env.HOME) : [];
  }
  return /^(mcp_.+_.+|web_fetch|google_web_search)$/.test(tool) ? toolGrants(tool) : [];
}

export function geminiAllowRules(place: Place): AllowRule[] {
  const invalid: AllowRule[] = [];
  const rules = readRules(place, (source, { line, message }) => {
    invalid.push({ ...source, text: `${message.split("\n")[0]} (line ${line})`, grants: [] });
  });
  const allowed = rules.filter(({ decision }) => decision === "allow").map((rule) => {
    const above = rules.slice(0, rules.indexOf(rule)).filter(({ decision }) => decision !== "allow");
    const holds = (grant: Grant): boolean =>
      !(coversEveryCommand(grant) && above.some(({ tool }) => tool === SHELL)) &&
      !callsOf(typicalAction(grant, place.dir), place.dir).some((call) => above.some((other) => matches(other, call)));
    const { text, file, inProject } = rule;
    const exceptions = above.flatMap(({ prefix }) => prefix === undefined ? [] : [`${prefix} *`]);
    const grants = grantsOf(rule, place).filter(holds).map((grant) => withExceptions(grant, exceptions));
    return { text, file, inProject, grants };
  });
  return [...invalid, ...allowed];
}
