// trust.json maps a project file's path to the SHA-256 of the content that a person accepted. A setting that a
// person confirmed in `init` has an entry of its own, so that it applies without the rest of its file.
import * as v from "valibot";
import { messageOf } from "../core/async.ts";
import { notArray } from "../core/schema_parts.ts";
import { failure } from "../i18n/failure.ts";
import { readJsonFile, replaceFile } from "../os/files.ts";
import { sha256 } from "../os/hash.ts";
import type { Home } from "../store/home.ts";

export function trustedHashes(home: Home): Record<string, string> {
  try {
    return v.parse(v.pipe(notArray, v.record(v.string(), v.string())), readJsonFile(home.trust) ?? {});
  } catch (error) {
    throw failure("config", "configUnreadable", home.trust, messageOf(error));
  }
}

/** Stores the trusted hash for each path. An undefined hash revokes the trust. */
export function setTrusted(home: Home, hashes: Record<string, string | undefined>): void {
  replaceFile(home.trust, `${JSON.stringify({ ...trustedHashes(home), ...hashes }, null, 2)}\n`);
}

/** The name of a setting's entry. It cannot be a file's entry, because those begin with a slash. */
function entryOf(file: string, key: string): string {
  return `${key} in ${file}`;
}

export function isSettingTrusted(hashes: Record<string, string>, file: string, key: string, value: unknown): boolean {
  return typeof value === "string" && hashes[entryOf(file, key)] === sha256(value);
}

/** Returns the entries of the settings that are trusted on their own in this file. */
export function settingEntries(home: Home, file: string): string[] {
  return Object.keys(trustedHashes(home)).filter((entry) => entry === entryOf(file, entry.split(" ")[0]!));
}

/**
 * Trusts the settings that a person has added to a project file. The file as a whole is trusted only if it is new, or
 * was trusted before.
 */
export function trustEdit(
  home: Home,
  { file, before, after }: { file: string; before: string | null; after: string },
  added: { key: string; value: string }[],
): void {
  const isWhole = before === null || trustedHashes(home)[file] === sha256(before);
  setTrusted(home, {
    ...Object.fromEntries(added.map(({ key, value }) => [entryOf(file, key), sha256(value)])),
    ...isWhole && { [file]: sha256(after) },
  });
}
