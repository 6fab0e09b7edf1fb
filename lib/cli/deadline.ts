import { failure } from "../i18n/failure.ts";

/** For a `--timeout` in seconds, where 0 is none. */
export function deadline(timeout = 0): AbortSignal {
  const late = new AbortController();
  if (timeout) setTimeout(() => late.abort(failure("timeout", "waitTimedOut", timeout)), timeout * 1000);
  return late.signal;
}
