// The file that takes a run's final answer.
import { accessSync, constants } from "node:fs";
import { dirname } from "node:path";
import { messageOf } from "../core/async.ts";
import { failure } from "../i18n/failure.ts";
import { ifPresent } from "../store/files.ts";

/** It makes no file, which a review would find among the changes. */
export function checkOutput(path: string): void {
  try {
    const info = ifPresent(() => Deno.statSync(path));
    if (info?.isDirectory) throw new Error("it is a folder");
    accessSync(info ? path : `${dirname(path)}/.`, constants.W_OK);
  } catch (error) {
    throw failure("usage", "outputUnwritable", path, messageOf(error));
  }
}

export function writeOutput(path: string, answer: string): void {
  try {
    Deno.writeTextFileSync(path, answer && answer.replace(/\n?$/, "\n"));
  } catch (error) {
    throw failure("failed", "outputUnwritable", path, messageOf(error));
  }
}
