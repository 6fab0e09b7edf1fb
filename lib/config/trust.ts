// trust.json maps a project file's path to the SHA-256 of the text that a person accepted.
import * as v from "valibot";
import { messageOf } from "../core/async.ts";
import { failure } from "../i18n/failure.ts";
import { sha256 } from "../os/hash.ts";
import { readEditedJson, replaceFile } from "../store/files.ts";
import type { Home } from "../store/home.ts";
import { notArray } from "./parts.ts";

interface ProjectFile {
  file: string;
  text: string;
}

function readTrusted(home: Home): Record<string, string> {
  try {
    return v.parse(v.pipe(notArray, v.record(v.string(), v.string())), readEditedJson(home.trust) ?? {});
  } catch (error) {
    throw failure("config", "configUnreadable", home.trust, messageOf(error));
  }
}

export function isTrusted(home: Home, { file, text }: ProjectFile): boolean {
  return readTrusted(home)[file] === sha256(text);
}

export function setTrusted(home: Home, { file, text }: ProjectFile, trusted: boolean): void {
  const entries = { ...readTrusted(home), [file]: trusted ? sha256(text) : undefined };
  replaceFile(home.trust, `${JSON.stringify(entries, null, 2)}\n`);
}
