// Writes the items that a person has confirmed.
import { dirname, join } from "node:path";
import { type ConfigChange, editConfig, editedConfig } from "../config/edit.ts";
import { configSchemaText } from "../config/reference/json_schema.ts";
import { type ConfigSource, readConfigFile } from "../config/resolve.ts";
import { trustEdit } from "../config/trust.ts";
import { replaceFile } from "../os/files.ts";
import type { InitItem } from "../protocol/init.ts";
import type { Home } from "../store/home.ts";
import { lstatOrNull } from "../worktree/git/disk.ts";
import { readSmallFile } from "./commands/folder.ts";
import { addToList } from "./ignored_files.ts";

const USER_SCHEMA = "./config.schema.json";

/** Writes a file that may be committed, with the mode that it has or that any new file gets. Returns it if it changed. */
function writeShared(file: string, text: string, umask: number): string[] {
  if (readSmallFile(file) === text) return [];
  // The draft must be a new file, because a cloned repository could have a link under its name.
  replaceFile(file, text, { mode: (lstatOrNull(file)?.mode ?? 0o666 & ~umask) & 0o777, createNew: true });
  return [file];
}

/** Sets the default agent, if one is given, and brings the user's copy of the schema up to date. */
export function writeUserConfig(home: Home, defaultAgent: string | undefined): string[] {
  if (defaultAgent !== undefined) {
    const pointer = readConfigFile(home.config)?.schema === undefined ? [{ path: ["$schema"], set: USER_SCHEMA }] : [];
    editConfig(home.config, [...pointer, { path: ["defaultAgent"], set: defaultAgent }]);
  }
  const usesCopy = readConfigFile(home.config)?.schema === USER_SCHEMA;
  return [
    ...defaultAgent === undefined ? [] : [home.config],
    ...usesCopy ? writeShared(join(home.dir, USER_SCHEMA), configSchemaText(), 0o077) : [],
  ];
}

/** `source` is the text that was planned on. The file is not read again, so nothing that came since can gain trust. */
function writeProjectFile(home: Home, source: ConfigSource | null, items: InitItem[], umask: number): string[] {
  const settings = items.filter(({ key }) => key !== "$schema");
  if (!items.length || (!source && !settings.length)) return [];
  const { file } = items[0]!;
  const schema = items.filter(({ key }) => key === "$schema");
  const changeOf = ({ key, value }: InitItem): ConfigChange => ({ path: key.split("."), set: value });
  const text = editedConfig(source?.text ?? "", file, [...schema, ...settings].map(changeOf));
  const written = [
    ...text === source?.text ? [] : writeShared(file, text, umask),
    ...schema.flatMap(({ value }) => writeShared(join(dirname(file), value), configSchemaText(), umask)),
  ];
  trustEdit(home, { file, before: source?.text ?? null, after: text }, settings);
  return written;
}

/** Returns the files that changed. */
export function writeProject(home: Home, source: ConfigSource | null, items: InitItem[], umask: number): string[] {
  const included = items.filter(({ key }) => key === "worktreeinclude");
  const written = writeProjectFile(home, source, items.filter((item) => !included.includes(item)), umask);
  if (!included.length) return written;
  const list = included[0]!.file;
  addToList(list, included.map(({ value }) => value), umask);
  return [...written, list];
}
