// Writes the reference of every config key, from the config's definition.
import { type ConfigKey, configKeys } from "../../lib/config/reference/json_schema.ts";
import { USER_ONLY } from "../../lib/config/reference/descriptions.ts";
import { PLATFORMS } from "../../lib/platforms/registry.ts";
import { code, table } from "./markdown.ts";

/** The sections that have a table of their own. */
const OWN_TABLES = {
  "builtin": "The built-in agent",
  "bots": "Chat bots",
  "keys": "Key bindings",
  "agents.<name>.profile": "Terminal profiles",
};

function defaultOf({ value, byDefault }: ConfigKey): string {
  if (byDefault || value === undefined) return byDefault ?? "";
  if (typeof value !== "object") return value === "" ? "" : code(String(value));
  return Object.values(value ?? {}).map((item) => code(String(item))).join(", ");
}

function meaningOf({ meaning, schema }: ConfigKey): string {
  const choices = (schema.enum ?? (schema.items as ConfigKey["schema"] | undefined)?.enum)?.map(String).map(code);
  return choices ? `${meaning} ${schema.enum ? "One" : "Any"} of ${choices.join(", ")}.` : meaning;
}

/** Gives the platforms that have the same key one row. */
function rowsOf(keys: ConfigKey[]): string[][] {
  const platformIn = (path: string): string | undefined => PLATFORMS.find((name) => path.startsWith(`bots.${name}.`));
  const alike = Map.groupBy(keys, ({ path, meaning }) => platformIn(path) ? path.split(".")[2] + meaning : path);
  return [...alike.values()].map((same) => {
    const key = same[0]!;
    const path = same.length > 1 ? key.path.replace(platformIn(key.path)!, "<platform>") : key.path;
    const only = same.length > 1 && same.length < PLATFORMS.length
      ? ` Only for ${same.map(({ path }) => code(platformIn(path)!)).join(", ")}.`
      : "";
    return [code(path), defaultOf(key), meaningOf(key) + only];
  });
}

export function configReference(): string {
  const sections = Object.keys(OWN_TABLES);
  const bySection = Map.groupBy(
    configKeys().filter(({ isSection }) => !isSection),
    ({ path }) => sections.find((section) => path.startsWith(`${section}.`)) ?? "",
  );
  const tableOf = (section: string): string => table(["Key", "Default", "Meaning"], rowsOf(bySection.get(section)!));
  return [
    `Only your own config sets ${USER_ONLY.map(code).join(", ")}. \`bots.<platform>\` is any of ${
      PLATFORMS.map((name) => code(`bots.${name}`)).join(", ")
    }.`,
    "## General",
    tableOf(""),
    ...Object.entries(OWN_TABLES).flatMap(([section, title]) => [`## ${title}`, tableOf(section)]),
  ].join("\n\n");
}
