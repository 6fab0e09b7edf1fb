// This folder is `init`: it proposes settings for a machine and a project, and writes those that a person confirms.
// `commands/` works out a project's check and setup. This file makes the proposal, and changes nothing.
import { dirname, join, relative } from "node:path";
import { configSchemaText } from "../config/reference/json_schema.ts";
import { type ConfigSource, PROJECT_FILE, readProjectFile, resolveConfig, type Setting } from "../config/resolve.ts";
import type { InitItem, InitKey, InitPlan } from "../protocol/init.ts";
import type { Home } from "../store/home.ts";
import { lstatOrNull } from "../worktree/git/disk.ts";
import { checkoutAt } from "../worktree/git/repository.ts";
import type { GitOptions } from "../worktree/types.ts";
import { readSmallFile } from "./commands/folder.ts";
import { findCommands, type FoundCommand } from "./commands/mod.ts";
import { ignoredFileItems } from "./ignored_files.ts";

export interface ProjectPlan extends Omit<InitPlan, "agents"> {
  /** The project file as it was when the plan was made. */
  source: ConfigSource | null;
}

function settingAt(settings: Setting[], key: string): Setting | undefined {
  return settings.findLast(({ path, source }) => source !== "default" && path.join(".") === key);
}

function isIrregular(path: string): boolean {
  return lstatOrNull(path)?.isFile === false;
}

/**
 * Returns where a project file finds its copy of the schema. The path is relative, so it holds in every clone. In
 * `.git` the copy is never committed, and never fails the project's own formatter.
 */
function schemaPathFor(file: string, repository: string | null): string {
  if (!repository || !lstatOrNull(join(repository, ".git"))?.isDirectory) return "./.codemonkey.schema.json";
  return `${relative(dirname(file), repository) || "."}/.git/codemonkey.schema.json`;
}

/** The schema is offered along with other changes to the file, and again when its copy is missing or out of date. */
function schemaItems(file: string, value: string, source: ConfigSource | null, isChanging: boolean): InitItem[] {
  const copy = join(dirname(file), value);
  const isCurrent = (): boolean => readSmallFile(copy) === configSchemaText();
  const isWanted = source?.schema === undefined ? isChanging : source.schema === value && !isCurrent();
  return isWanted && !isIrregular(file) && !isIrregular(copy)
    ? [{ key: "$schema", value, file, status: "proposed" }]
    : [];
}

export async function planProject(home: Home, dir: string, git: GitOptions): Promise<ProjectPlan> {
  const repository = (await checkoutAt(dir, git))?.root ?? null;
  const source = readProjectFile(dir);
  // A new file goes at the root. In a subfolder it would hide the root's file, and that file's deny rules.
  const file = source?.file ?? join(repository ?? dir, PROJECT_FILE);
  const { settings, project } = resolveConfig(home, dir);
  const ignored = project?.ignored ?? [];

  const commandItems = (key: InitKey, found: FoundCommand | null): InitItem[] => {
    const [untrusted, inForce] = [settingAt(ignored, key), settingAt(settings, key)];
    // If the file has the very command that was found, as after a colleague's `init`, confirming it trusts it.
    if (untrusted && untrusted.value !== found?.value) {
      return [{ key, value: String(untrusted.value), file, status: "untrusted" }];
    }
    if (inForce && !untrusted) return [{ key, value: String(inForce.value), file: inForce.source, status: "set" }];
    if (!found) return [];
    const { value, from, missing } = found;
    if (missing.length) return [{ key, value, file, status: "unavailable", from, missing }];
    return [{ key, value, file, status: isIrregular(file) ? "irregular" : "proposed", from }];
  };

  const { check, setup } = await findCommands(dirname(file), repository, git);
  const commands = [...commandItems("check", check), ...commandItems("worktree.setup", setup)];
  const proposed = commands.filter(({ status }) => status === "proposed").map(({ key }): string => key);
  const keys = ignored.map(({ path }) => path.join(".")).filter((key) => !proposed.includes(key));
  return {
    source,
    repository,
    items: [
      ...commands,
      ...repository ? await ignoredFileItems(repository, git) : [],
      ...schemaItems(file, schemaPathFor(file, repository), source, proposed.some((key) => !settingAt(ignored, key))),
    ],
    untrusted: keys.length ? { file, keys } : null,
  };
}
