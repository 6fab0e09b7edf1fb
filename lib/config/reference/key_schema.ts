// The JSON Schema of a key binding. It is built from the labels that the program itself accepts.
import type { JsonSchema } from "@valibot/to-json-schema";
import { KEY_LABELS } from "../../core/terminal/key_names.ts";

const CHARACTERS = [..."abcdefghijklmnopqrstuvwxyz0123456789\\]"];
/** Some editors match a character outside the basic plane as two. */
const ANY_CHARACTER = "[^\\s\\x00-\\x1f]|[\\ud800-\\udbff][\\udc00-\\udfff]";

/** A pattern in JSON Schema takes no flags. */
function inAnyCase(word: string): string {
  return word.replace(/[\\\]]/, "\\$&").replace(
    /[a-z]/gi,
    (letter) => `[${letter.toUpperCase()}${letter.toLowerCase()}]`,
  );
}

export function keySchema(isKey: (label: string) => boolean): JsonSchema {
  const after = (prefix: string, labels: string[]): string =>
    labels.filter((label) => isKey(prefix + label)).map(inAnyCase).join("|");
  const pattern = [
    ...isKey("a") ? [ANY_CHARACTER] : [],
    after("", KEY_LABELS),
    ...["Ctrl", "Alt", "Shift"].map((name) =>
      `${inAnyCase(name)}[-+](${after(`${name}-`, [...KEY_LABELS, ...CHARACTERS])})`
    ),
  ].join("|");
  const key: JsonSchema = { type: "string", pattern: `^(${pattern})$` };
  return { anyOf: [key, { type: "array", minItems: 1, items: key }] };
}
