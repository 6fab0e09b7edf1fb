// The file that takes a run's final answer.
import { accessSync, constants } from "node:fs";
import { dirname } from "node:path";
import { messageOf, settlesWithin } from "../core/async.ts";
import { failure } from "../i18n/failure.ts";
import { ifPresent } from "../store/files.ts";

/** It can be a named pipe. */
const WRITE_MS = 10_000;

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

export async function writeOutput(path: string, answer: string): Promise<void> {
  try {
    const writing = Deno.writeTextFile(path, answer && answer.replace(/\n?$/, "\n"));
    if (!await settlesWithin(writing, WRITE_MS)) throw new Error("nothing reads it");
  } catch (error) {
    throw failure("failed", "outputUnwritable", path, messageOf(error));
  }
}
