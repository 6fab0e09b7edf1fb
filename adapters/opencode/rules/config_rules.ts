// Reads the rules in opencode's config files, without starting it.
import { resolve } from "node:path";
import { foldersFromRoot, isWithin } from "../../../lib/core/paths.ts";
import { repositoryRoot } from "../../../lib/os/repository_root.ts";
import type { Grant } from "../../../lib/protocol/approvals.ts";
import type { Place } from "../../contract.ts";
import { fieldsOf } from "../../fields.ts";
import type { AllowRule } from "../../known_agent.ts";
import type { AskRuleFinder } from "../../rules/ask_rules.ts";
import {
  commandGrants,
  coversEveryCommand,
  pathGrants,
  toolGrants,
  typicalAction,
  withExceptions,
} from "../../rules/grants.ts";
import { readSettingsFile, type Settings } from "../../settings_file.ts";
import type { Rule } from "../approvals/force_approvals.ts";
import { configFilesIn, merge, parseConfig, PLACEHOLDER, userFolders } from "../project/config_file.ts";
import { decidingRule, describeRule, subjectsOf } from "./match.ts";

/** Only this agent's rules are translated, because a grant would extend another agent's rule to all of them. */
const DEFAULT_AGENT = "build";
const FOLDER_SUFFIX = /\/\*{1,2}$/;
/** An MCP tool's name is its server's name, an underscore and its own. These built-in permissions look the same. */
const NOT_MCP = /^([^_]*|external_directory|doom_loop|plan_(enter|exit))$/;

/** Returns the config files, with the one that takes precedence last. */
function configFiles({ dir, env }: Place): { file: string; inProject: boolean }[] {
  const [global, ...others] = userFolders(env).map((folder) => resolve(dir, folder));
  const root = repositoryRoot(dir) ?? "/";
  const folders = foldersFromRoot(dir).filter((folder) => isWithin(folder, root));
  const filesIn = (folders: string[]): string[] =>
    folders.flatMap((folder) => configFilesIn(folder, "opencode")).map((file) => resolve(file));
  const first = [
    `${global}/config.json`,
    ...filesIn([global!]),
    ...env.OPENCODE_CONFIG ? [resolve(dir, env.OPENCODE_CONFIG)] : [],
  ];
  const last = filesIn(others);
  const own = filesIn([...folders, ...folders.toReversed().map((folder) => resolve(folder, ".opencode"))])
    .filter((file) => !first.includes(file) && !last.includes(file));
  return [...new Set([...first, ...own, ...last])].map((file) => ({ file, inProject: own.includes(file) }));
}

function rulesIn(section: unknown, { env }: Place): Rule[] {
  const { permission: given } = fieldsOf(section);
  const entriesOf = (value: unknown): [string, unknown][] =>
    typeof value === "string" ? [["*", value]] : Object.entries(fieldsOf(value));
  return entriesOf(given).flatMap(([permission, patterns]) =>
    entriesOf(patterns).flatMap(([written, action]) => {
      const pattern = written.replace(/^(~|\$HOME)(?=\/|$)/, (text) => env.HOME ?? text);
      return action === "allow" || action === "ask" || action === "deny" ? [{ permission, pattern, action }] : [];
    })
  );
}

function effectiveRules(layers: Settings[], place: Place): Rule[] {
  const { OPENCODE_CONFIG_CONTENT: content = "", OPENCODE_PERMISSION: permission = "" } = place.env;
  const config = [...layers, parseConfig(content), { permission: parseConfig(permission) }].reduce(merge, {});
  return [config, fieldsOf(config.agent)[DEFAULT_AGENT]].flatMap((section) => rulesIn(section, place));
}

function grantsOf({ permission, pattern }: Rule, { dir, env }: Place): Grant[] {
  if (PLACEHOLDER.test(pattern) || pattern.includes("?")) return [];
  if (permission === "bash") return commandGrants(pattern, env.HOME);
  const path = { name: pattern.replace(FOLDER_SUFFIX, ""), isFolder: FOLDER_SUFFIX.test(pattern) };
  if (permission === "external_directory") {
    const grants = pattern.startsWith("/") && path.isFolder ? pathGrants("read", { ...path, base: "/" }, dir) : [];
    return grants.filter((grant) => grant.pattern.startsWith("/"));
  }
  if (permission === "read" || permission === "edit") {
    // opencode compares these with a path from the repository's root, and asks separately about anything outside it.
    const base = repositoryRoot(dir);
    return base && !/^\/|(^|\/)\.\.?(\/|$)/.test(pattern) ? pathGrants(permission, { ...path, base }, dir) : [];
  }
  if (pattern !== "*") return [];
  if (permission === "websearch") return [{ kind: "fetch", pattern: permission }];
  return NOT_MCP.test(permission) ? [] : toolGrants(permission);
}

/** In opencode the last rule that matches decides, so these can override the rule. */
function rulesAfter(rule: Rule, rules: Rule[]): Rule[] {
  return rules.slice(rules.findLastIndex((other) => describeRule(other) === describeRule(rule)) + 1);
}

function isOverridden(grant: Grant, rule: Rule, rules: Rule[], dir: string): boolean {
  const action = typicalAction(grant, dir);
  const subjects = subjectsOf(action, dir);
  if (rule.permission === "external_directory") subjects.push({ permission: rule.permission, text: action.paths[0]! });
  const exceptions = rulesAfter(rule, rules);
  if (coversEveryCommand(grant) && exceptions.some((one) => one.permission === "bash" && one.action !== "allow")) {
    return true;
  }
  return subjects.some((subject) => (decidingRule(rules, subject)?.action ?? "allow") !== "allow");
}

/** Finds ask rules in the config files, for an opencode that is run over ACP and has no server to list its rules. */
export function askRulesInFiles(place: Place): AskRuleFinder {
  return (action) => {
    const layers = configFiles(place).map(({ file }) => readSettingsFile(file, { allowTrailingComma: true }));
    const rules = effectiveRules(layers, place);
    const rule = subjectsOf(action, place.dir).map((subject) => decidingRule(rules, subject)).find((one) =>
      one?.action === "ask"
    );
    return rule && describeRule(rule);
  };
}

export function allowRules(place: Place): AllowRule[] {
  const layers = configFiles(place).map((layer) => (
    { ...layer, settings: readSettingsFile(layer.file, { allowTrailingComma: true }) }
  ));
  const [all, users] = [layers, layers.filter(({ inProject }) => !inProject)]
    .map((some) => effectiveRules(some.map(({ settings }) => settings), place)) as [Rule[], Rule[]];
  return layers.flatMap(({ file, inProject, settings }) =>
    [[null, settings] as const, ...Object.entries(fieldsOf(settings.agent))].flatMap(([agent, section]) =>
      rulesIn(section, place).filter(({ action }) => action === "allow").map((rule) => {
        // The project may be untrusted, so it cannot bring back a rule that the user's own config overrides.
        const holds = (grant: Grant): boolean =>
          !(inProject ? [all] : [all, users]).some((rules) => isOverridden(grant, rule, rules, place.dir));
        const exceptions = rulesAfter(rule, all).filter(({ permission, action }) =>
          permission === "bash" && action !== "allow"
        )
          .map(({ pattern }) => pattern.replaceAll("?", "*"));
        const grants = agent === null || agent === DEFAULT_AGENT
          ? grantsOf(rule, place).filter(holds).map((grant) => withExceptions(grant, exceptions))
          : [];
        return { text: `${agent === null ? "" : `${agent}: `}${describeRule(rule)}`, file, inProject, grants };
      })
    )
  );
}
