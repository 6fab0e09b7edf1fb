import { ChangeNotifier } from "../../core/async.ts";

const DRAIN_TIMEOUT_MS = 1000;

/**
 * Writes to stdout when it is not a terminal. The writes happen off the main thread, so that a reader that has stopped
 * reading cannot keep this process from handling signals. Writes to a closed pipe are dropped without an error.
 */
export class PipeWriter {
  #writing: Promise<void> = Promise.resolve();
  #waiting: string[] = [];
  #pendingWrites = 0;
  #error: unknown = null;
  #drainIsLimited = false;
  #abandoned = false;
  #changes = new ChangeNotifier();

  write(text: string): void {
    // A write takes far longer than a small piece of text does, so whatever is waiting goes out together.
    if (this.#waiting.push(text) > 1) return;
    this.#pendingWrites++;
    this.#writing = this.#writing.then(async () => {
      const bytes = new TextEncoder().encode(this.#waiting.splice(0).join(""));
      for (let written = 0; written < bytes.length;) written += await Deno.stdout.write(bytes.subarray(written));
    }).catch((error) => {
      if (!(error instanceof Deno.errors.BrokenPipe)) this.#error = error;
    }).finally(() => {
      this.#pendingWrites--;
      this.#changes.notify();
    });
  }

  /** After this call, `drained` waits only briefly for a reader that is not reading, and then gives up. */
  limitDrainWait(): void {
    this.#drainIsLimited = true;
    this.#changes.notify();
  }

  /** Resolves when the pipe has accepted everything written so far. */
  async drained(): Promise<void> {
    const isDrained = (): boolean => !this.#pendingWrites;
    await this.#changes.until(() => isDrained() || this.#drainIsLimited);
    this.#abandoned ||= !isDrained() && !await this.#changes.within(DRAIN_TIMEOUT_MS, isDrained);
    if (this.#error) throw this.#error;
  }
}
