import { closest } from "fastest-levenshtein";
import * as jsonc from "jsonc-parser";
import * as v from "valibot";
import { BUILT_IN_NAMES, profileOf } from "../../adapters/registry.ts";
import { missingKey } from "../../adapters/terminal/user_profile.ts";
import { clip } from "../core/text/escape.ts";
import { failure } from "../i18n/failure.ts";
import { maskSecret } from "../secrets/detect.ts";
import { lineAt, parseJsonTree } from "./json_syntax.ts";
import { findKeyClash } from "./keys.ts";
import { type ConfigFile, SCHEMA } from "./schema.ts";

const MAX_DEPTH = 32;

/** The parts of a valibot schema that hold other schemas. */
interface Container {
  wrapped?: Container;
  pipe?: Container[];
  entries?: Record<string, Container>;
  value?: Container;
}

function keysAt(schema: Container, path: jsonc.JSONPath): string[] {
  const inner = schema.wrapped ?? schema.pipe?.at(-1);
  if (inner) return keysAt(inner, path);
  const [key, ...rest] = path;
  return key === undefined
    ? Object.keys(schema.entries ?? {})
    : keysAt(schema.entries?.[key] ?? schema.value ?? {}, rest);
}

/** Parses the text of a config file. An error names the file, the line and what was expected. */
export function parseConfig(text: string, file: string): ConfigFile {
  const tree = parseJsonTree(text, file, MAX_DEPTH);
  if (!tree) return {};
  const result = v.safeParse(SCHEMA, jsonc.getNodeValue(tree), { abortEarly: true });
  const lineOf = (path: jsonc.JSONPath): number => {
    const node = jsonc.findNodeAtLocation(tree, path) ?? tree;
    return lineAt(text, (node.parent?.type === "property" ? node.parent : node).offset);
  };
  if (result.success) {
    const clash = findKeyClash(result.output.keys ?? {});
    if (clash) {
      const { command, key, other } = clash;
      const line = lineOf(["keys", command]);
      throw other
        ? failure("config", "configKeyTaken", file, line, command, key, other)
        : failure("config", "configKeyFixed", file, line, command, key);
    }
    for (const [name, { profile }] of Object.entries(result.output.agents ?? {})) {
      const missing = profile && missingKey(profileOf(name, profile));
      if (!missing) continue;
      const path = ["agents", name, "profile", ...missing];
      throw failure("config", "configMissingKey", file, lineOf(path.slice(0, -1)), path.join("."));
    }
    // A name that is not built in defines a new agent. Without a command, it is more likely to be a typo.
    const [stray] = Object.entries(result.output.agents ?? {}).find(([name, { command }]) =>
      !command && !BUILT_IN_NAMES.includes(name)
    ) ?? [];
    if (stray === undefined) {
      return result.output;
    }
    throw failure(
      "config",
      "configUnknownAgent",
      file,
      lineOf(["agents", stray]),
      stray,
      closest(stray, BUILT_IN_NAMES),
    );
  }

  const issue: v.BaseIssue<unknown> = result.issues[0];
  const path = issue.path?.map(({ key }) => key as jsonc.Segment) ?? [];
  const line = lineOf(path);
  if (issue.expected === "never") {
    const parents = path.slice(0, -1);
    const [key, valid] = [String(path.at(-1)).slice(0, 100), keysAt(SCHEMA as unknown as Container, parents)];
    // The manual names a key inside a section with a dot, and some editors' own settings are written that way.
    const [section, ...inner] = key.split(".");
    if (valid.includes(section!)) {
      const nested = inner.reduceRight((value, name) => `{ "${name}": ${value} }`, "…");
      throw failure("config", "configDottedKey", file, line, key, `"${section}": ${nested}`);
    }
    const nearest = closest(key, valid);
    throw failure("config", "configUnknownKey", file, line, clip(path.join("."), 100), [...parents, nearest].join("."));
  }
  if (issue.type === "non_empty") throw failure("config", "configEmptyValue", file, line, path.join("."));
  const expected = ["custom", "check", "regex"].includes(issue.type) ? issue.message : issue.expected ?? issue.type;
  // A value from a fixed list of choices, such as that of `authPolicy`, is not a secret.
  const name = issue.type === "picklist" ? "" : String(path[0] === "auth" ? path[0] : path.at(-1));
  const received = String(maskSecret(name, issue.received));
  throw failure("config", "configBadValue", file, line, path.join(".") || "{…}", expected, clip(received, 60));
}
