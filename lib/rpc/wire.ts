import { LineSplitter } from "../core/lines.ts";
import type { WireError } from "../i18n/failure.ts";
import manifest from "../../deno.json" with { type: "json" };

export const VERSION: string = manifest.version;
/** Tells two builds of one version apart: packing dates every file. */
export const BUILT_AT: number = Deno.statSync(`${import.meta.dirname}/../../deno.json`).mtime?.getTime() ?? 0;
/** Raised when a peer of the version before could misread a message. */
export const PROTOCOL = 1;
const MAX_LINE_LENGTH = 64 * 1024 * 1024;

/** The first message on every socket, from the side that listens. */
export interface Hello {
  protocol: number;
  version: string;
  builtAt: number;
  pid: number;
}

/** The one line that a new daemon or host writes on stdout, once it is ready or has failed. */
export interface StartOutcome {
  error?: WireError;
}

export interface Message {
  id?: string | number | null;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: WireError;
}

/** The other side is gone, or was never there. */
export class Disconnected extends Error {}

/** For `catch`: turns a lost connection into null. */
export function unlessDisconnected(error: unknown): null {
  if (error instanceof Disconnected) return null;
  throw error;
}

/** JSON-RPC messages on a socket, one a line. */
export class Wire {
  #conn: Deno.Conn;
  #splitter = new LineSplitter();
  #lines: string[] = [];
  #buffer = new Uint8Array(32 * 1024);
  #closed = false;
  #writing: Promise<void> | null = null;

  constructor(conn: Deno.Conn) {
    this.#conn = conn;
  }

  get open(): boolean {
    return !this.#closed;
  }

  async readLine(): Promise<string> {
    while (!this.#lines.length) {
      const count = await this.#io(() => this.#conn.read(this.#buffer));
      if (count === null) throw new Disconnected("the connection was closed");
      this.#lines = this.#splitter.push(this.#buffer.subarray(0, count));
      if (this.#splitter.partial.length > MAX_LINE_LENGTH) throw new Disconnected("a message is longer than 64 MiB");
    }
    return this.#lines.shift()!;
  }

  /** Messages leave whole and in order, however many are being written. */
  async write(message: Message): Promise<void> {
    let bytes = new TextEncoder().encode(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
    const before = this.#writing;
    const { promise, resolve } = Promise.withResolvers<void>();
    this.#writing = promise;
    try {
      if (before) await before;
      while (bytes.length) bytes = bytes.subarray(await this.#io(() => this.#conn.write(bytes)));
    } finally {
      if (this.#writing === promise) this.#writing = null;
      resolve();
    }
  }

  close(): void {
    if (!this.#closed) this.#conn.close();
    this.#closed = true;
  }

  async #io<T>(operation: () => Promise<T>): Promise<T> {
    try {
      return await operation();
    } catch (cause) {
      throw new Disconnected("the connection was lost", { cause });
    }
  }
}
