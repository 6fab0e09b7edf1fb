import { delay } from "../core/async.ts";
import { removeIfPresent, writeAll } from "../os/files.ts";
import { blocksBackwards, linesFrom, nextLineStart } from "./line_file.ts";

/** How much is copied between two pauses for the event loop, while a recording is being trimmed. */
const COPY_CHUNK = 1024 * 1024;

export interface TrimResult {
  droppedBytes: number;
  droppedSeconds: number;
}

export interface CastOptions {
  cols: number;
  rows: number;
  maxBytes: number;
}

/** A terminal recording in the asciicast v2 format. Calls to its methods must not overlap. */
export class Cast {
  #file: Deno.FsFile;
  #size = 0;
  #startTime = performance.now();

  constructor(readonly path: string, readonly options: CastOptions) {
    this.#file = Deno.openSync(path, { create: true, read: true, append: true, mode: 0o600 });
    // A resumed session's recording continues from the time of its last event, without a gap.
    const [[last = ""] = []] = blocksBackwards(this.#file);
    this.#startTime -= (parseFloat(last.slice(1)) || 0) * 1000;
    this.#size = this.#file.statSync().size || writeAll(this.#file, this.#header(this.#startTime));
  }

  /**
   * Records output, a resize or a marker. If the file would exceed its size limit, the older half is dropped first, and
   * the result says how much was dropped.
   */
  async append(code: "o" | "r" | "m", text: string): Promise<TrimResult | null> {
    const now = performance.now();
    const entry = (): Uint8Array =>
      new TextEncoder().encode(`[${((now - this.#startTime) / 1000).toFixed(6)},"${code}",${JSON.stringify(text)}]\n`);
    let line = entry();
    const trimmed = this.#size + line.length > this.options.maxBytes ? await this.#trim(now) : null;
    // Trimming moves the recording's start, and so the time of this entry.
    if (trimmed) line = entry();
    try {
      this.#size += writeAll(this.#file, line);
    } catch (error) {
      this.#file.truncateSync(this.#size);
      throw error;
    }
    return trimmed;
  }

  close(): void {
    this.#file.close();
  }

  #header(startTime: number): string {
    const { cols: width, rows: height } = this.options;
    const timestamp = Math.floor((performance.timeOrigin + startTime) / 1000);
    return `${JSON.stringify({ version: 2, width, height, timestamp, env: { TERM: "xterm-256color" } })}\n`;
  }

  /**
   * Copies the newer half to a new file. Its times are shifted to start at zero, or a player would wait through the
   * gap.
   */
  async #trim(now: number): Promise<TrimResult> {
    const start = nextLineStart(this.#file, Math.floor(this.#size / 2), this.#size) ?? this.#size;
    const [first] = linesFrom(this.#file, start);
    const droppedSeconds = first ? parseFloat(first.slice(1)) : (now - this.#startTime) / 1000;
    const startTime = Math.min(now, this.#startTime + droppedSeconds * 1000);
    const draft = `${this.path}.tmp`;
    const file = Deno.openSync(draft, { createNew: true, read: true, append: true, mode: 0o600 });
    try {
      let chunk = this.#header(startTime);
      for (const line of linesFrom(this.#file, start)) {
        const comma = line.indexOf(",");
        chunk += `[${(Number(line.slice(1, comma)) - droppedSeconds).toFixed(6)}${line.slice(comma)}\n`;
        if (chunk.length < COPY_CHUNK) continue;
        writeAll(file, chunk);
        chunk = "";
        await delay(0);
      }
      writeAll(file, chunk);
      Deno.renameSync(draft, this.path);
    } catch (error) {
      file.close();
      removeIfPresent(draft);
      throw error;
    }
    this.#file.close();
    this.#file = file;
    this.#size = file.statSync().size;
    this.#startTime = startTime;
    return { droppedBytes: start, droppedSeconds };
  }
}
