import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Command } from "./code.tsx";
import { Dialog } from "./dialog.tsx";

interface ConfirmProps {
  label: string;
  /** What it acts on. */
  subject: string;
  act(): Promise<unknown>;
}

/** A button that removes a row. It asks first, because a second tap would land on the row that takes its place. */
export function ConfirmButton({ label, subject, act }: ConfirmProps): JSX.Element {
  const [isAsking, setAsking] = useState(false);
  return (
    <div class="contents">
      <button type="button" class="small" onClick={() => setAsking(true)}>{label}</button>
      {isAsking && (
        <Dialog grave title={label} confirm={label} onConfirm={act} onClose={() => setAsking(false)}>
          <Command text={subject} />
        </Dialog>
      )}
    </div>
  );
}
