// Handles a full disk by waiting: the data stays in memory until it can be written.
import { delay } from "../core/async.ts";
import { removeIfPresent } from "../os/files.ts";

export const DISK_RETRY_MS = 1000;
/** A full disk still accepts what fits into a file's last block, so a small test write would prove nothing. */
const PROBE_BYTES = 64 * 1024;

export function isDiskFull(error: unknown): boolean {
  return ["ENOSPC", "EDQUOT"].includes((error as { code?: string }).code ?? "");
}

/** Returns false only if the disk is full. Any other problem with `dir` is left for the real write to report. */
export function hasDiskSpace(dir: string): boolean {
  const probe = `${dir}/room.${Deno.pid}.tmp`;
  try {
    // The bytes are random because zeros would take no disk space on a file system that compresses.
    Deno.writeFileSync(probe, crypto.getRandomValues(new Uint8Array(PROBE_BYTES)), { mode: 0o600 });
    Deno.removeSync(probe);
    return true;
  } catch (error) {
    if (!isDiskFull(error)) return true;
    removeIfPresent(probe);
    return false;
  }
}

/** Retries a write for as long as it fails because the disk is full. */
export async function writeWhenDiskAllows(write: () => void): Promise<void> {
  for (;; await delay(DISK_RETRY_MS)) {
    try {
      return write();
    } catch (error) {
      if (!isDiskFull(error)) throw error;
    }
  }
}

/**
 * A queue of writes that are made in order, either at once or as soon as there is disk space. Any other failure is
 * passed to that write's `onError`.
 */
export class PendingWrites {
  #writes: { write(): void; onError(error: unknown): void }[] = [];
  #retry?: ReturnType<typeof setTimeout>;

  add(write: () => void, onError: (error: unknown) => void): void {
    this.#writes.push({ write, onError });
    this.flush();
  }

  /** Tries the pending writes, and returns whether the queue is now empty. */
  flush(): boolean {
    clearTimeout(this.#retry);
    for (let next; (next = this.#writes.shift());) {
      try {
        next.write();
      } catch (error) {
        if (!isDiskFull(error)) next.onError(error);
        else {
          this.#writes.unshift(next);
          this.#retry = setTimeout(() => this.flush(), DISK_RETRY_MS);
          return false;
        }
      }
    }
    return true;
  }
}
