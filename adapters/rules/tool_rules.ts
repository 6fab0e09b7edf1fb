// Matches and translates rules of the form `Tool` or `Tool(specifier)`, which Claude Code and qwen share. In both, a
// deny rule overrides an ask rule, and an ask rule overrides an allow rule.
import type { Action } from "../../lib/core/session/session.ts";
import { matchesWildcardPieces } from "../../lib/core/text/wildcard.ts";
import { tryParseJson } from "../../lib/os/files.ts";
import { repositoryRoot } from "../../lib/os/repository_root.ts";
import type { Grant } from "../../lib/protocol/approvals.ts";
import type { Place } from "../contract.ts";
import { fieldsOf } from "../fields.ts";
import type { AllowRule } from "../known_agent.ts";
import {
  commandGrants,
  coversEveryCommand,
  originGrants,
  pathGrants,
  toolGrants,
  typicalAction,
  withExceptions,
} from "./grants.ts";
import { globCovers } from "./path_patterns.ts";
import { accessesOf } from "./shell_access.ts";
import { commandTexts, readShellLine } from "./shell_line.ts";

type Input = Record<string, unknown>;

/** What a tool name in a rule stands for. */
export interface ToolFamily {
  kind: Action["kind"];
  /** The tools that it covers, as our requests name them in any mode. Without it, it covers all tools of its kind. */
  tools?: RegExp;
  /** The tools of its kind that it does not cover. */
  except?: RegExp;
  /** The grant for an allow rule that has no specifier. */
  grant?: Grant;
}

/** How one agent interprets its rules. */
export interface RuleSyntax {
  familyOf(name: string): ToolFamily | undefined;
  /** Whether a command without a wildcard also covers longer commands. */
  plainIsPrefix: boolean;
  /** Whether a site can be named without `domain:`. */
  bareDomains: boolean;
  /** Matches the end of a path pattern that covers everything below a folder. */
  folderSuffix: RegExp;
}

export interface ToolRule {
  text: string;
  /** The folder that a path with one leading slash is relative to. */
  base: string;
}

interface RuleFile extends Pick<AllowRule, "file" | "inProject"> {
  allow: ToolRule[];
  /** The ask and deny rules. */
  restrictions: ToolRule[];
}

function parseRule(text: string): { name: string; specifier: string | null } {
  const [, name = text, inside = ""] = /^([^(]*)\((.*)\)$/s.exec(text.trim()) ?? [];
  const specifier = inside.replace(/\\([()\\])/g, "$1").trim();
  return { name: name.trim(), specifier: specifier === "" || specifier === "*" ? null : specifier };
}

function matches(pattern: string, text: string): boolean {
  return matchesWildcardPieces(pattern.split("*"), text);
}

function coversCommand(specifier: string, texts: string[], { plainIsPrefix }: RuleSyntax): boolean {
  const written = specifier.replace(/\s+/g, " ");
  const spaced = written.replaceAll(":*", " *");
  const patterns = [written, spaced, spaced.replaceAll(" *", ""), spaced.replace(/ \*$/, "")];
  if (plainIsPrefix && !written.includes("*")) patterns.push(`${written} *`);
  return patterns.some((pattern) => texts.some((text) => matches(pattern, text)));
}

function coversPaths(specifier: string, base: string, { paths, cwd }: Action, { dir, env }: Place): boolean {
  const project = [dir, repositoryRoot(dir) ?? dir];
  if (specifier.startsWith("~/")) return globCovers(specifier.slice(2), [env.HOME ?? "/"], paths);
  if (specifier.startsWith("//")) return globCovers(specifier.slice(2), ["/"], paths);
  // People also write one slash for an absolute path, or for the project's root in their user settings.
  if (specifier.startsWith("/")) return globCovers(specifier.slice(1), [base, ...project, "/"], paths);
  const globs = [specifier, `**/${specifier.replace(/^\.\//, "")}`];
  return globs.some((glob) => globCovers(glob, [...project, cwd ?? dir], paths));
}

function coversUrl(specifier: string, url: string): boolean {
  const host = URL.parse(url)?.hostname.replace(/\.$/, "");
  const domain = specifier.replace(/^domain:\s*/, "").replace(/(:\d+|\.)$/, "").toLowerCase();
  return host === undefined || matches(domain, host) || matches(`*.${domain}`, host) || matches(specifier, url);
}

/** Matches `Tool(parameter:value)`. */
function coversParameter(specifier: string, input: Input): boolean {
  return specifier.split(",").some((part) => {
    const [, key = "", value = ""] = /^\s*(\w+)\s*:\s*(.*?)\s*$/s.exec(part) ?? [];
    return Object.hasOwn(input, key) && matches(value.toLowerCase(), String(input[key]).toLowerCase());
  });
}

/** Matches a specifier that names a subagent, a skill or the like. Arguments that are not known may be anything. */
function coversArguments(specifier: string, { command }: Action): boolean {
  const input = tryParseJson<unknown>(command ?? "");
  if (input === null) return true;
  const values = Object.values(fieldsOf(input)).filter((value) => typeof value === "string");
  return coversParameter(specifier, fieldsOf(input)) ||
    specifier.split(",").some((part) => values.some((value) => matches(part.trim().replace(/[: ]\*$/, "*"), value)));
}

function coversTool(name: string, { kind, tool }: Action, family: ToolFamily | undefined): boolean {
  if (family) {
    return name === tool || (family.tools?.test(tool) ?? (family.kind === kind && !family.except?.test(tool)));
  }
  const plain = (text: string): string => text.toLowerCase().replace(/[^a-z0-9*]/g, name.startsWith("mcp_") ? "_" : "");
  return matches(plain(name), plain(tool)) || (name.startsWith("mcp__") && plain(tool).startsWith(`${plain(name)}__`));
}

/**
 * Returns the first of these ask or deny rules that covers the action. In doubt, a rule covers it. `inputs` has the
 * arguments of the tool calls that the action may come from.
 */
export function findToolRule(
  rules: ToolRule[],
  action: Action,
  { syntax, place, inputs = [] }: { syntax: RuleSyntax; place: Place; inputs?: Input[] },
): ToolRule | undefined {
  if (!rules.length) return undefined;
  const line = action.kind === "command" ? readShellLine(action.command ?? "") : null;
  const texts = line ? [action.command?.trim() ?? "", ...commandTexts(line)] : [];
  const actions = [action, ...line ? accessesOf(line, action.cwd ?? place.dir, place.env.HOME) : []];
  return rules.find(({ text, base }) => {
    const { name, specifier } = parseRule(text);
    return actions.filter((one) => coversTool(name, one, syntax.familyOf(name))).some((one) => {
      if (specifier === null || inputs.some((input) => coversParameter(specifier, input))) return true;
      if (one.kind === "command") return coversCommand(specifier, texts, syntax);
      if (one.kind === "fetch") return coversUrl(specifier, one.command ?? "");
      return one.kind === "tool" ? coversArguments(specifier, one) : coversPaths(specifier, base, one, place);
    });
  });
}

function commandPatternOf(specifier: string, { plainIsPrefix }: RuleSyntax): string {
  if (!specifier.includes("*")) return plainIsPrefix ? `${specifier} *` : specifier;
  const [, prefix] = /^([^*]*?)\s*[: ]\*$/s.exec(specifier) ?? [];
  if (prefix !== undefined) return prefix && `${prefix} *`;
  if (specifier.includes(":*") || (plainIsPrefix && / \*\S/.test(specifier))) return "";
  // After another wildcard, a final ` *` needs an argument in Claude Code. So does ` **` in a grant.
  return plainIsPrefix ? specifier : specifier.replace(/ \*$/, " **");
}

function grantsOf({ text, base }: ToolRule, syntax: RuleSyntax, { dir, env }: Place): Grant[] {
  const { name, specifier } = parseRule(text);
  const family = syntax.familyOf(name);
  if (!family) return specifier === null && /^mcp__.+__./.test(name) ? toolGrants(name) : [];
  const { kind, tools, grant } = family;
  if (specifier === null && grant) return [grant];
  // A grant is for every tool of its kind, so a rule for only some of them is not translated.
  if (tools || kind === "tool") return [];
  if (kind === "command") {
    return commandGrants(specifier === null ? "*" : commandPatternOf(specifier, syntax), env.HOME);
  }
  if (specifier === null) return [];
  if (kind === "fetch") {
    const isDomain = specifier.startsWith("domain:") || syntax.bareDomains;
    return isDomain ? originGrants(specifier.replace(/^domain:\s*/, "")) : [];
  }
  const [anchor = ""] = /^(~\/|\/\/?)/.exec(specifier) ?? [];
  const start = { "": dir, "/": base, "//": "/", "~/": env.HOME }[anchor];
  const rest = `/${specifier.slice(anchor.length)}`;
  const isFolder = syntax.folderSuffix.test(rest);
  return start
    ? pathGrants(kind, { base: start, name: rest.replace(syntax.folderSuffix, "").slice(1), isFolder }, dir)
    : [];
}

/** Translates the allow rules of these files. A rule that an ask or deny rule overrides wholly gets no grants. */
export function translateToolRules(files: RuleFile[], syntax: RuleSyntax, place: Place): AllowRule[] {
  const restrictions = files.flatMap(({ restrictions }) => restrictions);
  const exceptions = restrictions.map(({ text }) => parseRule(text))
    .filter(({ name }) => syntax.familyOf(name)?.kind === "command")
    .map(({ specifier }) => specifier?.replaceAll(":*", " *") ?? "*");
  const holds = (grant: Grant): boolean =>
    !(exceptions.length > 0 && coversEveryCommand(grant)) &&
    !findToolRule(restrictions, typicalAction(grant, place.dir), { syntax, place });
  return files.flatMap(({ file, inProject, allow }) =>
    allow.map((rule) => ({
      text: rule.text,
      file,
      inProject,
      grants: grantsOf(rule, syntax, place).filter(holds).map((grant) => withExceptions(grant, exceptions)),
    }))
  );
}
