// Stops qwen from loading a project's config until the user has trusted it, and makes qwen load it once trusted.
import { basename, dirname, join } from "node:path";
import { failure } from "../../lib/i18n/failure.ts";
import { type ScratchContext, writeScratchJson, writeTrustedFolders } from "../acp/project/folder_trust.ts";
import { safeInstructionsText } from "../acp/project/instructions.ts";
import { readableSettings, readableText, variablesIn } from "../acp/project/project_files.ts";
import type { LaunchContext } from "../contract.ts";
import { fieldsOf, stringsIn } from "../fields.ts";
import type { Settings } from "../settings_file.ts";
import { mcpJsonServers, qwenInstructions, qwenProjectConfig } from "./project.ts";
import { qwenHome, qwenSettings, qwenSystemSettings } from "./settings.ts";

/** qwen writes this version into any settings file that has an older version or none, even in an untrusted folder. */
const SETTINGS_VERSION = 4;

interface TrustSetup {
  /** These are added to qwen's system settings. */
  settings: Settings;
  env: Record<string, string>;
  instructions?: string;
}

function listsIn(layers: Settings[], section: string, key: string): string[] {
  return layers.flatMap((layer) => stringsIn(fieldsOf(layer[section])[key]));
}

/**
 * qwen requires its own approval for each of a project's MCP servers, but not for servers in the system settings, so
 * they are copied there. A server that the user has rejected in qwen stays rejected.
 */
function trustedSetup(context: LaunchContext): TrustSetup {
  const { dir, env } = context;
  const approvals = readableSettings(env.QWEN_CODE_MCP_APPROVALS_PATH || join(qwenHome(context), "mcpApprovals.json"));
  const servers = Object.entries({ ...mcpJsonServers(dir), ...fieldsOf(qwenSettings(context).project.mcpServers) })
    .filter(([name]) => fieldsOf(fieldsOf(approvals?.[dir])[name]).status !== "rejected");
  return {
    settings: { mcpServers: Object.fromEntries(servers) },
    env: { QWEN_CODE_TRUSTED_FOLDERS_PATH: writeTrustedFolders(context, true) },
  };
}

/** Leaves out the servers in `.mcp.json` and the variables in `.env`. Everything else keeps working. */
function withoutSharedFiles(context: LaunchContext): TrustSetup {
  const { system, others } = qwenSettings(context);
  const layers = [...others, system];
  const users: Settings = Object.assign({}, ...layers.map(({ mcpServers }) => mcpServers));
  const names = Object.keys(mcpJsonServers(context.dir));
  const variables = context.untrusted.filter((path) => basename(path) === ".env").flatMap(variablesIn);
  const excludedByUser = listsIn(layers, "advanced", "excludedEnvVars");
  return {
    settings: {
      // If the user has a server of the same name, the user's definition applies again.
      mcpServers: Object.fromEntries(names.map((name) => [name, users[name] ?? {}])),
      mcp: { excluded: [...listsIn(layers, "mcp", "excluded"), ...names.filter((name) => !users[name])] },
      advanced: {
        excludedEnvVars: [...excludedByUser.length ? excludedByUser : ["DEBUG", "DEBUG_MODE"], ...variables],
      },
    },
    env: { QWEN_CODE_MCP_APPROVALS_PATH: writeScratchJson(context, "qwen-approvals.json", {}) },
  };
}

/**
 * Marks the folder as untrusted. qwen then reads nothing from it, so we pass on the project's denials, model and
 * instructions.
 */
function untrustedSetup(context: LaunchContext): TrustSetup {
  const { dir, readOnly } = context;
  const { project } = qwenSettings(context);
  const [{ exclude, core }, { name }] = [fieldsOf(project.tools), fieldsOf(project.model)];
  return {
    settings: {
      security: { folderTrust: { enabled: true } },
      permissions: { deny: [...stringsIn(fieldsOf(project.permissions).deny), ...stringsIn(exclude)] },
      ...stringsIn(core).length && { tools: { core: stringsIn(core) } },
      ...typeof name === "string" && { model: { name } },
    },
    env: { QWEN_CODE_TRUSTED_FOLDERS_PATH: writeTrustedFolders(context, false) },
    instructions: readOnly ? undefined : safeInstructionsText(qwenInstructions(context), dir),
  };
}

function isShared(path: string): boolean {
  return [".mcp.json", ".env"].includes(basename(path)) && basename(dirname(path)) !== ".qwen";
}

/**
 * Chooses how much of the project qwen may load. In an untrusted folder qwen starts no MCP server at all, so marking
 * the folder as untrusted is the last resort.
 */
export function qwenTrust(context: LaunchContext): TrustSetup {
  const { untrusted, readOnly } = context;
  const instructions = untrusted.length ? qwenInstructions(context) : [];
  if (readOnly || untrusted.some((path) => !isShared(path) || instructions.includes(path))) {
    return untrustedSetup(context);
  }
  if (untrusted.length) return withoutSharedFiles(context);
  return qwenProjectConfig(context).length ? trustedSetup(context) : { settings: {}, env: {} };
}

/** Returns variables that stop qwen from loading any project config, and have no other effect. */
export function qwenBlockingEnv(context: ScratchContext): Record<string, string> {
  const { system, defaults } = qwenSystemSettings(context);
  const settings = { ...system, security: { ...fieldsOf(system.security), folderTrust: { enabled: true } } };
  return {
    QWEN_CODE_SYSTEM_SETTINGS_PATH: writeScratchJson(context, "qwen-guard.json", settings),
    QWEN_CODE_SYSTEM_DEFAULTS_PATH: defaults,
    QWEN_CODE_TRUSTED_FOLDERS_PATH: writeTrustedFolders(context, false),
  };
}

/**
 * qwen rewrites a project's settings at startup. Nobody has approved that change, and it would invalidate the user's
 * trust in the settings. Call the returned function once qwen has started: it restores the settings then, and again
 * when the session ends.
 */
export function prepareSettingsRestore(
  context: Pick<LaunchContext, "agent" | "dir" | "env" | "signal" | "readOnly">,
): () => void {
  const path = join(context.dir, ".qwen/settings.json");
  const original = readableText(path);
  const isCurrent = Number(readableSettings(path)?.$version) >= SETTINGS_VERSION;
  if (!original || isCurrent || dirname(path) === qwenHome(context)) return () => {};
  if (context.readOnly) throw failure("usage", "settingsWouldRun", context.agent, path);
  return () => {
    const rewritten = readableText(path);
    if (!rewritten || rewritten === original) return;
    const restore = (): void => {
      if (readableText(path) === rewritten) Deno.writeTextFileSync(path, original);
    };
    restore();
    context.signal.addEventListener("abort", restore);
  };
}
