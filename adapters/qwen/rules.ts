// Reads the permission rules in qwen's settings.
import { join } from "node:path";
import { wordTable } from "../../lib/core/text/word_lists.ts";
import type { Place } from "../contract.ts";
import { fieldsOf, stringsIn } from "../fields.ts";
import type { AllowRule } from "../known_agent.ts";
import type { AskRuleFinder } from "../rules/ask_rules.ts";
import {
  findToolRule,
  type RuleSyntax,
  type ToolFamily,
  type ToolRule,
  translateToolRules,
} from "../rules/tool_rules.ts";
import { readSettingsFile } from "../settings_file.ts";
import { qwenHome, qwenSystemFiles } from "./settings.ts";

/** Each tool has several names in rules. The short names in the patterns are those of the dialogs in pty mode. */
const FAMILIES = wordTable<ToolFamily>({
  "run_shell_command Bash Shell": { kind: "command" },
  "monitor Monitor": { kind: "command", tools: /^(monitor|background)$/i },
  "read_file Read ReadFile": { kind: "read" },
  "grep_search Grep search_file_content SearchFiles": { kind: "read", tools: /^(grep_search|search)$/ },
  "glob Glob FindFiles": { kind: "read", tools: /^glob$/ },
  "list_directory ListFiles ReadFolder": { kind: "read", tools: /^(list_directory|ListFiles)$/ },
  "edit Edit replace": { kind: "edit" },
  "write_file Write WriteFile": { kind: "edit", tools: /^write(_file)?$/ },
  "web_fetch WebFetch": { kind: "fetch" },
  "web_search WebSearch": { kind: "tool", tools: /^web_?search$/i, grant: { kind: "tool", pattern: "web_search" } },
  "agent Agent task Task": { kind: "tool", tools: /^(agent|task)$/i },
  "todo_write TodoList TodoWrite": { kind: "tool", tools: /^todo_?(write|list)$/i },
});
const SYNTAX: RuleSyntax = {
  familyOf: (name) => FAMILIES.get(name.replace(/Tool$/, "")),
  plainIsPrefix: true,
  bareDomains: true,
  folderSuffix: /\/\*\*(\/\*)?$/,
};

function readLayers(place: Place): { file: string; inProject: boolean; rules(...keys: string[]): ToolRule[] }[] {
  const { system, defaults } = qwenSystemFiles(place);
  const shared = [defaults, join(qwenHome(place), "settings.json"), system];
  return [...new Set([...shared, join(place.dir, ".qwen/settings.json")])].map((file) => {
    const settings = readSettingsFile(file, { allowTrailingComma: true });
    const listAt = (key: string): string[] =>
      stringsIn(key.split(".").reduce<unknown>((at, name) => fieldsOf(at)[name], settings));
    return {
      file,
      inProject: !shared.includes(file),
      rules: (...keys) => keys.flatMap(listAt).map((text) => ({ text, base: place.dir })),
    };
  });
}

/** `place` must have the user's own environment, in which the system settings are not yet ours. */
export function qwenAskRules(place: Place): AskRuleFinder {
  return (action) => {
    const rules = readLayers(place).flatMap(({ rules }) => rules("permissions.ask"));
    return findToolRule(rules, action, { syntax: SYNTAX, place })?.text;
  };
}

export function qwenAllowRules(place: Place): AllowRule[] {
  const files = readLayers(place).map(({ rules, ...layer }) => ({
    ...layer,
    allow: rules("permissions.allow", "tools.allowed"),
    restrictions: rules("permissions.ask", "permissions.deny", "tools.exclude"),
  }));
  return translateToolRules(files, SYNTAX, place);
}
