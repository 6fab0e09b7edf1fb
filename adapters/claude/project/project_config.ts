// Finds the project files that would make Claude Code run something, or send a file to the model, without a request.
import { join, resolve } from "node:path";
import { foldersFromRoot } from "../../../lib/core/paths.ts";
import { pathExists, tryParseJson } from "../../../lib/os/files.ts";
import { tryGit } from "../../../lib/os/git.ts";
import { repositoryRoot } from "../../../lib/os/repository_root.ts";
import type { Place } from "../../contract.ts";
import { PROJECT_SETTINGS } from "../folders.ts";
import { INSTRUCTION_NAMES, instructionFilesIn, privateFilesReachedBy } from "./instructions.ts";
import { mentionsIn } from "./mentions.ts";
import { entriesOf, folderContains, isFile, isPrivate, markdownBelow, textOf } from "./project_files.ts";

/** Settings that name no program, variable or endpoint. They apply even in an untrusted project. */
export const HARMLESS_SETTINGS = [
  ...["model", "effortLevel", "alwaysThinkingEnabled", "language", "outputStyle", "attribution", "includeCoAuthoredBy"],
  ...["includeGitInstructions", "respectGitignore", "spinnerTipsEnabled", "prefersReducedMotion"],
];
/**
 * All the settings that run nothing. The choice of MCP servers only matters if there is a `.mcp.json`, and that file
 * needs trust itself.
 */
const INERT_SETTINGS = new Set([
  ...HARMLESS_SETTINGS,
  ...["$schema", "permissions", "claudeMdExcludes"],
  ...["enableAllProjectMcpServers", "enabledMcpjsonServers", "disabledMcpjsonServers"],
]);

/** A skill's folder is loaded as a plugin when it has a manifest. */
const PLUGIN_MANIFEST = ".claude-plugin";
/** The parts of a plugin that can start programs. */
const PLUGIN_PARTS = [PLUGIN_MANIFEST, "hooks", "monitors", "bin", ".mcp.json", ".lsp.json", "settings.json"];
/** Matches a front matter key that runs something, or a key in a YAML syntax that we do not parse. */
const EXECUTABLE_KEY =
  /(^|[{,[])[ \t-]*([&!]\S*\s+)*(["']?(hooks|(mcp|lsp)[-_]?servers)["']?\s*:|"[^"\n]*\\[^"]*"\s*:|\*\S+\s*:|\?\s)/im;

export interface ProjectConfig {
  /** The files and folders from which Claude Code would run something. */
  executable: string[];
  /** Maps each instruction file that leads to a secret, or out of the project, to the private files that it reaches. */
  privateReadsByFile: Map<string, string[]>;
}

export function rootOf(dir: string): string {
  return repositoryRoot(dir) ?? dir;
}

/** In a linked worktree, Claude Code also loads the main checkout's local settings, skills, agents and commands. */
function mainCheckoutOf(root: string): string[] {
  const [, checkout] = /^gitdir: (.*)\/\.git\/worktrees\/[^/]+$/.exec(textOf(join(root, ".git")).trim()) ?? [];
  return checkout ? [resolve(root, checkout)] : [];
}

/** Returns the project's settings files, each with its folder. Later files override earlier ones. */
export function settingsFiles({ dir, env }: Place): { folder: string; path: string }[] {
  const root = rootOf(dir);
  return [
    ...mainCheckoutOf(root).map((folder) => ({ folder, path: join(folder, ".claude/settings.local.json") })),
    ...[...new Set([root, dir])].flatMap((folder) =>
      PROJECT_SETTINGS.map((name) => ({ folder, path: join(folder, name) }))
    ),
  ].filter(({ folder, path }) => folder !== env.HOME && pathExists(path));
}

function settingsNeedTrust(path: string): boolean {
  const settings = isFile(path) ? tryParseJson<object>(textOf(path).trim() || "{}") : null;
  return settings === null || Object.keys(settings).some((key) => !INERT_SETTINGS.has(key));
}

/** Whether a skill, agent or command defines its own hooks or servers, or pulls in a private file. */
function definitionNeedsTrust(path: string, { dir, env }: Place): boolean {
  if (!isFile(path)) return false;
  const text = textOf(path).trimStart();
  const frontMatter = text.startsWith("---") ? text.slice(3).split(/\S\s*\n---[ \t]*\r?\n/, 1)[0]! : "";
  const root = rootOf(dir);
  return EXECUTABLE_KEY.test(frontMatter) || !/\.md$/i.test(Deno.realPathSync(path)) ||
    mentionsIn(text, dir, env.HOME).some(({ paths }) => paths.some((mentioned) => isPrivate(root, mentioned)));
}

function executableDefinitionsIn(folder: string, place: Place): string[] {
  const needingTrust = (paths: string[]): string[] => paths.filter((path) => definitionNeedsTrust(path, place));
  const needingTrustBelow = (inner: string): string[] => {
    const files = markdownBelow(inner);
    return files ? needingTrust(files) : [inner];
  };
  const skills = entriesOf(join(folder, ".claude/skills")).flatMap((skill) => {
    const own = needingTrust(entriesOf(skill).filter((path) => /\/skill\.md$/i.test(path)));
    if (!pathExists(join(skill, PLUGIN_MANIFEST))) return own;
    return [...own, ...PLUGIN_PARTS.map((name) => join(skill, name)).filter((path) => pathExists(path))];
  });
  // A rules folder that is too large to search needs trust, because it could import anything.
  const rules = [join(folder, ".claude/rules")].filter((path) => markdownBelow(path) === null);
  return [
    ...skills,
    ...rules,
    ...["agents", "commands"].flatMap((name) => needingTrustBelow(join(folder, ".claude", name))),
  ];
}

/**
 * Returns the folders below `dir` that have their own config, which Claude Code loads when it accesses a file in them.
 * Git finds them without walking the ignored folders. A folder that git does not list is caught later, when a tool
 * accesses it.
 */
async function nestedFolders({ dir, env }: Place): Promise<string[]> {
  if (!repositoryRoot(dir)) return [];
  const patterns = [".claude/**", ...INSTRUCTION_NAMES].map((name) => `:(glob)*/**/${name}`);
  const args = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ...patterns];
  const paths = (await tryGit(dir, args, { env })).stdout.toString().split("\0").filter(Boolean);
  const folders = paths.map((path) => path.replace(/(^|\/)(\.claude\/.*|[^/]*)$/s, "")).filter(Boolean);
  return [...new Set(folders)].map((folder) => join(dir, folder));
}

export function privateReadsIn(folders: string[], { dir, env }: Place): ProjectConfig["privateReadsByFile"] {
  const root = rootOf(dir);
  const files = folders.filter((folder) => folder !== env.HOME && folderContains(root, folder)).flatMap(
    instructionFilesIn,
  );
  const reads = files.map((file) => [file, privateFilesReachedBy(file, root, env.HOME)] as const);
  return new Map(reads.filter(([, reached]) => reached.length));
}

/** Returns the config that would run something. The home folder is skipped, because its config is the user's own. */
export function executableConfigIn(nested: string[], place: Place): string[] {
  const { dir, env } = place;
  const above = foldersFromRoot(dir).filter((folder) => folder !== env.HOME);
  // Claude Code looks for skills, agents and commands up to the repository root, and for MCP servers above it too.
  const root = repositoryRoot(dir);
  const folders = root ? [...mainCheckoutOf(root), ...above.filter((folder) => folderContains(root, folder))] : above;
  return [
    ...settingsFiles(place).map(({ path }) => path).filter(settingsNeedTrust),
    ...above.map((folder) => join(folder, ".mcp.json")).filter((path) => pathExists(path)),
    ...[...new Set([...folders, ...nested])].filter((folder) => folder !== env.HOME)
      .flatMap((folder) => executableDefinitionsIn(folder, place)),
  ];
}

export async function findProjectConfig(place: Place): Promise<ProjectConfig & { nested: string[] }> {
  const nested = await nestedFolders(place);
  return {
    nested,
    executable: executableConfigIn(nested, place),
    privateReadsByFile: privateReadsIn([...foldersFromRoot(place.dir), ...nested], place),
  };
}

/** Returns every file that a person has to trust, including the scripts in the folder where hooks usually keep them. */
export async function projectConfig(place: Place): Promise<string[]> {
  const { executable, privateReadsByFile } = await findProjectConfig(place);
  const scripts = settingsFiles(place).filter(({ path }) => executable.includes(path))
    .flatMap(({ folder }) => entriesOf(join(folder, ".claude/hooks")))
    .filter((path) => isFile(path) && textOf(path) && !/\.(log|jsonl|pyc)$/.test(path));
  return [...new Set([...executable, ...scripts, ...privateReadsByFile.keys()])];
}
