// Reads line-based files from either end. Text after the last line break is an unfinished line, and is never returned.
import { LineSplitter } from "../core/text/lines.ts";
import { ifPresent, tryParseJson, writeAll } from "../os/files.ts";
import type { Batch } from "../protocol/results.ts";

const CHUNK = 64 * 1024;
const NEWLINE = 10;

export function readAt(file: Deno.FsFile, offset: number, length: number): Uint8Array {
  const bytes = new Uint8Array(length);
  file.seekSync(offset, Deno.SeekMode.Start);
  let filled = 0;
  for (let count; filled < length && (count = file.readSync(bytes.subarray(filled)));) filled += count;
  return bytes.subarray(0, filled);
}

export function* linesFrom(file: Deno.FsFile, offset: number): Generator<string> {
  const splitter = new LineSplitter();
  for (let chunk; (chunk = readAt(file, offset, CHUNK)).length; offset += chunk.length) yield* splitter.push(chunk);
}

/** Returns the offset just past the first line break at or after `offset`, or null if there is none before `end`. */
export function nextLineStart(file: Deno.FsFile, offset: number, end: number): number | null {
  for (let length = 1024; offset < end; offset += length, length = CHUNK) {
    const index = readAt(file, offset, Math.min(length, end - offset)).indexOf(NEWLINE);
    if (index >= 0) return offset + index + 1;
  }
  return null;
}

/** Returns the offset just past the last line break before `end`, or 0 if there is none. */
function previousLineEnd(file: Deno.FsFile, end: number): number {
  for (; end > 0; end -= CHUNK) {
    const start = Math.max(0, end - CHUNK);
    const index = readAt(file, start, end - start).lastIndexOf(NEWLINE);
    if (index >= 0) return start + index + 1;
  }
  return 0;
}

/** Yields the file's lines from last to first, one block at a time. */
export function* blocksBackwards(file: Deno.FsFile): Generator<string[]> {
  const decoder = new TextDecoder();
  for (let end = previousLineEnd(file, file.statSync().size); end > 0;) {
    const start = previousLineEnd(file, end - CHUNK);
    yield decoder.decode(readAt(file, start, end - start - 1)).split("\n").reverse();
    end = start;
  }
}

/** Appends a line to a file that several processes write. With `once`, a line that the file has lately got is skipped. */
export function appendLine(path: string, line: string, { once = false } = {}): void {
  using file = Deno.openSync(path, { create: true, read: true, append: true, mode: 0o600 });
  file.lockSync(true);
  if (once && blocksBackwards(file).next().value?.includes(line)) return;
  // Nothing is ever removed from such a file, so a partial line left by a crash is ended with a line break instead.
  const { size } = file.statSync();
  const endsMidLine = size > 0 && readAt(file, size - 1, 1)[0] !== NEWLINE;
  writeAll(file, `${endsMidLine ? "\n" : ""}${line}\n`);
}

/** Removes the partial line that a crash or a power cut left at the end of the file. */
export function dropUnfinishedLine(path: string): void {
  using file = ifPresent(() => Deno.openSync(path, { read: true, write: true }));
  file?.truncateSync(previousLineEnd(file, file.statSync().size));
}

/**
 * Parses about 256 KiB of JSON lines starting at `offset`, skipping damaged lines. Returns null at the end of the file.
 */
export function readBatch<T>(path: string, offset: number): Batch<T> | null {
  using file = ifPresent(() => Deno.openSync(path));
  const size = file?.statSync().size ?? 0;
  if (!file || offset >= size) return null;
  const next = nextLineStart(file, Math.min(offset + 4 * CHUNK, size - 1), size) ?? size;
  const lines = new TextDecoder().decode(readAt(file, offset, next - offset)).split("\n");
  return {
    records: lines.flatMap((line) => line ? [tryParseJson<T>(line)] : []).filter((record) => record !== null),
    next,
  };
}
