// Runs a program in a pseudo-terminal, using only node-pty's native module. Under Deno, node-pty's JavaScript layer
// cannot write, and it closes the terminal 200 ms after the program exits even if output is still unread. Here the
// descriptor is read through libc, at the reader's own pace.
import { createRequire } from "node:module";
import type { Exit } from "../../core/session/session.ts";
import { closeOnExec, isCanonical, libc } from "../libc.ts";
import { signalName } from "../process/signals.ts";
import { programFilePath } from "../self.ts";
import { Descriptor } from "./descriptor.ts";

interface Native {
  fork(
    file: string,
    args: string[],
    env: string[],
    cwd: string,
    cols: number,
    rows: number,
    uid: number,
    gid: number,
    utf8: boolean,
    helper: string,
    onExit: (code: number, signal: number) => void,
  ): { fd: number; pid: number };
  resize(fd: number, cols: number, rows: number, pixelWidth: number, pixelHeight: number): void;
}

const ARCH = Deno.build.arch === "aarch64" ? "arm64" : "x64";
const PREBUILDS = programFilePath(`node_modules/node-pty/prebuilds/${Deno.build.os}-${ARCH}`);
const native: Native = createRequire(import.meta.url)(`${PREBUILDS}/pty.node`);

const BATCH_BYTES = 256 * 1024;
/** The kernel buffers less than this for a terminal, so any output beyond it was written after `close` was called. */
const MAX_DRAIN_BYTES = 1024 * 1024;
/** A program can close its terminal and open it again. Nothing signals that, so it is polled. */
const REOPEN_CHECK_MS = 500;

export interface PtyOptions {
  cwd: string;
  env: Record<string, string>;
  cols: number;
  rows: number;
  /** Receives output. The bytes are valid until the promise resolves, and no more output is delivered until then. */
  onData(bytes: Uint8Array): Promise<void>;
}

/** A program in a pseudo-terminal. */
export class Pty {
  readonly pid: number;
  /** Resolves when the program exits. Some of its output may still be unread then: `close` reads the rest. */
  readonly exited: Promise<Exit>;
  #master: Descriptor;
  #reading: Promise<void>;

  constructor([file, ...args]: string[], { cwd, env, cols, rows, onData }: PtyOptions) {
    const exit = Promise.withResolvers<Exit>();
    const pairs = Object.entries(env).map(([name, value]) => `${name}=${value}`);
    const onExit = (code: number, signal: number): void =>
      exit.resolve(
        signal ? { exitCode: null, signal: signalName(signal) } : { exitCode: code, signal: null },
      );
    const child = native.fork(file!, args, pairs, cwd, cols, rows, -1, -1, true, `${PREBUILDS}/spawn-helper`, onExit);
    // node-pty leaves the master open to later programs, each of which could then type into this terminal.
    closeOnExec(child.fd);
    this.pid = child.pid;
    this.#master = new Descriptor(child.fd);
    this.exited = exit.promise;
    this.#reading = this.#read(onData);
  }

  /** Resolves when the terminal has accepted every byte, or can accept no more. Writes keep their order. */
  write(text: string): Promise<void> {
    return this.#master.write(text);
  }

  /** Like `write`, but for keys whose echo the user is waiting for. */
  async type(keys: string): Promise<void> {
    await this.write(keys);
    this.#master.waitBrieflyForInput();
  }

  resize(cols: number, rows: number): void {
    if (!this.#master.stopped) native.resize(this.#master.fd, cols, rows, 0, 0);
  }

  /** Whether the program receives whole lines rather than each key. */
  get canonical(): boolean {
    return isCanonical(this.#master.fd);
  }

  /** The terminal's foreground process group. */
  get foregroundGroup(): number {
    return libc.tcgetpgrp(this.#master.fd);
  }

  /** Reads the remaining output, then closes the terminal. */
  close(): Promise<void> {
    this.#master.stop();
    return this.#reading;
  }

  async #read(onData: PtyOptions["onData"]): Promise<void> {
    const master = this.#master;
    const stream = libc.fdopen(master.fd, new TextEncoder().encode("r\0"));
    libc.setbuf(stream, null);
    let [buffer, spare] = [new Uint8Array(BATCH_BYTES), new Uint8Array(BATCH_BYTES)];
    let ahead: Promise<number> | null = null;
    for (let drained = 0; drained < MAX_DRAIN_BYTES;) {
      const readAhead: number = await ahead ?? 0;
      if (!readAhead) await master.untilReadable(REOPEN_CHECK_MS);
      const last = master.stopped;
      const filled = master.readInto(buffer, readAhead);
      // Under heavy output, the next batch is read on another thread while this batch is parsed. A terminal returns 4
      // KiB per read, and `fread` repeats the read to fill the batch.
      libc.clearerr(stream);
      ahead = filled === BATCH_BYTES && !last ? libc.fread(spare, 1n, BigInt(BATCH_BYTES), stream) : null;
      if (filled) await onData(buffer.subarray(0, filled));
      [buffer, spare] = [spare, buffer];
      if (last && !filled) break;
      if (last) drained += filled;
    }
    libc.fclose(stream);
  }
}
