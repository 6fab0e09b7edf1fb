// This folder defines, parses and validates the config. This file works out the config that applies in a given folder
// by layering the defaults, the user's file and the project's file. Until a project file is trusted, only its harmless
// settings apply, and those that a person confirmed in `init`. `reference/` describes the config for editors and the
// manual.
import { messageOf } from "../core/async.ts";
import { failure } from "../i18n/failure.ts";
import { ifPresent, readUtf8File } from "../os/files.ts";
import { sha256 } from "../os/hash.ts";
import { repositoryRoot } from "../os/repository_root.ts";
import type { Home } from "../store/home.ts";
import { parseConfig } from "./parse.ts";
import { APPENDED_LISTS, type Config, DEFAULTS, isAllowedUntrusted } from "./schema.ts";
import { isSettingTrusted, trustedHashes } from "./trust.ts";

export const PROJECT_FILE = ".codemonkey.json";
const MAX_CONFIG_BYTES = 1024 * 1024;

/** One config value. Its `source` is the path of a file, or `default`. */
export interface Setting {
  path: string[];
  value: unknown;
  source: string;
}

export interface ConfigSource {
  file: string;
  text: string;
  /** The value of `$schema`, which is for editors and is not a setting. */
  schema?: string;
  settings: Setting[];
}

export interface ResolvedConfig {
  config: Config;
  /** Every setting that applies, from the lowest precedence to the highest. */
  settings: Setting[];
  project: { file: string; trusted: boolean; ignored: Setting[] } | null;
}

function flatten(value: unknown, source: string, path: string[] = []): Setting[] {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return [{ path, value, source }];
  return Object.entries(value).flatMap(([key, inner]) => flatten(inner, source, [...path, key]));
}

/** Builds a config by applying the settings, in order, on top of the defaults. */
export function buildConfig(settings: Setting[]): Config {
  const config = structuredClone(DEFAULTS);
  for (const { path, value } of settings) {
    let section = config as unknown as Record<string, unknown>;
    for (const key of path.slice(0, -1)) {
      section = (Object.hasOwn(section, key) ? section[key] : section[key] = {}) as Record<string, unknown>;
    }
    const key = path.at(-1)!;
    section[key] = APPENDED_LISTS.includes(path.join("."))
      ? [...section[key] as string[], ...value as string[]]
      : value;
  }
  return config;
}

export function readConfigFile(file: string): ConfigSource | null {
  let text: string | null = null;
  try {
    const info = ifPresent(() => Deno.statSync(file));
    if (!info) return null;
    // Only regular files are read, because a cloned repository can contain a link to a pipe or a device.
    if (info.isFile && info.size <= MAX_CONFIG_BYTES) text = readUtf8File(file);
  } catch (error) {
    throw failure("config", "configUnreadable", file, messageOf(error));
  }
  if (text === null) throw failure("config", "configNotAFile", file);
  const { $schema: schema, ...values } = parseConfig(text, file);
  return { file, text, schema, settings: flatten(values, file) };
}

/** Reads the project file in `dir`, or if there is none, the one at the root of its repository. */
export function readProjectFile(dir: string): ConfigSource | null {
  const here = readConfigFile(`${dir}/${PROJECT_FILE}`);
  const root = here ? null : repositoryRoot(dir);
  return root ? readConfigFile(`${root}/${PROJECT_FILE}`) : here;
}

function userSettings(home: Home): Setting[] {
  return [...flatten(DEFAULTS, "default"), ...readConfigFile(home.config)?.settings ?? []];
}

/** Returns the config without any project file. It is used for settings that apply to the daemon as a whole. */
export function userConfig(home: Home): Config {
  return buildConfig(userSettings(home));
}

/** Returns the config that applies in `dir`. The files are read on every call, so a change takes effect immediately. */
export function resolveConfig(home: Home, dir: string): ResolvedConfig {
  const settings = userSettings(home);
  const source = readProjectFile(dir);
  const user = buildConfig(settings);
  if (!source) return { config: user, settings, project: null };
  const { file, text } = source;
  const hashes = trustedHashes(home);
  const project = { file, trusted: hashes[file] === sha256(text), ignored: [] as Setting[] };
  for (const setting of source.settings) {
    const [key, value] = [setting.path.join("."), setting.value];
    const applies = project.trusted || isAllowedUntrusted(key, value, user) ||
      isSettingTrusted(hashes, file, key, value);
    (applies ? settings : project.ignored).push(setting);
  }
  return { config: buildConfig(settings), settings, project };
}
