import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { w } from "../words/mod.ts";
import { useAction } from "./action.tsx";
import { onFields } from "./page.tsx";
import { useSteadiness } from "./steady.ts";

interface DialogProps {
  title: string;
  /** The label of the button that acts. Without it, the dialog only shows something. */
  confirm?: string;
  /** What the button does cannot be taken back, so it ignores the second tap of a double tap. */
  grave?: boolean;
  onConfirm?(fields: Record<string, string>): Promise<unknown>;
  onClose(): void;
  children?: ComponentChildren;
}

/** A modal dialog. It closes when its work has succeeded, and otherwise stays with the error and what was typed. */
export function Dialog({ title, confirm, grave, onConfirm, onClose, children }: DialogProps): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const { busy, run, error } = useAction({ showsError: true });
  const { ref, looksSteady, isSteady } = useSteadiness();
  useLayoutEffect(() => dialog.current!.showModal(), []);
  const submit = onFields((fields) => (!grave || isSteady()) && run(() => onConfirm!(fields).then(onClose)));
  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose}>
      <form class="stack" onSubmit={submit}>
        <h2>{title}</h2>
        {children}
        {error && <p class="note bad" role="alert">{error}</p>}
        <div class="buttons end" ref={ref}>
          <button type="button" onClick={() => dialog.current!.close()}>{confirm ? w.cancel : w.close}</button>
          {confirm && (
            <button type="submit" class={grave ? "danger" : "primary"} aria-disabled={busy || (grave && !looksSteady)}>
              {busy ? w.working : confirm}
            </button>
          )}
        </div>
      </form>
    </dialog>
  );
}
