/**
 * Writes to a stdout that is no terminal, off the main thread: a reader that has stopped must not keep a signal from
 * being heard. A closed pipe takes nothing more, and is no error.
 */
export class PipeOut {
  /** Resolves once all so far has been taken. */
  drained: Promise<void> = Promise.resolve();

  write(text: string): void {
    const bytes = new TextEncoder().encode(text);
    this.drained = this.drained.then(async () => {
      for (let written = 0; written < bytes.length;) written += await Deno.stdout.write(bytes.subarray(written));
    }).catch((error) => {
      if (!(error instanceof Deno.errors.BrokenPipe)) throw error;
    });
  }
}
