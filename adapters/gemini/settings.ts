// Finds and reads gemini's settings and policies.
import { join, resolve } from "node:path";
import { namesIn } from "../../lib/os/files.ts";
import type { Place, ProgramContext } from "../contract.ts";
import { fieldsOf, stringsIn } from "../fields.ts";
import { readSettingsFile, type Settings } from "../settings_file.ts";
import { denialsIn, describeRule, readPolicies } from "./policy.ts";

export const SYSTEM = Deno.build.os === "darwin" ? "/Library/Application Support/GeminiCli" : "/etc/gemini-cli";

interface Layer {
  settings: Settings[];
  policies: string[];
}

/** Returns the folder of each extension. A linked extension stays in its source folder. */
function extensionFolders(home: string): string[] {
  return namesIn(join(home, "extensions")).map((name) => {
    const folder = join(home, "extensions", name);
    const { type, source } = readSettingsFile(join(folder, ".gemini-extension-install.json"));
    return type === "link" && typeof source === "string" ? source : folder;
  });
}

export function geminiHome({ env }: Place): string {
  return join(env.GEMINI_CLI_HOME || (env.HOME ?? "/"), ".gemini");
}

/** Returns the paths of the settings files. In the home folder, there is no project file. */
export function geminiSettingsFiles({ env, dir }: Place): { users: string[]; project: string[] } {
  const home = geminiHome({ env, dir });
  const system = env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || join(SYSTEM, "settings.json");
  const defaults = env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH || resolve(system, "../system-defaults.json");
  const project = join(dir, ".gemini") === home ? [] : [join(dir, ".gemini/settings.json")];
  return { users: [defaults, join(home, "settings.json"), system], project };
}

export function policyPathsIn({ policyPaths }: Settings, { env, dir }: Place): string[] {
  return stringsIn(policyPaths).map((path) => resolve(dir, path.replace(/^~(?=\/)/, env.HOME ?? "~")));
}

export function geminiSettings(place: Place): { user: Layer; project: Layer; extensions: string[] } {
  const home = geminiHome(place);
  const files = geminiSettingsFiles(place);
  const users = files.users.map((path) => readSettingsFile(path));
  const [project = {}] = files.project.map((path) => readSettingsFile(path));
  const named = (settings: Settings): string[] => policyPathsIn(settings, place);
  const places = users.flatMap(named);
  return {
    user: { settings: users, policies: (places.length ? places : [join(home, "policies")]).flatMap(readPolicies) },
    project: { settings: [project], policies: named(project).flatMap(readPolicies) },
    extensions: extensionFolders(home).flatMap((folder) => readPolicies(join(folder, "policies"))),
  };
}

/**
 * Returns the restrictions in the settings. A list of the only tools, or of allowed shell commands, denies the rest.
 */
function restrictionsIn({ tools, security }: Settings): string[] {
  const { exclude, core, allowed, sandbox } = fieldsOf(tools);
  return [
    ...stringsIn(exclude),
    ...core ? ["tools.core"] : [],
    ...stringsIn(allowed).some((entry) => entry.includes("(")) ? ["tools.allowed"] : [],
    ...sandbox || fieldsOf(security).toolSandboxing ? ["sandbox"] : [],
  ];
}

export function geminiDenials(context: ProgramContext): string[] {
  const { user, project, extensions } = geminiSettings(context);
  const policies = [...readPolicies(join(SYSTEM, "policies")), ...user.policies, ...project.policies, ...extensions];
  return [
    ...policies.flatMap(denialsIn).map(describeRule),
    ...[...user.settings, ...project.settings].flatMap(restrictionsIn),
  ];
}
