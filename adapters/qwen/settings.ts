// Finds and reads qwen's settings.
import { dirname, join, resolve } from "node:path";
import type { Place, ProgramContext } from "../contract.ts";
import { fieldsOf, stringsIn } from "../fields.ts";
import { readSettingsFile, type Settings } from "../settings_file.ts";

const SYSTEM_SETTINGS = Deno.build.os === "darwin"
  ? "/Library/Application Support/QwenCode/settings.json"
  : "/etc/qwen-code/settings.json";
const LIMITING_FLAG = /^--(exclude|core)-?tools(=|$)/i;

interface Layers {
  system: Settings;
  project: Settings;
  /** Every layer except the system settings, lowest precedence first. */
  others: Settings[];
  /** The path of the system defaults, which have the lowest precedence. */
  defaults: string;
}

export function qwenHome({ env, dir }: Place): string {
  return resolve(dir, env.QWEN_HOME?.replace(/^~(?=\/)/, env.HOME ?? "~") || join(env.HOME ?? "/", ".qwen"));
}

export function qwenSystemFiles({ env }: Place): { system: string; defaults: string } {
  const system = env.QWEN_CODE_SYSTEM_SETTINGS_PATH || SYSTEM_SETTINGS;
  const defaults = env.QWEN_CODE_SYSTEM_DEFAULTS_PATH || join(dirname(system), "system-defaults.json");
  return { system, defaults };
}

export function qwenSystemSettings(place: Place): Pick<Layers, "system" | "defaults"> {
  const { system, defaults } = qwenSystemFiles(place);
  return { system: readSettingsFile(system), defaults };
}

export function qwenSettings(place: Place): Layers {
  const { system, defaults } = qwenSystemSettings(place);
  const project = readSettingsFile(join(place.dir, ".qwen/settings.json"));
  const others = [...[defaults, join(qwenHome(place), "settings.json")].map((path) => readSettingsFile(path)), project];
  return { system, project, others, defaults };
}

function denialsIn({ permissions, tools }: Settings): string[] {
  const { exclude, core, sandbox, executionSandbox } = fieldsOf(tools);
  return [
    ...stringsIn(fieldsOf(permissions).deny),
    ...stringsIn(exclude),
    ...stringsIn(core).length ? ["tools.core"] : [],
    ...sandbox || executionSandbox ? ["sandbox"] : [],
  ];
}

export function qwenDenials(context: ProgramContext): string[] {
  const { system, others } = qwenSettings(context);
  return [...[system, ...others].flatMap(denialsIn), ...context.command.filter((word) => LIMITING_FLAG.test(word))];
}
