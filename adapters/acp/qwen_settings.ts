// Where qwen keeps its settings.
import { dirname, join, resolve } from "node:path";
import type { ProgramContext } from "../contract.ts";
import { fieldsOf, stringsIn } from "../fields.ts";
import { type Settings, settingsIn } from "../settings_file.ts";

const SYSTEM_SETTINGS = Deno.build.os === "darwin"
  ? "/Library/Application Support/QwenCode/settings.json"
  : "/etc/qwen-code/settings.json";
const LIMITING_FLAG = /^--(exclude|core)-?tools(=|$)/i;

/** `defaults` is the path of the weakest layer, and `others` are all but the system's. */
export function qwenSettings({ env, dir }: ProgramContext): { system: Settings; defaults: string; others: Settings[] } {
  const system = env.QWEN_CODE_SYSTEM_SETTINGS_PATH || SYSTEM_SETTINGS;
  const defaults = env.QWEN_CODE_SYSTEM_DEFAULTS_PATH || join(dirname(system), "system-defaults.json");
  const home = env.QWEN_HOME?.replace(/^~(?=\/)/, env.HOME ?? "~") || join(env.HOME ?? "/", ".qwen");
  const others = [defaults, resolve(dir, home, "settings.json"), join(dir, ".qwen/settings.json")].map(settingsIn);
  return { system: settingsIn(system), defaults, others };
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
