// A file name need not be valid UTF-8. Names that are passed back to git are therefore kept "raw", with one character
// for each byte.
import { Buffer } from "node:buffer";
import { git, runGit, type RunOptions } from "../../os/git.ts";

export function splitRaw(bytes: Uint8Array): string[] {
  return Buffer.from(bytes).toString("latin1").split("\0").slice(0, -1);
}

export function joinRaw(records: string[]): Uint8Array {
  return Buffer.from(records.map((record) => `${record}\0`).join(""), "latin1");
}

/** Returns the input for a git command that reads one item from each line. */
export function joinLines(lines: string[]): Uint8Array {
  return new TextEncoder().encode(lines.map((line) => `${line}\n`).join(""));
}

/** Decodes a raw name as UTF-8, for display and for file system calls. */
export function decodeName(raw: string): string {
  return Buffer.from(raw, "latin1").toString();
}

export function encodeName(name: string): string {
  return Buffer.from(name).toString("latin1");
}

/** Runs a git command that has `-z` among its arguments, and returns its raw records. */
export async function records(dir: string, args: string[], options: RunOptions): Promise<string[]> {
  return splitRaw((await runGit(dir, args, options)).stdout);
}

/** Parses the records of `--name-status --no-renames`. */
export function parseNameStatus(fields: string[]): { status: string; path: string }[] {
  return fields.flatMap((status, at) => at % 2 ? [] : [{ status, path: fields[at + 1]! }]);
}

/** Returns the blob id that each file would have, keyed by its raw path. No objects are written. */
export async function hashFiles(
  dir: string,
  paths: string[],
  flags: string[],
  options: RunOptions,
): Promise<Map<string, string>> {
  if (!paths.length) return new Map();
  // `hash-object` has no `-z` option, so the paths are passed as quoted lines.
  const lines = paths.map((path) => `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"\n`);
  const input = Buffer.from(lines.join(""), "latin1");
  const ids = (await git(dir, ["hash-object", ...flags, "--stdin-paths"], { ...options, input })).split("\n");
  return new Map(paths.map((path, at) => [path, ids[at]!]));
}
