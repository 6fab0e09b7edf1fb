// This folder describes the config. This file turns its definition into a JSON Schema, which editors complete from.
import { type JsonSchema, toJsonSchema } from "@valibot/to-json-schema";
import { BUILT_IN_NAMES } from "../../../adapters/registry.ts";
import { DEFAULT_KEYS, KEY_COMMANDS } from "../../core/terminal/bindings.ts";
import { labelOfKey } from "../../core/terminal/key_names.ts";
import { PLATFORMS } from "../../platforms/registry.ts";
import { isKeyFor, WHILE_TYPING } from "../keys.ts";
import { DEFAULTS, SCHEMA } from "../schema.ts";
import { DESCRIPTIONS, USER_ONLY } from "./descriptions.ts";
import { keySchema } from "./key_schema.ts";

const PLATFORM_SECTION = new RegExp(`^bots\\.(${PLATFORMS.join("|")})\\b`);

/** A key or a section of the config. */
export interface ConfigKey {
  /** The dotted path, with `<name>` for a name that the user chooses. */
  path: string;
  schema: JsonSchema;
  isSection: boolean;
  /** In Markdown. */
  meaning: string;
  /** The default, unless it is to have no value. */
  value?: JsonSchema["default"];
  /** The words for a default that is not a fixed value. */
  byDefault?: string;
}

function converted(): JsonSchema {
  return toJsonSchema(SCHEMA, {
    // This passes over the check that a section is not an array, which "type": "object" makes anyway.
    typeMode: "output",
    // Only the program can run a function. Where the rule can be stated, the definition has it as metadata.
    ignoreActions: ["check"],
    overrideSchema: ({ valibotSchema }) => valibotSchema.type === "custom" ? {} : undefined,
    overrideAction({ valibotAction: action, jsonSchema: { format: _, ...schema } }) {
      // Validators differ on the format "uri", and many refuse addresses that the program accepts.
      const pattern = action.type === "url"
        ? /^\s*[A-Za-z][A-Za-z\d+.-]*:/
        : "requirement" in action && action.requirement;
      if (!(pattern instanceof RegExp) || pattern.flags || pattern.source === schema.pattern) return undefined;
      return { ...schema, allOf: [...schema.allOf ?? [], { pattern: pattern.source }] };
    },
  });
}

/** Returns the object schema of a section, which may also allow null. */
function sectionIn(schema: JsonSchema | boolean | undefined): JsonSchema | undefined {
  if (typeof schema !== "object") return undefined;
  return schema.properties ? schema : schema.anyOf?.map(sectionIn).find(Boolean);
}

function* keysBelow(parent: JsonSchema, prefix: string, defaults: unknown): Generator<ConfigKey> {
  const named = sectionIn(parent.additionalProperties) ? { "<name>": parent.additionalProperties } : {};
  for (const [name, schema] of Object.entries(sectionIn(parent)?.properties ?? named) as [string, JsonSchema][]) {
    const path = prefix + name;
    const description = schema.description ?? DESCRIPTIONS[path.replace(PLATFORM_SECTION, "bots.<platform>")];
    if (!description) throw new Error(`Describe the key ${path} in lib/config/reference/descriptions.ts.`);
    const [meaning, byDefault] = [description].flat() as [string, string?];
    const value = (defaults as Record<string, JsonSchema["default"]> | undefined)?.[name];
    const inner = [...keysBelow(schema, `${path}.`, value)];
    const isSection = inner.length > 0;
    yield { path, schema, isSection, meaning, byDefault, value: isSection ? undefined : value ?? undefined };
    yield* inner;
  }
}

/** Returns every key and section, in the order of the definition. Throws for one that has no description. */
export function configKeys(schema = converted()): ConfigKey[] {
  const keys = KEY_COMMANDS.map((command) => [command, DEFAULT_KEYS[command].map(labelOfKey)]);
  return [...keysBelow(schema, "", { ...DEFAULTS, keys: Object.fromEntries(keys) })];
}

function plainDescription({ path, meaning, byDefault }: ConfigKey): string {
  return [
    meaning.replace(/\[([^\]]+)\]\([^)]+\)/g, "$1"),
    ...byDefault ? [`Default: ${byDefault}.`] : [],
    ...USER_ONLY.includes(path) ? ["It has no effect in a project file."] : [],
  ].join(" ");
}

/** The user's config and a project file accept the same keys, so this describes both. */
export function configJsonSchema(): JsonSchema {
  const schema = converted();
  for (const key of configKeys(schema)) {
    key.schema.description = plainDescription(key);
    if (key.value !== undefined) key.schema.default = key.value;
  }
  const { agents, keys } = schema.properties as Record<"agents" | "keys", JsonSchema>;
  const reference = (name: string): JsonSchema => ({ allOf: [{ $ref: `#/definitions/${name}` }] });
  const definitions = {
    agent: agents.additionalProperties!,
    key: keySchema((label) => isKeyFor("quit", label)),
    keyWhileTyping: keySchema((label) => isKeyFor("detach", label)),
  };
  agents.properties = Object.fromEntries(BUILT_IN_NAMES.map((name) => [name, reference("agent")]));
  agents.additionalProperties = { type: "object", ...reference("agent"), required: ["command"] };
  for (const command of KEY_COMMANDS) {
    Object.assign(keys.properties![command]!, reference(WHILE_TYPING.includes(command) ? "keyWhileTyping" : "key"));
  }
  // The last two keywords tell the JSON language server, which many editors use, that these are no mistakes here.
  const editorOptions = { allowComments: true, allowTrailingCommas: true };
  return { $schema: schema.$schema, title: "CodeMonkey's config", ...schema, definitions, ...editorOptions };
}

export function configSchemaText(): string {
  return `${JSON.stringify(configJsonSchema(), null, 2)}\n`;
}
