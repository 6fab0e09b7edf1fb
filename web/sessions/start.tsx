// The form that starts a session.
import type { JSX } from "preact";
import { call, device } from "../connection/daemon.ts";
import { tellNotices, useAction } from "../parts/action.tsx";
import { randomId } from "../parts/format.ts";
import { Empty, Spinner } from "../parts/load.tsx";
import { onFields, Page } from "../parts/page.tsx";
import { navigate } from "../parts/router.tsx";
import { useValue } from "../parts/value.ts";
import { t, w } from "../words/mod.ts";
import { forgetTaskDraft, TaskFields, taskFrom } from "./task_fields.tsx";

async function start(fields: Record<string, string>): Promise<void> {
  const started = await call("start", { id: `cm_${randomId(12)}`, ...taskFrom(fields) });
  forgetTaskDraft();
  tellNotices(started);
  if (location.pathname === "/new") navigate(`/sessions/${started.id}`, { replace: true });
}

export function NewSession(): JSX.Element {
  const { busy, error, run } = useAction({ showsError: true });
  const me = useValue(device);
  return (
    <Page title={w.start.title} up="/sessions">
      {!me
        ? <Spinner />
        : me.readOnly
        ? <Empty title={t.errors.deviceOnlyLooks()} />
        : (
          <form class="stack" onSubmit={onFields((fields) => fields.dir && run(() => start(fields)))}>
            <TaskFields />
            {error && <p class="note bad" role="alert">{error}</p>}
            <button type="submit" class="primary" aria-disabled={busy}>
              {busy ? w.start.starting : w.start.start}
            </button>
          </form>
        )}
    </Page>
  );
}
