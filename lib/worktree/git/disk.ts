import { Buffer } from "node:buffer";
import { join } from "node:path";
import { ifPresent, removeIfPresent } from "../../os/files.ts";

const MAX_COMPARED_BYTES = 64 * 1024 * 1024;

/** Returns information about a path without following a link, or null if the path does not exist. */
export function lstatOrNull(path: string): Deno.FileInfo | null {
  return ifPresent(() => Deno.lstatSync(path));
}

export function realPathOf(path: string): string | null {
  return ifPresent(() => Deno.realPathSync(path));
}

/** Returns whether two files have the same content. Very large files are not compared, and count as different. */
export function haveSameBytes(one: string, other: string): boolean {
  const [a, b] = [lstatOrNull(one), lstatOrNull(other)];
  return a?.isFile === true && b?.isFile === true && a.size === b.size && a.size <= MAX_COMPARED_BYTES &&
    Buffer.compare(Deno.readFileSync(one), Deno.readFileSync(other)) === 0;
}

/** Returns the path and its ancestors. For `a/b/c`, these are `a`, `a/b` and `a/b/c`. */
export function withAncestors(path: string): string[] {
  return path.split("/").map((_, at, parts) => parts.slice(0, at + 1).join("/"));
}

/**
 * Makes every folder writable. Removing a tree fails halfway at a read-only folder, such as those in Go's module cache.
 */
export function makeFoldersWritable(dir: string): void {
  const { mode } = Deno.lstatSync(dir);
  if ((mode! & 0o700) !== 0o700) Deno.chmodSync(dir, mode! | 0o700);
  for (const { name, isDirectory } of Deno.readDirSync(dir)) if (isDirectory) makeFoldersWritable(join(dir, name));
}

export function readLines(path: string): string[] {
  return (ifPresent(() => Deno.readTextFileSync(path)) ?? "").split("\n").filter(Boolean);
}

export async function withTempDir<T>(use: (dir: string) => Promise<T>): Promise<T> {
  const dir = Deno.makeTempDirSync({ prefix: "codemonkey-git-" });
  try {
    return await use(dir);
  } finally {
    removeIfPresent(dir, { recursive: true });
  }
}
