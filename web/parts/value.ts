// State that lives outside the components: in memory, or in the browser's storage.
import { useLayoutEffect, useMemo, useState } from "preact/hooks";

export class Value<T> {
  #value: T;
  #listeners = new Set<() => void>();

  constructor(initial: T) {
    this.#value = initial;
  }

  get(): T {
    return this.#value;
  }

  set(value: T): void {
    if (value === this.#value) return;
    this.#value = value;
    for (const listener of [...this.#listeners]) listener();
  }

  /** Returns the function that stops listening. */
  listen(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }
}

/** Returns a value that survives a reload. Where storage is full or forbidden, it lasts as long as the page. */
export function stored<T>(key: string, initial: T): Value<T> {
  const value = new Value(initial);
  try {
    value.set(JSON.parse(localStorage.getItem(key) ?? "null") ?? initial);
  } catch (error) {
    console.warn(error);
  }
  value.listen(() => {
    try {
      const text = JSON.stringify(value.get());
      if (text === JSON.stringify(initial)) localStorage.removeItem(key);
      else localStorage.setItem(key, text);
    } catch (error) {
      console.warn(error);
    }
  });
  return value;
}

/** Returns the value, and renders the component again when it changes. */
export function useValue<T>(value: Value<T>): T {
  const [, setVersion] = useState(0);
  const rendered = value.get();
  useLayoutEffect(() => {
    const update = (): void => setVersion((version) => version + 1);
    if (value.get() !== rendered) update();
    return value.listen(update);
  }, [value]);
  return rendered;
}

export function useStored<T>(key: string, initial: T): [T, Value<T>] {
  const value = useMemo(() => stored(key, initial), [key]);
  return [useValue(value), value];
}
