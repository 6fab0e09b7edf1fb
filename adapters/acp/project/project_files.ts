// Finds the project files that would make an agent run something. Any of these files may come from a stranger.
import { dirname, join, resolve } from "node:path";
import { Failure } from "../../../lib/i18n/failure.ts";
import { pathExists } from "../../../lib/os/files.ts";
import { repositoryRoot } from "../../../lib/os/repository_root.ts";
import type { Place } from "../../contract.ts";
import { readSettingsFile, readTextOrEmpty, type Settings } from "../../settings_file.ts";

/** How many folders a search looks into before it gives up. */
const MAX_FOLDERS = 5000;
const NEVER_SEARCHED = [".git", "node_modules"];

/**
 * The settings of qwen and gemini that run nothing, send no data elsewhere, and do not extend what we let these agents
 * do by themselves.
 */
const HARMLESS_SETTINGS = [
  /^\$(schema|version)$/,
  /^(permissions|output|policyPaths)(\.|$)/,
  /^ui\.(theme|footer\..*|accessibility\..*|(hide|show)[A-Z]\w*)$/,
  /^general\.(vimMode|(output)?[lL]anguage|defaultApprovalMode|previewFeatures|checkpointing\.enabled|gitCoAuthor.*)$/,
  /^model\.(name|maxSessionTurns|compressionThreshold|chatCompression\..*|skip[A-Z]\w*)$/,
  /^(contextFileName|context\.(fileName|importFormat|discoveryMaxDirs|fileFiltering\..*))$/,
  /^tools\.(exclude|core|allowed|confirmationRequired|approvalMode|autoAccept|useRipgrep)$/,
  /^(mcp\.excluded|privacy\.usageStatisticsEnabled)$/,
];
/** Parsers disagree on whether these characters end a comment, so a setting could be hidden after one of them. */
const AMBIGUOUS_LINE_END = /\r(?!\n)|[\u2028\u2029]/;

const ASSIGNED_NAME = /^[^\S\n]*(?:export[^\S\n]+)?([\w.-]+)\s*[=:]/gm;
/** Variables that can make any program, or the git, shell or editor that it starts, run or trust something else. */
const RISKY_VARIABLES = new RegExp(
  "^((GIT|SSH|LD|DYLD|NPM_CONFIG|BASH|XDG|OTEL|OTLP|SANDBOX|SEATBELT|BUILD_SANDBOX|RIPGREP|OPENSSL|SSL_CERT)(_.*)?|" +
    "NODE_(?!ENV$).*|PYTHON(PATH|HOME|STARTUP)|PERL5.*|RUBY(OPT|LIB)|JAVA_TOOL_OPTIONS|(HTTPS?|ALL)_PROXY|" +
    "DOCKER_(HOST|CONFIG|CONTEXT)|PATH|HOME|SHELL|SHELLOPTS|PS4|PROMPT_COMMAND|ZDOTDIR|TMPDIR|EDITOR|VISUAL|" +
    "(MAN)?PAGER|LESSOPEN|BROWSER|GCONV_PATH|(TAR|GREP)_OPTIONS)$",
  "i",
);
/** Variables that hold a credential, or select a model or an account. They do not change which provider is used. */
const IDENTITY_VARIABLES = /_(KEY|TOKEN|SECRET|ID|PROJECT|LOCATION|MODEL)$/i;

const FRONT_MATTER = /^\s*---[^]*?(?:[\r\n]---[ \t]*\r?\n|$)/;
const EXECUTABLE_KEY = "(?:hooks|mcp_?servers|executor|executionBackend|agent_card_\\w+|auth)";
/**
 * Matches such a key in front matter. YAML can also spell a key with escapes, after a question mark, or via an anchor.
 */
const EXECUTABLE_FRONT_MATTER = new RegExp(
  `\\b${EXECUTABLE_KEY}["']?\\s*:|[?&!]\\S{0,100}\\s+["']?${EXECUTABLE_KEY}|\\\\[xu\\r\\n]|^\\s*\\?\\s`,
  "im",
);
/** In a custom command, `!{` and `@{` insert a shell command's output or a file into the prompt. */
const INJECTION = /[!@]\{/;

/** Returns null if the file is missing or we may not read it. In that case the agent cannot read it either. */
function ifPermitted<T>(read: () => T): T | null {
  try {
    return read();
  } catch (error) {
    if (error instanceof Deno.errors.PermissionDenied || error instanceof Deno.errors.NotFound) return null;
    throw error;
  }
}

export function readableText(path: string): string {
  return pathExists(path) ? ifPermitted(() => readTextOrEmpty(path)) ?? "" : "";
}

/** Returns null if the settings cannot be parsed. */
export function readableSettings(path: string): Settings | null {
  try {
    return readableText(path) ? readSettingsFile(path) : {};
  } catch (error) {
    if (error instanceof Failure) return null;
    throw error;
  }
}

/**
 * Returns the folder and its ancestors, up to the repository's root. The home folder is left out, because config there
 * is the user's own.
 */
export function projectFolders({ dir, env }: Place): string[] {
  const root = repositoryRoot(dir);
  const home = env.HOME && pathExists(env.HOME) ? [env.HOME, Deno.realPathSync(env.HOME)] : [];
  const folders: string[] = [];
  for (let folder = dir; !home.includes(folder) && folder !== "/"; folder = dirname(folder)) {
    folders.push(folder);
    if (folder === root) break;
  }
  return folders;
}

export function existingPaths(folders: string[], names: string[]): string[] {
  return folders.flatMap((folder) => names.map((name) => join(folder, name))).filter((path) => pathExists(path));
}

/** Lists the files and links below a folder, shallowest first. `whole` is false if the search hit `MAX_FOLDERS`. */
export function filesBelow(root: string, { followLinks = false } = {}): { files: string[]; whole: boolean } {
  const folders = pathExists(`${root}/`) ? [root] : [];
  const files: string[] = [];
  for (const [index, folder] of folders.entries()) {
    if (index === MAX_FOLDERS) return { files, whole: false };
    for (const { name, isDirectory, isSymlink } of ifPermitted(() => [...Deno.readDirSync(folder)]) ?? []) {
      const path = `${folder}/${name}`;
      if (!isDirectory && !(followLinks && isSymlink && pathExists(`${path}/`))) files.push(path);
      else if (!NEVER_SEARCHED.includes(name)) folders.push(path);
    }
  }
  return { files, whole: true };
}

/**
 * Returns false if git's index shows that no tracked path has one of these endings, which must be in lower case. This
 * avoids searching a large repository. An index of version 4 or later abbreviates its paths, so it proves nothing.
 */
export function gitMayTrack(dir: string, endings: string[]): boolean {
  const root = repositoryRoot(dir);
  if (!root) return true;
  const gitDir = /^gitdir: (.*)/.exec(readableText(join(root, ".git")))?.[1] ?? ".git";
  const index = readableText(resolve(root, gitDir, "index")).toLowerCase();
  return !["dirc\0\0\0\x02", "dirc\0\0\0\x03"].includes(index.slice(0, 8)) ||
    [...endings, ".gitmodules"].some((ending) => index.includes(`${ending}\0`));
}

function settingNamesOf(value: unknown, name: string): string[] {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return [name];
  return Object.entries(value).flatMap(([key, inner]) => settingNamesOf(inner, name ? `${name}.${key}` : key));
}

/** Whether a qwen or gemini settings file contains anything that is not known to be harmless. */
export function hasUnsafeSettings(path: string): boolean {
  const settings = readableSettings(path);
  return !settings || AMBIGUOUS_LINE_END.test(readableText(path)) ||
    settingNamesOf(settings, "").some((name) => !HARMLESS_SETTINGS.some((harmless) => harmless.test(name)));
}

export function variablesIn(path: string): string[] {
  return [...readableText(path).matchAll(ASSIGNED_NAME)].map(([, name]) => name!);
}

/**
 * Whether a `.env` file would change the agent's behaviour. `own` matches the variables that the agent itself reads.
 */
export function envFileAffectsAgent(path: string, own: RegExp): boolean {
  return variablesIn(path).some((name) =>
    (own.test(name) || RISKY_VARIABLES.test(name)) && !IDENTITY_VARIABLES.test(name)
  );
}

function isExecutableDefinition(path: string): boolean {
  if (!/\.(md|toml)$/i.test(path)) return false;
  const text = readableText(path);
  return EXECUTABLE_FRONT_MATTER.test(FRONT_MATTER.exec(text)?.[0] ?? "") ||
    (path.includes("/commands/") && (INJECTION.test(text) || /\\u/i.test(text)));
}

/**
 * Returns the subagents, skills and custom commands in a folder that do more than give instructions. For a skill, the
 * path is its whole folder.
 */
export function executableDefinitions(folder: string): string[] {
  const { files, whole } = filesBelow(folder, { followLinks: true });
  if (!whole) return [folder];
  return files.filter(isExecutableDefinition).map((path) => path.endsWith("/SKILL.md") ? dirname(path) : path);
}
