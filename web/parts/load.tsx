// Loads a view's data, and shows the loading, error and empty states.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";
import { w } from "../words/mod.ts";
import { errorText } from "./format.ts";

const POLL_MS = 5000;

export interface Loading<T> {
  data?: T;
  error?: unknown;
  reload?(): void;
}

/**
 * Loads the data for `subject`, and drops it when that changes. When only `version` changes, the data is loaded again
 * and the old data is shown meanwhile.
 */
export function useLoad<T>(
  load: (signal: AbortSignal) => Promise<T>,
  subject: unknown[] = [],
  version?: unknown,
): Required<Pick<Loading<T>, "reload">> & Loading<T> {
  const key = useMemo(() => ({}), subject);
  const [state, setState] = useState<Loading<T> & { key?: object }>({});
  const [attempt, setAttempt] = useState(0);
  useLayoutEffect(() => {
    const left = new AbortController();
    const settle = (outcome: Loading<T>): void => void (left.signal.aborted || setState({ key, ...outcome }));
    load(left.signal).then((data) => settle({ data }), (error) => settle({ error }));
    return () => left.abort();
  }, [key, version, attempt]);
  return { ...state.key === key && state, reload: () => setAttempt((count) => count + 1) };
}

/**
 * Returns a number that rises at this interval, for what the daemon sends no event about. A count in the overview is not
 * enough to follow a list, as it stays the same when one item replaces another between two overviews.
 */
export function useTicks(ms: number = POLL_MS): number {
  const [ticks, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => document.hidden || setTicks((count) => count + 1), ms);
    return () => clearInterval(timer);
  }, [ms]);
  return ticks;
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }): JSX.Element {
  return (
    <div class="empty">
      <p class="empty-title">{title}</p>
      {children}
    </div>
  );
}

export function Problem({ error, retry }: { error: unknown; retry?(): void }): JSX.Element {
  return (
    <div class="empty" role="alert">
      <p class="empty-title">{w.loadFailed}</p>
      <p>{errorText(error)}</p>
      {retry && <button type="button" onClick={retry}>{w.retry}</button>}
    </div>
  );
}

export function Spinner(): JSX.Element {
  return <div class="empty loading" role="status">{w.loading}</div>;
}

interface LoadedProps<T> {
  of: Loading<T>;
  /** What to say if the data is an empty list. */
  empty?: string;
  children(data: T): ComponentChildren;
}

export function Loaded<T>({ of: { data, error, reload }, empty, children }: LoadedProps<T>): JSX.Element {
  if (error !== undefined) return <Problem error={error} retry={reload} />;
  if (data === undefined) return <Spinner />;
  return empty && Array.isArray(data) && !data.length
    ? <Empty title={empty} />
    : <div class="contents">{children(data)}</div>;
}
