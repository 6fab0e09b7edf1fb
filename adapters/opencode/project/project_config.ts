// Separates what opencode would load from a project into the files that need trust and the harmless settings.
import { basename, dirname, relative, resolve } from "node:path";
import { foldersFromRoot, isWithin } from "../../../lib/core/paths.ts";
import { namesIn } from "../../../lib/os/files.ts";
import { repositoryRoot } from "../../../lib/os/repository_root.ts";
import type { Place } from "../../contract.ts";
import { fieldsOf, stringsIn } from "../../fields.ts";
import { readTextOrEmpty, type Settings } from "../../settings_file.ts";
import { mentionsIn } from "../mentions.ts";
import { configFilesIn, merge, parseConfig, PLACEHOLDER, userConfig, userFolders } from "./config_file.ts";
import {
  harmlessAgentSettings,
  harmlessSettingsOf,
  withoutModelsOf,
  withoutPlaceholders,
} from "./harmless_settings.ts";
import { exists, filesBelow, filesMatching, hasScript, isFile, isSafeToRead, parseMarkdown } from "./project_files.ts";

/** opencode uses the first of these file names that exists in any of the folders. */
const INSTRUCTION_NAMES = ["AGENTS.md", "CLAUDE.md", "CONTEXT.md"];
const CODE_FOLDERS = ["plugin", "plugins", "tool", "tools"];
/** The entries of `.opencode` that are not code. opencode itself writes the files in this list. */
const NOT_CODE =
  /^((agent|command|mode|skill|plan|theme)s?|node_modules|package(-lock)?\.json|bun\.lock|\.gitignore|(opencode|tui)\.jsonc?)$/;
/** opencode's built-in formatters and language servers run these files, or load code from them. */
const TOOL_FILES =
  /^(\.?(prettier|eslint|oxlint|oxfmt|svelte|astro|vue|vite)(rc|\.config)\b.*|biome\.jsonc?|package\.json|\.formatter\.exs|mix\.exs|Gemfile|\.(rubocop|standard)\.yml|Cargo\.toml|build\.(rs|zig|gradle(\.kts)?)|pom\.xml|Package\.swift|composer\.json|.*\.(csproj|fsproj|cabal))$/;
const TOOL_PROGRAMS = [
  ".venv/bin/python",
  "venv/bin/python",
  "vendor/bin/pint",
  "node_modules/typescript/lib/tsserver.js",
]
  .concat(["biome", "oxlint", "oxfmt", "prettier", "eslint"].map((name) => `node_modules/.bin/${name}`));

export class ProjectConfig {
  /** The files that need trust. */
  readonly filesNeedingTrust = new Set<string>();
  /** Whether the project has code that opencode runs even when it is told to ignore the project's config. */
  hasPlugins = false;
  /** Whether the formatters or language servers that the user has turned on would run code from the project. */
  hasToolCode = false;
  /** The text, by path, of the terminal's config files that name plugins. */
  readonly terminalFiles = new Map<string, string>();
  /** The skill files. Some of them may need trust. */
  readonly skills: string[] = [];
  #place: Place;
  #root: string | null;
  /** The folders from the repository root, or from `/` outside a repository, down to the session's folder. */
  #folders: string[];
  #harmless: Settings = {};
  #providers: string[] = [];

  constructor(place: Place) {
    const { dir, env } = this.#place = place;
    const root = this.#root = repositoryRoot(dir);
    const above = foldersFromRoot(dir);
    this.#folders = above.slice(root ? above.indexOf(root) : 0);
    const own = userFolders(env);
    const belongsToProject = (folder: string): boolean => !own.includes(folder);
    const dotFolderOf = (folder: string): string => resolve(folder, ".opencode");

    this.#readInstructions();
    for (const folder of this.#folders.filter(belongsToProject)) this.#readConfigIn(folder, root ?? folder);
    // Among the `.opencode` folders, the one that is highest in the tree takes precedence.
    for (const folder of this.#folders.toReversed()) {
      if (belongsToProject(dotFolderOf(folder)) && exists(dotFolderOf(folder))) {
        this.#readFolder(dotFolderOf(folder), root ?? folder);
      }
      if (folder === env.HOME) continue;
      for (const name of [".claude", ".agents"]) this.#readSkills(resolve(folder, name, "skills"), root ?? folder);
    }
    // The terminal program also searches for its config above the repository root.
    for (const folder of above.flatMap((folder) => [folder, dotFolderOf(folder)]).filter(belongsToProject)) {
      for (const path of configFilesIn(folder, "tui")) this.#readTerminalConfig(path);
    }
    this.#readTools();
  }

  /** The settings, instructions, agents and commands that apply without trust, as one config. */
  get harmless(): Settings {
    return withoutModelsOf(this.#providers, this.#harmless);
  }

  #addHarmless(settings: Settings): void {
    this.#harmless = merge(this.#harmless, settings);
  }

  #readInstructions(): void {
    const { env } = this.#place;
    const skipsClaude = env.OPENCODE_DISABLE_CLAUDE_CODE || env.OPENCODE_DISABLE_CLAUDE_CODE_PROMPT;
    const found = INSTRUCTION_NAMES.filter((name) => !(skipsClaude && name === "CLAUDE.md"))
      .map((name) => this.#folders.toReversed().map((folder) => resolve(folder, name)).filter(isFile))
      .find((paths) => paths.length);
    for (const path of found ?? []) {
      if (isSafeToRead(path, this.#root ?? dirname(path))) this.#addHarmless({ instructions: [path] });
      else this.filesNeedingTrust.add(path);
    }
  }

  #readConfigIn(folder: string, project: string): void {
    for (const path of configFilesIn(folder, "opencode").filter(isFile)) {
      const text = readTextOrEmpty(path).replace(/\{file:([^}~][^}]*)\}/g, (placeholder, name) => {
        const file = resolve(folder, name);
        const isRead = isFile(file) && isSafeToRead(file, project) && !PLACEHOLDER.test(name);
        return isRead ? JSON.stringify(readTextOrEmpty(file).trim()).slice(1, -1) : placeholder;
      });
      const { instructions, ...settings } = parseConfig(text);
      const harmless = harmlessSettingsOf(settings, (template) => this.#isSafeTemplate(template, project));
      this.#addHarmless(harmless);
      this.#providers.push(...Object.keys(fieldsOf(settings.provider)));
      const areSafe = stringsIn(instructions).map((pattern) => this.#readInstructionPattern(pattern, project)).every(
        Boolean,
      );
      if (areSafe && !PLACEHOLDER.test(text) && JSON.stringify(harmless) === JSON.stringify(settings)) continue;
      this.filesNeedingTrust.add(path);
      this.hasPlugins ||= "plugin" in settings || "plugins" in settings;
      this.#addPrograms([settings.plugin, settings.plugins], folder, project);
      this.#addPrograms([settings.mcp, settings.formatter, settings.lsp, settings.shell], this.#place.dir, project);
    }
  }

  /**
   * Adds the project scripts that a setting names, because trusting the setting means trusting their current content.
   */
  #addPrograms(value: unknown, folder: string, project: string): void {
    if (typeof value !== "string") {
      for (const item of Object.values(fieldsOf(value))) this.#addPrograms(item, folder, project);
      return;
    }
    const path = resolve(folder, value.replace(/^file:\/\//, ""));
    if (isFile(path) && isSafeToRead(path, project) && !path.includes("/node_modules/")) {
      this.filesNeedingTrust.add(path);
    }
  }

  /**
   * Keeps the safe files that an entry of `instructions` matches. Returns whether it is certain to match nothing else.
   */
  #readInstructionPattern(pattern: string, project: string): boolean {
    if (/^[~/]|:|\.\./.test(pattern)) return false;
    const matched = filesMatching(pattern, this.#folders.filter((folder) => isWithin(folder, project)));
    // opencode treats each file name that it is given as a pattern again, so names with glob characters are left out.
    const safe = matched.filter((path) => isSafeToRead(path, project) && !/[*?[\]{}()\\]/.test(basename(path)));
    this.#addHarmless({ instructions: safe });
    return safe.length === matched.length && !/\*\*|[?[{(\\]/.test(pattern);
  }

  /** Whether a command's template runs no shell lines and attaches only safe files. */
  #isSafeTemplate(template: string, project: string): boolean {
    return !/!`[^`]+`/.test(template) &&
      mentionsIn(template, this.#place).every(({ paths }) => isSafeToRead(paths[0]!, project));
  }

  #readFolder(folder: string, project: string): void {
    this.#readConfigIn(folder, project);
    for (const plural of ["", "s"]) {
      for (const kind of ["agent", "mode", "command"] as const) {
        this.#readDefinitions(kind, `${folder}/${kind}${plural}`, project);
      }
      this.#readSkills(`${folder}/skill${plural}`, project);
    }

    const names = namesIn(folder);
    const code = CODE_FOLDERS.filter((name) => namesIn(`${folder}/${name}`).length);
    this.hasPlugins ||= code.some((name) => name.startsWith("plugin"));
    // Plugins and tools can import any file next to them.
    const runs = names.filter((name) => code.length ? !NOT_CODE.test(name) : name === ".npmrc");
    for (const name of runs) this.filesNeedingTrust.add(`${folder}/${name}`);

    // opencode installs the folder's packages, and adds one of its own. Fetching a package from git runs its scripts.
    const manifest = JSON.stringify(parseConfig(readTextOrEmpty(`${folder}/package.json`)));
    if (!/^\{("dependencies":\{"@opencode-ai\/plugin":"[\w.^~*-]+"\})?\}$/.test(manifest)) {
      this.filesNeedingTrust.add(`${folder}/package.json`);
    }
    for (const path of [`${folder}/package-lock.json`, `${folder}/npm-shrinkwrap.json`]) {
      if (/"resolved":"(?!https?:)/.test(JSON.stringify(parseConfig(readTextOrEmpty(path))))) {
        this.filesNeedingTrust.add(path);
      }
    }
  }

  /** Returns the text of a safe file that runs no script. Marks any other file as needing trust, and returns null. */
  #readMarkdown(path: string, project: string): string | null {
    const text = isFile(path) && isSafeToRead(path, project) ? readTextOrEmpty(path) : null;
    if (text !== null && !hasScript(text)) return text;
    this.filesNeedingTrust.add(path);
    return null;
  }

  #readDefinitions(kind: "agent" | "mode" | "command", folder: string, project: string): void {
    for (const path of filesBelow(folder, /\.md$/, project)) {
      const text = this.#readMarkdown(path, project);
      this.hasPlugins ||= text === null;
      const parsed = text === null ? null : parseMarkdown(text);
      if (!parsed || (kind === "command" && !this.#isSafeTemplate(parsed.body, project))) {
        this.filesNeedingTrust.add(path);
        continue;
      }
      const harmless = harmlessAgentSettings(withoutPlaceholders(parsed.settings));
      if (JSON.stringify(harmless) !== JSON.stringify(parsed.settings)) this.filesNeedingTrust.add(path);
      const name = relative(folder, path).replace(/\.md$/, "");
      this.#addHarmless({
        [kind]: { [name]: { ...harmless, [kind === "command" ? "template" : "prompt"]: parsed.body } },
      });
    }
  }

  #readSkills(folder: string, project: string): void {
    for (const path of filesBelow(folder, /\/SKILL\.md$/, project)) {
      this.skills.push(path);
      // A skill is also a slash command, so its text is checked as a template.
      if (!this.#isSafeTemplate(this.#readMarkdown(path, project) ?? "", project)) this.filesNeedingTrust.add(path);
    }
  }

  #readTerminalConfig(path: string): void {
    const text = readTextOrEmpty(path);
    const settings = parseConfig(text);
    const plugins = settings.plugin ?? fieldsOf(settings.tui).plugin;
    if (plugins === undefined && !PLACEHOLDER.test(text) && !Object.hasOwn(settings, "__proto__")) return;
    this.filesNeedingTrust.add(path);
    this.terminalFiles.set(path, text);
    this.#addPrograms(plugins, dirname(path), this.#root ?? dirname(path));
  }

  #readTools(): void {
    const { formatter, lsp } = userConfig(this.#place.env);
    if (!formatter && !lsp) return;
    for (const folder of this.#root ? this.#folders : [this.#place.dir]) {
      const names = [...namesIn(folder).filter((name) => TOOL_FILES.test(name)), ...TOOL_PROGRAMS];
      for (const path of names.map((name) => resolve(folder, name)).filter(isFile)) {
        this.filesNeedingTrust.add(path);
        this.hasToolCode = true;
      }
    }
  }
}
