// The facts about a session, and the changes that are seldom needed: its permission mode, and its end.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { PERMISSION_MODES, type PermissionMode } from "../../lib/core/session/permission_mode.ts";
import { hasEnded, type Session } from "../../lib/core/session/session.ts";
import { escapeLine } from "../../lib/core/text/escape.ts";
import { agentText } from "../../lib/show/machine.ts";
import { call, useCanAct } from "../connection/daemon.ts";
import { tellNotices } from "../parts/action.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { dateTime, randomId } from "../parts/format.ts";
import { Field } from "../parts/page.tsx";
import { t, w } from "../words/mod.ts";

export function Details({ session, onClose }: { session: Session; onClose(): void }): JSX.Element {
  const { id } = session;
  const words = w.session;
  const canChange = useCanAct() && !hasEnded(session);
  const [step, setStep] = useState<"facts" | "mode" | "end">("facts");

  async function setMode({ mode }: Record<string, string>): Promise<void> {
    const permissionMode = mode as PermissionMode;
    tellNotices(await call("setPermissionMode", { session: id, callId: randomId(), permissionMode }));
  }

  if (step === "end") {
    return (
      <Dialog
        key={step}
        grave
        title={words.end}
        confirm={words.end}
        onConfirm={() => call("kill", { session: id })}
        onClose={onClose}
      >
        <p>{words.endMeans}</p>
      </Dialog>
    );
  }
  if (step === "mode") {
    return (
      <Dialog key={step} title={words.changeMode} confirm={w.save} onConfirm={setMode} onClose={onClose}>
        <Field label={w.start.permissions}>
          <select name="mode">
            {PERMISSION_MODES.map((mode) => (
              <option key={mode} value={mode} selected={mode === session.permissionMode}>{w.modes[mode]}</option>
            ))}
          </select>
        </Field>
      </Dialog>
    );
  }
  const { labels } = t;
  const facts = {
    [labels.id]: id,
    [labels.name]: session.name,
    [labels.agent]: `${agentText(session)} (${session.mode})`,
    [labels.model]: session.model,
    [labels.workspace]: session.dir,
    [labels.branch]: session.branch,
    [labels.permissions]: w.modes[session.permissionMode],
    [labels.started]: dateTime(session.startedAt),
    [labels.usage]: t.usage(session.usage),
    [labels.error]: session.error,
  };
  return (
    <Dialog key={step} title={words.details} onClose={onClose}>
      <dl class="facts">
        {Object.entries(facts).map(([label, value]) =>
          value && (
            <div key={label}>
              <dt>{label}</dt>
              <dd>{escapeLine(value)}</dd>
            </div>
          )
        )}
      </dl>
      {canChange && (
        <div class="buttons fill">
          <button type="button" onClick={() => setStep("mode")}>{words.changeMode}</button>
          <button type="button" class="risky" onClick={() => setStep("end")}>{words.end}</button>
        </div>
      )}
    </Dialog>
  );
}
