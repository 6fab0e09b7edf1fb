// Validates the `keys` setting.
import * as v from "valibot";
import { section } from "../core/schema_parts.ts";
import { bindingsOf, FIXED_KEYS, KEY_COMMANDS, type KeyCommand, type KeysSetting } from "../core/terminal/bindings.ts";
import { labelOfKey, parseKey } from "../core/terminal/key_names.ts";

/** These commands take their keys away from the agent, so they cannot have a key that is needed for typing. */
export const WHILE_TYPING: KeyCommand[] = ["detach", "history"];
const NOT_FOR_TYPING = /^([CMS]-.|f\d)/;

export function isKeyFor(command: KeyCommand, label: unknown): boolean {
  const key = typeof label === "string" ? parseKey(label) : null;
  return key !== null && (!WHILE_TYPING.includes(command) || NOT_FOR_TYPING.test(key));
}

function keysOf(command: KeyCommand): v.GenericSchema<string | string[]> {
  const example = WHILE_TYPING.includes(command)
    ? "a key that types nothing, such as Ctrl-G, Alt-D or F2"
    : "a key such as g, Ctrl-G or F2";
  return v.custom(
    (value) => [value].flat().length > 0 && [value].flat().every((label) => isKeyFor(command, label)),
    `${example} (or a list of them)`,
  );
}

export const KEYS_SCHEMA = section(
  Object.fromEntries(KEY_COMMANDS.map((command) => [command, keysOf(command)])) as Record<
    KeyCommand,
    ReturnType<typeof keysOf>
  >,
);

/** Finds a key in the setting that has another meaning too. `other` is null if that meaning cannot be changed. */
export function findKeyClash(setting: KeysSetting): { command: string; key: string; other: string | null } | null {
  const bindings = bindingsOf(setting);
  for (const command of Object.keys(setting) as KeyCommand[]) {
    for (const key of bindings[command]) {
      const other = KEY_COMMANDS.find((other) => other !== command && bindings[other].includes(key)) ?? null;
      if (other || FIXED_KEYS.includes(key)) return { command, key: labelOfKey(key), other };
    }
  }
  return null;
}
