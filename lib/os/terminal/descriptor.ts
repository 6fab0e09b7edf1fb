import { ChangeNotifier } from "../../core/async.ts";
import { isReadableWithin, libc, openPipe, shouldRetry, untilReady } from "../libc.ts";

const encoder = new TextEncoder();
const NO_BYTES = new Uint8Array();

/** Reads and writes a terminal's file descriptor, which must be non-blocking. Deno has no API for raw descriptors. */
export class Descriptor {
  /** True while the other side of the terminal is closed. That side can be opened again. */
  hungUp = false;
  #stopped = false;
  #changes = new ChangeNotifier();
  #polling = { read: false, write: false };
  /** Every `select` also watches this pipe, so that `stop` can end it. */
  #wakeUp = openPipe();
  #readable = false;
  #writing = Promise.resolve();
  #pendingWrites = 0;

  constructor(readonly fd: number) {}

  get stopped(): boolean {
    return this.#stopped;
  }

  /** Ends every pending wait and write. Data that is already available can still be read. */
  stop(): void {
    if (this.#stopped) return;
    this.#stopped = true;
    libc.write(this.#wakeUp.writer, new Uint8Array(1), 1n);
    this.#changes.notify();
    this.#changes.until(() => !this.#polling.read && !this.#polling.write).then(() => {
      libc.close(this.#wakeUp.reader);
      libc.close(this.#wakeUp.writer);
    });
  }

  /** Resolves when the terminal has accepted every byte, or can accept no more. Writes keep their order. */
  write(text: string): Promise<void> {
    const bytes = encoder.encode(text);
    // Write synchronously if possible, so that a key or its echo goes out before any other queued work runs.
    let rest = this.#pendingWrites ? bytes : this.#writeSome(bytes);
    if (!rest.length) return this.#writing;
    this.#pendingWrites++;
    return this.#writing = this.#writing.then(async () => {
      while ((rest = this.#writeSome(rest)).length) await this.#untilReady("write");
      this.#pendingWrites--;
    });
  }

  /** Reads the available data into the buffer at offset `filled`, and returns how many bytes the buffer then holds. */
  readInto(buffer: Uint8Array<ArrayBuffer>, filled = 0): number {
    while (filled < buffer.length) {
      const count = libc.read(this.fd, buffer.subarray(filled), BigInt(buffer.length - filled));
      this.hungUp = count === 0 || (count < 0 && !shouldRetry());
      if (count <= 0) break;
      filled += count;
    }
    return filled;
  }

  /**
   * Resolves when there may be something to read. After a hang-up nothing signals that, so it resolves after `retryMs`.
   */
  async untilReadable(retryMs = 0): Promise<void> {
    await (this.hungUp ? this.#changes.within(retryMs, () => this.#stopped) : this.#untilReady("read"));
    this.#readable = false;
  }

  /**
   * Blocks this thread for up to a millisecond until there is something to read. A notification from another thread
   * would take nearly as long.
   */
  waitBrieflyForInput(): void {
    this.#readable = !this.#stopped && isReadableWithin(this.fd, 1);
    this.#changes.notify();
  }

  /** Writes as much as the terminal accepts now, and returns the bytes that have to wait. */
  #writeSome(bytes: Uint8Array<ArrayBuffer>): Uint8Array<ArrayBuffer> {
    while (bytes.length && !this.#stopped) {
      const count = libc.write(this.fd, bytes, BigInt(bytes.length));
      if (count === bytes.length) break;
      if (count >= 0) bytes = bytes.subarray(count);
      else return shouldRetry() ? bytes : NO_BYTES;
    }
    return NO_BYTES;
  }

  /**
   * Waits until the descriptor is ready. At most one `select` per direction runs on another thread, however often a
   * wait ends before it returns.
   */
  #untilReady(direction: "read" | "write"): Promise<void> {
    if (!this.#polling[direction] && !this.#stopped) {
      this.#polling[direction] = true;
      const { reader } = this.#wakeUp;
      (direction === "read" ? untilReady([reader, this.fd]) : untilReady([reader], [this.fd])).then(() => {
        this.#polling[direction] = false;
        this.#changes.notify();
      });
    }
    return this.#changes.until(() =>
      !this.#polling[direction] || (direction === "read" && this.#readable) || this.#stopped
    );
  }
}
