/** Returns the result of `read`, or null if the file does not exist. */
export function ifPresent<T>(read: () => T): T | null {
  try {
    return read();
  } catch (error) {
    if (error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory) return null;
    throw error;
  }
}

/** Whether the path leads to something. It spares a process the 20 ms that loading `node:fs` takes. */
export function pathExists(path: string): boolean {
  try {
    Deno.statSync(path);
    return true;
  } catch {
    // The path is missing, too long, a loop of links, or in a folder that cannot be searched.
    return false;
  }
}

/** Returns null for invalid JSON, so that a record damaged by a crash does not make the whole file unreadable. */
export function tryParseJson<T>(text: string): T | null {
  try {
    return JSON.parse(text);
  } catch (error) {
    if (error instanceof SyntaxError) return null;
    throw error;
  }
}

/** Reads a file that a program wrote. Returns null if it is missing or damaged. */
export function readStoredJson<T>(path: string): T | null {
  return tryParseJson<T>(ifPresent(() => Deno.readTextFileSync(path)) ?? "");
}

/**
 * Reads a file that the user edits. Throws if it is not UTF-8, because a wrongly decoded rule would silently stop
 * matching.
 */
export function readUtf8File(path: string): string {
  const bytes = Deno.readFileSync(path);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new Error("it is not saved as UTF-8", { cause });
  }
}

/** Returns undefined if the file is missing or empty. */
export function readJsonFile(path: string): unknown {
  const text = ifPresent(() => readUtf8File(path).trim());
  return text ? JSON.parse(text) : undefined;
}

export function removeIfPresent(path: string, options?: Deno.RemoveOptions): void {
  ifPresent(() => Deno.removeSync(path, options));
}

export function namesIn(dir: string): string[] {
  return ifPresent(() => Array.from(Deno.readDirSync(dir), ({ name }) => name)) ?? [];
}

export function makePrivateDir(path: string): void {
  Deno.mkdirSync(path, { recursive: true, mode: 0o700 });
}

/** Opens a private file for writing, without emptying it. */
export function openOrCreate(path: string): Deno.FsFile {
  return Deno.openSync(path, { create: true, write: true, mode: 0o600 });
}

export function writeAll(file: { writeSync(bytes: Uint8Array): number }, data: string | Uint8Array): number {
  const bytes = typeof data === "string" ? new TextEncoder().encode(data) : data;
  for (let written = 0; written < bytes.length;) written += file.writeSync(bytes.subarray(written));
  return bytes.length;
}

function sync(path: string): void {
  using file = Deno.openSync(path);
  file.syncSync();
}

/**
 * Replaces a file atomically: readers see either the old content or the new. A `durable` write also survives a power
 * cut.
 */
export function replaceFile(
  path: string,
  text: string,
  { durable = false, mode = 0o600, createNew = false } = {},
): void {
  const draft = `${path}.${Deno.pid}.tmp`;
  try {
    Deno.writeTextFileSync(draft, text, { mode, createNew });
    if (durable) sync(draft);
    Deno.renameSync(draft, path);
    if (durable) sync(path.slice(0, path.lastIndexOf("/")));
  } catch (error) {
    removeIfPresent(draft);
    throw error;
  }
}

/**
 * Returns text that changes when the file, or a folder's list of entries, changes. It needs both times, because Deno
 * gives ctime in whole seconds, and a package manager or a cache cleaner may set the mtime back.
 */
export function fileStamp({ ino, size, mtime, ctime }: Deno.FileInfo): string {
  return [ino, size, mtime?.getTime(), ctime?.getTime()].join();
}
