// Runs what a person asks for, once, and tells them how it went.
import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { formatNotice, type Notice } from "../../lib/i18n/notice.ts";
import { status } from "../connection/daemon.ts";
import { t, w } from "../words/mod.ts";
import { errorText } from "./format.ts";
import { Icon } from "./icon.tsx";
import { useValue, Value } from "./value.ts";

const TOAST_MS = 6000;
const MAX_TOASTS = 3;

interface Toast {
  text: string;
  isError: boolean;
}

const toasts = new Value<Toast[]>([]);

function dismiss(toast: Toast): void {
  toasts.set(toasts.get().filter((other) => other !== toast));
}

/** An error stays until it is dismissed, or until the next action. */
export function tell(text: string, { isError = false } = {}): void {
  const toast = { text, isError };
  toasts.set([...toasts.get(), toast].slice(-MAX_TOASTS));
  if (!isError) setTimeout(() => dismiss(toast), TOAST_MS);
}

export function tellNotices({ notices }: { notices: Notice[] }): void {
  for (const notice of notices) tell(formatNotice(t, notice));
}

export function Toasts(): JSX.Element {
  return (
    <div class="toasts" role="status">
      {useValue(toasts).map((toast, index) => (
        <div key={index} class={toast.isError ? "toast error" : "toast"}>
          <span>{toast.text}</span>
          <button type="button" class="plain" aria-label={w.close} onClick={() => dismiss(toast)}>
            <Icon name="close" />
          </button>
        </div>
      ))}
    </div>
  );
}

export interface Action {
  busy: boolean;
  error: string | null;
  /** Does nothing while earlier work runs. The work may throw a string, which is shown as it is. */
  run(work: () => Promise<unknown>): Promise<void>;
}

/** With `showsError` the caller shows the error itself, as a dialog must, because it covers the toasts. */
export function useAction({ showsError = false } = {}): Action {
  // State would be too late for a second tap that comes before the next render.
  const isRunning = useRef(false);
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<string | null>(null);
  const fail = (text: string): void => showsError ? setError(text) : tell(text, { isError: true });
  async function run(work: () => Promise<unknown>): Promise<void> {
    if (isRunning.current) return;
    setError(null);
    toasts.set(toasts.get().filter(({ isError }) => !isError));
    // It is not kept for later, when the person may no longer want it.
    if (status.get() !== "online") return fail(w.notSent);
    setBusy(isRunning.current = true);
    try {
      await work();
    } catch (error) {
      fail(typeof error === "string" ? error : errorText(error));
    } finally {
      setBusy(isRunning.current = false);
    }
  }
  return { busy, error, run };
}
