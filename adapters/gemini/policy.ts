// Reads and rewrites gemini's policy files, which are TOML.
import { join } from "node:path";
import { namesIn } from "../../lib/os/files.ts";
import { readTextOrEmpty } from "../settings_file.ts";

export const SHELL = "run_shell_command";

const HEADER = /^\s*\[\[\s*rule\s*\]\].*\n/;
const ALLOWS = /(\bdecision["']?\s*=\s*)("""|'''|"|')allow\2/g;
const DENIES = /\bdecision["']?\s*=\s*["']+deny/;
const PRIORITY_LINE = /^(\s*priority\s*=\s*)\d+/m;
const HAS_PATTERN = /^\s*["']?(argsPattern|commandPrefix|commandRegex)["']?\s*=/m;

function tablesIn(policy: string): string[] {
  return policy.split(/^(?=[ \t]*\[\[)/m);
}

export function policyFiles(path: string): string[] {
  const files = path.endsWith(".toml") ? [path] : namesIn(path).sort().map((name) => join(path, name));
  return files.filter((file) => file.endsWith(".toml"));
}

export function readPolicies(path: string): string[] {
  return policyFiles(path).map(readTextOrEmpty);
}

export function formatRule(fields: Record<string, string | string[] | number>): string {
  return `[[rule]]\n${Object.entries(fields).map(([name, value]) => `${name} = ${JSON.stringify(value)}\n`).join("")}`;
}

export function denialsIn(policy: string): string[] {
  return tablesIn(policy).filter((table) => HEADER.test(table) && DENIES.test(table));
}

export function withPriority(rule: string, priority: number): string {
  return rule.replace(PRIORITY_LINE, (_, key) => `${key}${priority}`);
}

/**
 * Turns a policy's allow rules into ask rules. It also gives every rule but a denial a pattern: without one, gemini
 * runs a command that it considers harmless even if the rule says to ask.
 */
export function toAskRules(policy: string): string {
  const withPattern = (table: string): string =>
    DENIES.test(table) || HAS_PATTERN.test(table) ? table : table.replace(HEADER, '$&argsPattern = "."\n');
  return tablesIn(policy).map(withPattern).join("").replace(ALLOWS, '$1"ask_user"');
}

/** Describes a rule by its tools and, if it is limited to certain commands, by those commands. */
export function describeRule(rule: string): string {
  const [tool = "*", limit] = ["toolName", "(?:argsPattern|commandPrefix|commandRegex)"].map((key) =>
    new RegExp(`^\\s*${key}\\s*=\\s*(.*\\w.*)`, "m").exec(rule)?.[1]?.trim().replace(/^["']|["']$/g, "")
  );
  return limit ? `${tool}(${limit})` : tool;
}
