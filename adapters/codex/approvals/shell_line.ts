// Adds prefixes to the shell commands that codex runs, and recovers the command that the model wrote.
import { shellQuote } from "../../../lib/core/text/escape.ts";

/**
 * A no-op that is put before every command. No codex rule allows it, so codex has to ask. A rule that forbids the rest
 * of the line still applies.
 */
export const NO_OP = ":; ";

const WRONG_FOLDER_MESSAGE = "Not run. Leave workdir out, and begin the command with cd.";
const LAUNCHER_PREFIX = /^exec '?\/[^;$`\n]*\/confined\/scripts\/bin\/bash'? --ticket \w+; /;
const FOLDER_GUARD_PREFIX = /^test \. -ef (.+?) \|\| echo '[^']*'; test \. -ef \1 \|\| exit 1; /s;

/**
 * Returns a prefix that stops a command unless it runs in `dir`. It is used when the command was judged for that folder
 * but codex does not say where it will run. The prefix uses only plain words, because codex applies its rules only to
 * such lines.
 */
export function folderGuard(dir: string): string {
  const isThere = `test . -ef ${shellQuote(dir)}`;
  return `${isThere} || echo '${WRONG_FOLDER_MESSAGE}'; ${isThere} || exit 1; `;
}

/** Matches only the system's own shells, because another program with the same name could do anything with the line. */
const SHELL_WRAPPER = /^\/(?:usr\/(?:local\/)?|opt\/homebrew\/)?bin\/(?:ba|da|z)?sh -l?c (.+)$/s;
const WORD_PART = /'([^']*)'|"((?:[^"\\$`]|\\.)*)"|([\w@%+=:,./-]+|\\')/gsy;

/**
 * Removes the folder guard or the launcher from a command, for display only. The result must never be judged, because
 * the model could write such a prefix itself.
 */
export function withoutOwnPrefix(line: string): string {
  if (LAUNCHER_PREFIX.test(line)) return line.replace(LAUNCHER_PREFIX, "");
  const [guard, dir] = FOLDER_GUARD_PREFIX.exec(line) ?? [];
  return guard && /^('[^']*'|[\w/.-]+)$/.test(dir!) ? line.slice(guard.length) : line;
}

/** Extracts the line that the model wrote from codex's `/bin/bash -lc '...'`. Any other form is returned unchanged. */
export function unwrapShellLine(command: string): string {
  const word = SHELL_WRAPPER.exec(command)?.[1];
  const pieces = [...word?.matchAll(WORD_PART) ?? []];
  if (pieces.map(([source]) => source).join("") !== word) return command;
  const unescaped = (text: string): string => text.replace(/\\([\\"$`])/g, "$1");
  const line = pieces.map(([, single, double, bare]) => single ?? bare?.replace("\\", "") ?? unescaped(double!)).join(
    "",
  );
  return line.startsWith(NO_OP) ? line.slice(NO_OP.length) : line;
}
