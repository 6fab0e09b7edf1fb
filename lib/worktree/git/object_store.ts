import { join } from "node:path";
import { makePrivateDir, replaceFile } from "../../os/files.ts";
import type { RunOptions } from "../../os/git.ts";
import type { GitOptions } from "../types.ts";
import { readLines } from "./disk.ts";

/**
 * Returns options that make git read the objects of the repository and of the `others` stores, but write new ones below
 * `store`.
 */
export function withObjectStore(store: string, gitDir: string, { env }: GitOptions, others: string[] = []): RunOptions {
  const objects = join(store, "objects");
  const [file, sources] = [join(objects, "info/alternates"), [gitDir, ...others].map((dir) => join(dir, "objects"))];
  if (readLines(file).join() !== sources.join()) {
    makePrivateDir(join(objects, "info"));
    replaceFile(file, `${sources.join("\n")}\n`);
  }
  return { env, variables: { GIT_OBJECT_DIRECTORY: objects } };
}
