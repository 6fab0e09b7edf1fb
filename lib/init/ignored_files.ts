// Finds the ignored files that a project needs in order to run, and that a new worktree would lack.
import { join } from "node:path";
import { matchesWildcardPieces } from "../core/text/wildcard.ts";
import { wordList } from "../core/text/word_lists.ts";
import type { InitItem } from "../protocol/init.ts";
import { findDefiniteSecrets } from "../secrets/detect.ts";
import { isSecretFile } from "../secrets/files.ts";
import { INCLUDE_LIST, includedNames } from "../worktree/create/include.ts";
import { lstatOrNull } from "../worktree/git/disk.ts";
import { decodeName, records } from "../worktree/git/names.ts";
import type { GitOptions } from "../worktree/types.ts";
import { readSmallFile } from "./commands/folder.ts";

const MAX_PROPOSED = 20;
const LOCAL_SETTINGS = wordList(
  `.env .env.* *.env .envrc .dev.vars .npmrc .nvmrc .node-version .python-version .ruby-version .tool-versions
  *.local.* *-local.y*ml *-local.properties local.properties local_settings.py local.settings.json
  appsettings.development.json *compose.override.y*ml database.yml master.key`,
).map((pattern) => pattern.split("*"));
/** Development needs neither copies and samples, nor the keys to a live system. */
const NOT_NEEDED = /(^|[._-])(prod|production|staging|live|bak|backup|old|orig|swp|log|example|sample|template)\b|~$/;
/** Hidden folders hold the settings of editors and agents. A control character cannot be written in the list. */
const NOT_OFFERED = /(^|\/)\.[^/]*\/|\p{Cc}/u;
const SECRET_ASSIGNMENT = /(password|passwd|secret|token|api_?key)\w*["']?\s*[=:]\s*["']?[^\s"',]/i;

function isNeeded(path: string): boolean {
  const name = path.toLowerCase().split("/").at(-1)!;
  return !NOT_OFFERED.test(path) && !NOT_NEEDED.test(name) &&
    LOCAL_SETTINGS.some((pieces) => matchesWildcardPieces(pieces, name));
}

function holdsSecrets(repository: string, path: string): boolean {
  const text = readSmallFile(join(repository, path));
  return isSecretFile(path) || SECRET_ASSIGNMENT.test(text) || findDefiniteSecrets(text).length > 0;
}

export async function ignoredFileItems(repository: string, git: GitOptions): Promise<InitItem[]> {
  const file = join(repository, INCLUDE_LIST);
  // With --directory, git does not look inside an ignored folder such as node_modules.
  const args = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
  const [ignored, included] = await Promise.all([records(repository, args, git), includedNames(repository, git)]);
  const isIncluded = new Set(included.map(decodeName));
  // A person who has excluded a file with "!" has already decided.
  const excluded = readSmallFile(file).match(/(?<=^!\/?)[^/].*/gm)?.map((path) => path.trim()) ?? [];
  const unlisted = lstatOrNull(file)?.isFile === false ? "irregular" : "proposed";
  return ignored.map(decodeName).filter((path) => isNeeded(path) && !excluded.includes(path)).slice(0, MAX_PROPOSED)
    .map((value) => ({
      key: "worktreeinclude",
      value,
      file,
      status: isIncluded.has(value) ? "set" : unlisted,
      secret: holdsSecrets(repository, value),
    }));
}

/** Appends a line for each path, which matches that path and no other. */
export function addToList(file: string, paths: string[], umask: number): void {
  const text = readSmallFile(file);
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const lines = paths.map((path) => `/${path.replace(/[\\*?[]| $/g, "\\$&")}${newline}`).join("");
  const options = lstatOrNull(file) ? { append: true } : { createNew: true, mode: 0o666 & ~umask };
  Deno.writeTextFileSync(file, /[^\n]$/.test(text) ? newline + lines : lines, options);
}
