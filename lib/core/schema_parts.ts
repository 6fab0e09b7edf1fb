// The valibot schemas that the sections of the config are built from.
import * as v from "valibot";

export const integer = (min: number, max: number) => v.pipe(v.number(), v.integer(), v.minValue(min), v.maxValue(max));
export const text = v.pipe(v.string(), v.regex(/^[^\0]*$/, "text without a NUL"));
export const line = v.pipe(text, v.nonEmpty());
export const url = v.pipe(line, v.url());
// Valibot accepts an array as an object, so arrays have to be rejected explicitly.
export const notArray = v.custom<Record<string, unknown>>((input) => !Array.isArray(input), "Object");
export const section = <const T extends v.ObjectEntries>(entries: T) =>
  v.pipe(notArray, v.partial(v.strictObject(entries)));
/** Values under names that the user chooses. `expected` says in words what the pattern accepts. */
export const table = <T extends v.GenericSchema>(name: RegExp, expected: string, value: T) =>
  v.pipe(notArray, v.record(v.pipe(v.string(), v.regex(name, expected)), value));
export const namedTable = <T extends v.GenericSchema>(value: T) =>
  table(/^[A-Za-z][\w-]{0,31}$/, "a name of up to 32 letters, digits, _ and -, that begins with a letter", value);
export const env = table(/^[^=\0]+$/, "a name without =", text);

/** An empty string means that the key is not set, as in a template that has not been filled in yet. */
export const optionalUrl = v.union([v.literal(""), url]);
