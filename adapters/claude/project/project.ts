// Decides how much of a project's config Claude Code gets each time it starts. Its own trust dialog does not consider
// what the config contains, and is not shown at all without a terminal.
import { basename } from "node:path";
import { tryParseJson } from "../../../lib/os/files.ts";
import { isSecretFile } from "../../../lib/secrets/files.ts";
import type { LaunchContext, Place } from "../../contract.ts";
import { fieldsOf, stringsIn } from "../../fields.ts";
import type { Settings } from "../../settings_file.ts";
import { USER_SETTINGS_ONLY_FLAG } from "../folders.ts";
import { instructionsText } from "./instructions.ts";
import { findProjectConfig, HARMLESS_SETTINGS, rootOf, settingsFiles } from "./project_config.ts";
import { entriesOf, textOf } from "./project_files.ts";

export interface Project {
  args: string[];
  /** The project's instructions. Empty when Claude Code loads them itself. */
  instructions: string;
  /**
   * The settings to pass on for the project. When Claude Code does not load its settings, these are the harmless ones.
   */
  settings: Settings;
  rules: { ask: string[]; deny: string[] };
  /** Patterns for the files that must not be loaded as instructions. */
  excludes: string[];
  /** The text of each config file that may run something. Null when Claude Code loads nothing from the project. */
  loadedFiles: Map<string, string> | null;
  /** The private files that the instructions could read and that have already been either trusted or excluded. */
  settled: Set<string>;
  nested: string[];
}

/**
 * Makes a rule's path absolute. A path with one leading slash is relative to the folder that the settings belong to.
 */
function withAbsolutePath(rule: string, folder: string): string {
  return rule.replace(/^(Read|Edit|Write)\(\/(?!\/)/, (_, tool) => `${tool}(/${folder}/`);
}

function harmlessSettingsOf(place: Place): Pick<Project, "settings" | "rules"> {
  const files = settingsFiles(place).map(({ folder, path }) => ({ folder, own: fieldsOf(tryParseJson(textOf(path))) }));
  const rules = (kind: string): string[] =>
    files.flatMap(({ folder, own }) =>
      stringsIn(fieldsOf(own.permissions)[kind]).map((rule) => withAbsolutePath(rule, folder))
    );
  const kept = files.flatMap(({ own }) => Object.entries(own)).filter(([key]) => HARMLESS_SETTINGS.includes(key));
  const isSandboxed = files.some(({ own }) => fieldsOf(own.sandbox).enabled === true);
  return {
    settings: { ...Object.fromEntries(kept), ...isSandboxed && { sandbox: { enabled: true } } },
    rules: { ask: rules("ask"), deny: rules("deny") },
  };
}

/** Returns a pattern that matches the path. Patterns have no reliable escape, so each special character becomes `?`. */
function patternFor(path: string): string {
  return path.replace(/[*[\]{}()!+@|\\"$^]/g, "?");
}

/** `earlier` is the result from the previous start in this session. Anything that has changed since is untrusted. */
export async function projectFor(context: LaunchContext, earlier?: Project): Promise<Project> {
  const { dir, env, readOnly, untrusted } = context;
  const { executable, privateReadsByFile, nested } = await findProjectConfig(context);
  const isTrusted = !readOnly && !untrusted.length;
  const reached = [...privateReadsByFile.values()].flat();
  // Secrets are excluded even if nothing imports them yet, because an import may be added while the session runs.
  const secrets = [rootOf(dir), dir].flatMap(entriesOf).filter((path) => isSecretFile(basename(path)));
  const isAllowed = (path: string): boolean =>
    isTrusted && reached.includes(path) &&
    (!earlier || (earlier.settled.has(path) && !earlier.excludes.includes(patternFor(path))));
  const excluded = [...new Set([...reached, ...secrets])].filter((path) => !isAllowed(path));
  const common = { excludes: excluded.map(patternFor), settled: new Set([...reached, ...secrets]), nested };

  const loaded = new Map(executable.map((path) => [path, textOf(path)]));
  const isUnchanged = !earlier || executable.every((path) => earlier.loadedFiles?.get(path) === loaded.get(path));
  if (!readOnly && isUnchanged && (isTrusted || !executable.length)) {
    // Claude Code would otherwise ask about each of the project's MCP servers, which a person has already reviewed.
    const settings = executable.some((path) => path.endsWith("/.mcp.json")) ? { enableAllProjectMcpServers: true } : {};
    return { ...common, args: [], instructions: "", settings, rules: { ask: [], deny: [] }, loadedFiles: loaded };
  }

  const isLeftOut = (path: string): boolean => excluded.includes(path) || path.startsWith(`${env.HOME}/.claude/`);
  return {
    ...common,
    ...harmlessSettingsOf(context),
    args: [USER_SETTINGS_ONLY_FLAG, ...readOnly ? ["--strict-mcp-config"] : []],
    instructions: instructionsText(dir, isLeftOut),
    loadedFiles: null,
  };
}
