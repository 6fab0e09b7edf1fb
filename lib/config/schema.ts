import * as v from "valibot";
import { ADAPTERS } from "../../adapters/registry.ts";
import { MODES } from "../core/session.ts";
import { LANGUAGES } from "../i18n/language.ts";

const MIB = 1024 * 1024;

const integer = (min: number, max: number) => v.pipe(v.number(), v.integer(), v.minValue(min), v.maxValue(max));
const text = v.pipe(v.string(), v.excludes("\0"));
// To valibot an array is an object too.
const notArray = v.custom<Record<string, unknown>>((input) => !Array.isArray(input), "Object");
const section = <const T extends v.ObjectEntries>(entries: T) => v.pipe(notArray, v.partial(v.strictObject(entries)));
const env = v.pipe(notArray, v.record(v.pipe(v.string(), v.regex(/^[^=\0]+$/)), text));

const agent = section({ command: v.pipe(text, v.nonEmpty()), args: v.array(text), env, mode: v.picklist(MODES) });

export const SCHEMA = section({
  language: v.picklist(LANGUAGES),
  cols: integer(20, 1000),
  rows: integer(5, 500),
  killGraceMs: integer(0, 600_000),
  recording: section({ maxBytes: integer(MIB, Number.MAX_SAFE_INTEGER) }),
  env,
  agents: section(Object.fromEntries(ADAPTERS.map(({ name }) => [name, agent]))),
});

/** What one file may hold. */
export type ConfigFile = v.InferOutput<typeof SCHEMA>;

export interface Config {
  language: ConfigFile["language"] | null;
  cols: number;
  rows: number;
  killGraceMs: number;
  recording: { maxBytes: number };
  env: Record<string, string>;
  agents: NonNullable<ConfigFile["agents"]>;
}

export const DEFAULTS: Config = {
  language: null,
  cols: 120,
  rows: 40,
  killGraceMs: 3000,
  recording: { maxBytes: 1024 * MIB },
  env: {},
  agents: {},
};

/** Whether a project file may make this setting before it is trusted. What is not listed here needs trust. */
export function isHarmless([key]: string[]): boolean {
  return key === "language" || key === "cols" || key === "rows";
}
