// Deno's file functions, for Node.
import fs from "node:fs";
import { lockFile } from "./file_lock.ts";

export { chmodSync, chownSync, mkdirSync, readFileSync, readlinkSync as readLinkSync, renameSync } from "node:fs";
export { readFile } from "node:fs/promises";

type Kind = Pick<Deno.DirEntry, "isFile" | "isDirectory" | "isSymlink">;
type Info = Kind & Pick<Deno.FileInfo, "size" | "mode" | "uid" | "gid" | "dev" | "ino" | "nlink" | "mtime" | "ctime">;

function kindOf(entry: fs.Stats | fs.Dirent): Kind {
  return { isFile: entry.isFile(), isDirectory: entry.isDirectory(), isSymlink: entry.isSymbolicLink() };
}

function infoOf(stats: fs.Stats): Info {
  return { ...stats, mtime: stats.mtime, ctime: stats.ctime, ...kindOf(stats) };
}

const entryOf = (entry: fs.Dirent): Deno.DirEntry => ({ name: entry.name, ...kindOf(entry) });

export const statSync = (path: string): Info => infoOf(fs.statSync(path));
export const lstatSync = (path: string): Info => infoOf(fs.lstatSync(path));
/** Node's default would drop each ".." before it follows links, which can name another file than the system does. */
export const realPathSync = (path: string): string => fs.realpathSync.native(path);
export const readTextFileSync = (path: string): string => fs.readFileSync(path, "utf8");
export const readDirSync = (path: string): Deno.DirEntry[] =>
  fs.readdirSync(path, { withFileTypes: true }).map(entryOf);

export async function* readDir(path: string): AsyncGenerator<Deno.DirEntry> {
  yield* (await fs.promises.readdir(path, { withFileTypes: true })).map(entryOf);
}

export function writeTextFileSync(path: string, text: string, options: Deno.WriteFileOptions = {}): void {
  fs.writeFileSync(path, text, { mode: options.mode, flag: options.createNew ? "wx" : options.append ? "a" : "w" });
}

export function removeSync(path: string, { recursive }: Deno.RemoveOptions = {}): void {
  if (!fs.lstatSync(path).isDirectory()) fs.unlinkSync(path);
  else if (recursive) fs.rmSync(path, { recursive });
  else fs.rmdirSync(path);
}

export function openSync(path: string, options: Deno.OpenOptions = { read: true }): FsFile {
  const { O_APPEND, O_CREAT, O_EXCL, O_RDONLY, O_RDWR, O_TRUNC, O_WRONLY } = fs.constants;
  const { read, write, append, truncate, create, createNew, mode } = options;
  const access = !write && !append ? O_RDONLY : read ? O_RDWR : O_WRONLY;
  const creation = createNew ? O_CREAT | O_EXCL : create ? O_CREAT : 0;
  return new FsFile(fs.openSync(path, access | creation | (append ? O_APPEND : 0) | (truncate ? O_TRUNC : 0), mode));
}

export class FsFile implements Disposable {
  #fd: number;
  /** Node cannot seek, so after a seek each read names its position. Writes always continue the file. */
  #readPosition: number | null = null;

  constructor(fd: number) {
    this.#fd = fd;
  }

  seekSync(offsetFromStart: number): number {
    return this.#readPosition = offsetFromStart;
  }

  readSync(buffer: Uint8Array): number | null {
    const count = fs.readSync(this.#fd, buffer, 0, buffer.length, this.#readPosition);
    if (this.#readPosition !== null) this.#readPosition += count;
    return count || !buffer.length ? count : null;
  }

  writeSync(bytes: Uint8Array): number {
    return fs.writeSync(this.#fd, bytes);
  }

  statSync(): Info {
    return infoOf(fs.fstatSync(this.#fd));
  }

  truncateSync(length?: number): void {
    fs.ftruncateSync(this.#fd, length);
  }

  syncSync(): void {
    fs.fsyncSync(this.#fd);
  }

  syncDataSync(): void {
    fs.fdatasyncSync(this.#fd);
  }

  lockSync(exclusive = false): void {
    lockFile(this.#fd, { exclusive, wait: true });
  }

  tryLockSync(exclusive = false): boolean {
    return lockFile(this.#fd, { exclusive, wait: false });
  }

  close(): void {
    if (this.#fd >= 0) fs.closeSync(this.#fd);
    this.#fd = -1;
  }

  [Symbol.dispose](): void {
    this.close();
  }
}
