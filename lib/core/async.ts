export function delay(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** Returns whether the promise settles within `ms`. Throws if it rejects in that time. */
export async function settlesWithin(promise: Promise<unknown>, ms: number): Promise<boolean> {
  const late = Promise.withResolvers<boolean>();
  const timer = setTimeout(() => late.resolve(false), ms);
  try {
    return await Promise.race([promise.then(() => true), late.promise]);
  } finally {
    clearTimeout(timer);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Lets code wait for a condition. Call `notify` whenever a condition may have become true. */
export class ChangeNotifier {
  #waiters = new Set<() => void>();

  notify(): void {
    for (const check of [...this.#waiters]) check();
  }

  listen(listener: () => void): Disposable {
    this.#waiters.add(listener);
    return { [Symbol.dispose]: () => void this.#waiters.delete(listener) };
  }

  /** Resolves once `condition` holds, or rejects with the signal's reason. */
  until(condition: () => boolean, signal?: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const check = (): void => {
        if (condition()) resolve();
        else if (signal?.aborted) reject(signal.reason);
        else return;
        this.#waiters.delete(check);
        signal?.removeEventListener("abort", check);
      };
      this.#waiters.add(check);
      signal?.addEventListener("abort", check);
      check();
    });
  }

  /** Returns whether `condition` becomes true within `ms`. */
  async within(ms: number, condition: () => boolean): Promise<boolean> {
    let late = false;
    const timer = setTimeout(() => {
      late = true;
      this.notify();
    }, Math.max(0, ms));
    await this.until(() => late || condition());
    clearTimeout(timer);
    return !late;
  }
}

/** Runs steps one after another. A step's failure goes to its own caller, and does not stop the next. */
export class SerialQueue {
  #last: Promise<unknown> = Promise.resolve();

  run<T>(step: () => Promise<T>): Promise<T> {
    const done = this.#last.then(step);
    this.#last = done.catch(() => "its caller reports it");
    return done;
  }
}

/** Like `SerialQueue`, with a queue for each key that has a step under way. */
export class KeyedQueue {
  #last = new Map<string, Promise<unknown>>();

  run<T>(key: string, step: () => Promise<T>): Promise<T> {
    const done = (this.#last.get(key) ?? Promise.resolve()).then(step);
    const settled: Promise<unknown> = done.catch(() => "its caller reports it")
      .finally(() => this.#last.get(key) === settled && this.#last.delete(key));
    this.#last.set(key, settled);
    return done;
  }
}

/**
 * Waits for `work`, but rejects as soon as the signal aborts. It is for third-party work that may ignore the signal.
 */
export async function abortable<T>(work: T | Promise<T>, signal: AbortSignal): Promise<T> {
  const aborted = Promise.withResolvers<never>();
  const onAbort = (): void => aborted.reject(signal.reason);
  if (signal.aborted) onAbort();
  signal.addEventListener("abort", onAbort);
  try {
    return await Promise.race([aborted.promise, work]);
  } finally {
    signal.removeEventListener("abort", onAbort);
  }
}
