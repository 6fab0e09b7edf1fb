// Checks the patterns that people write for commands, and recognises rules in Claude Code's syntax that cannot match.
import { clip } from "../core/text/escape.ts";
import type { PatternProblem } from "../i18n/en/permissions.ts";
import { failure } from "../i18n/failure.ts";
import { type Notice, notice } from "../i18n/notice.ts";
import { nameOfCharacter } from "./json_syntax.ts";
import type { Config } from "./schema.ts";

const MAX_PATTERN_LENGTH = 4000;
const PATTERN_SHOWN = 200;
const QUOTED = /'[^']*'|"[^"]*"/g;
/** What word processors, web pages and input methods put for quotes, dashes and `*`, and characters that do not show. */
const LOOK_ALIKE = /[‘’“”–—＊]|\p{Cf}/u;
const FILE_TOOLS = /^(Read|Edit|MultiEdit|Write|NotebookEdit|Glob|Grep)$/;
const OTHER_TOOLS = /^(Bash|WebFetch|WebSearch|Agent|Task|Skill|mcp__\S+)$/;

interface ClaudeRule {
  tool: string;
  /** What is in the brackets. It is empty if there are none. */
  detail: string;
}

function parseClaudeRule(rule: string): ClaudeRule | null {
  const [, tool, detail = ""] = /^([A-Z]\w*|mcp__[\w*-]+)\((.*)\)$/s.exec(rule) ?? [];
  if (tool) return { tool, detail: detail.trim() };
  return FILE_TOOLS.test(rule) || OTHER_TOOLS.test(rule) ? { tool: rule, detail: "" } : null;
}

export function matchesEveryCommand(pattern: string): boolean {
  return /^[\s*]+$/.test(pattern);
}

function problemWith(pattern: string): PatternProblem | null {
  if (pattern.length > MAX_PATTERN_LENGTH) return "tooLong";
  if (/\p{Cc}/u.test(pattern)) return "control";
  if (!/[^\s'"]/.test(pattern)) return "empty";
  if (parseClaudeRule(pattern)) return "notCommand";
  const unquoted = pattern.replace(QUOTED, "_");
  if (/['"]/.test(unquoted)) return "quote";
  if (/[;&|<>`()$]/.test(unquoted)) return "operator";
  return pattern.startsWith("-") ? "noProgram" : null;
}

/** Returns the patterns as they are stored, with `Bash(...)` unwrapped. Throws for one that could never match. */
export function checkedPatterns(given: string[] = []): string[] {
  const patterns = given.map((text) => {
    const rule = parseClaudeRule(text.trim());
    const pattern = rule?.tool === "Bash" && rule.detail ? rule.detail.replace(/:\*$/, " *").trim() : text.trim();
    const problem = problemWith(pattern);
    if (problem) throw failure("usage", "badCommandPattern", clip(text, PATTERN_SHOWN), problem);
    return pattern;
  });
  return [...new Set(patterns)];
}

function allowRuleNotice(rule: string, { tool }: ClaudeRule): Notice {
  return tool === "Bash" ? notice("ruleNeedsRewrite", "allow", rule, "*") : notice("allowRuleNotCommand", rule);
}

/** A deny rule also matches a tool's name and a fetch's origin, so some of Claude Code's rules work as they are. */
function denyRuleNotice(rule: string, { tool, detail }: ClaudeRule): Notice | null {
  const rewrite = (pattern: string): Notice => notice("ruleNeedsRewrite", "deny", rule, pattern);
  if (tool === "Bash") return rewrite("*");
  if (tool === "WebFetch") return rewrite(`http*://${/^domain:\s*(\S+)$/.exec(detail)?.[1] ?? "*"}`);
  if (FILE_TOOLS.test(tool)) return notice("denyRuleForFiles", rule);
  if (tool.startsWith("mcp__") && !/^mcp__.+__|\*/.test(tool)) return rewrite(`${tool}__*`);
  return rule === tool ? null : rewrite(tool);
}

/** Returns a notice for each rule that will not match what was meant. Of Claude Code's forms, `Bash(...)` does. */
export function ruleNotices(permission: Pick<Config["permission"], "allow" | "deny">): Notice[] {
  return (["allow", "deny"] as const).flatMap((list) =>
    [...new Set(permission[list])].flatMap((text) => {
      const odd = LOOK_ALIKE.exec(text)?.[0];
      if (odd) return notice("ruleOddCharacter", list, text, nameOfCharacter(odd));
      const rule = parseClaudeRule(text.trim());
      if (!rule || (rule.tool === "Bash" && rule.detail)) return [];
      return (list === "allow" ? allowRuleNotice : denyRuleNotice)(text.trim(), rule) ?? [];
    })
  );
}
