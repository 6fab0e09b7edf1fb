// The queue of runs, and the schedules that add to it.
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { titleOf } from "../../lib/core/session/work.ts";
import { escapeLine } from "../../lib/core/text/escape.ts";
import { Failure } from "../../lib/i18n/failure.ts";
import type { RunSpec } from "../../lib/protocol/params.ts";
import type { QueuedRun } from "../../lib/protocol/runs.ts";
import { call, overview, useCanAct } from "../connection/daemon.ts";
import { useAction } from "../parts/action.tsx";
import { ConfirmButton } from "../parts/confirm_button.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { dateTime, errorText, folderName, randomId, relativeTime } from "../parts/format.ts";
import { Icon } from "../parts/icon.tsx";
import { Loaded, useLoad, useTicks } from "../parts/load.tsx";
import { Field, Page } from "../parts/page.tsx";
import { Link } from "../parts/router.tsx";
import { useValue } from "../parts/value.ts";
import { forgetTaskDraft, TaskFields, taskFrom } from "../sessions/task_fields.tsx";
import { t, w } from "../words/mod.ts";

const CHIPS: Partial<Record<QueuedRun["status"], string>> = { running: "busy", completed: "passed", failed: "failed" };

interface RunsPageProps {
  addTitle: string;
  add(fields: Record<string, string>): Promise<unknown>;
  moreFields?: ComponentChildren;
  children: ComponentChildren;
}

function RunsPage({ addTitle, add, moreFields, children }: RunsPageProps): JSX.Element {
  const [isAdding, setAdding] = useState(false);
  const button = useCanAct() && (
    <button type="button" class="primary" onClick={() => setAdding(true)}>
      <Icon name="plus" />
      {w.add}
    </button>
  );
  const submit = async (fields: Record<string, string>): Promise<void> => {
    if (!fields.dir) throw w.loading;
    await add(fields);
    forgetTaskDraft();
  };
  return (
    <Page
      title={w.sections.queue}
      actions={button}
      tabs={[["/queue", w.runs.runs, "1"], ["/schedules", w.runs.schedules, "2"]]}
    >
      {children}
      {isAdding && (
        <Dialog title={addTitle} confirm={w.add} onConfirm={submit} onClose={() => setAdding(false)}>
          {moreFields}
          <TaskFields needsPrompt />
        </Dialog>
      )}
    </Page>
  );
}

function taskTitle({ prompt = "" }: RunSpec): string {
  return escapeLine(titleOf(prompt) ?? (prompt.slice(0, 72) || w.session.tabs.review));
}

function taskFacts({ agent, line, dir }: RunSpec, ...more: (string | null)[]): string {
  return [escapeLine(agent ?? line ?? ""), folderName(dir), ...more].filter(Boolean).join(" · ");
}

function RunRow({ run, onChanged }: { run: QueuedRun; onChanged(): void }): JSX.Element {
  const { id, spec, status, sessionIds, addedAt, endedAt, error } = run;
  const [canAct, resuming] = [useCanAct(), useAction()];
  const resume = (): Promise<void> => resuming.run(() => call("queueResume", { run: id }).then(onChanged));
  const cancel = (): Promise<void> => call("queueCancel", { run: id }).then(onChanged);
  return (
    <div class="entry">
      <div class="row">
        <span class="grow clip">{taskTitle(spec)}</span>
        <span class={`chip ${CHIPS[status] ?? ""}`}>{t.run.states[status]}</span>
      </div>
      <div class="meta">{taskFacts(spec, relativeTime(endedAt ?? addedAt))}</div>
      {error && <div class="meta">{escapeLine(errorText(new Failure(error)))}</div>}
      <div class="buttons">
        {sessionIds.length > 0 && (
          <Link to={`/sessions/${sessionIds.at(-1)}`} class="button small">{w.request.openSession}</Link>
        )}
        {canAct && status === "paused" && <button type="button" class="small" onClick={resume}>{w.runs.resume}</button>}
        {canAct && !endedAt && <ConfirmButton label={w.runs.cancel} subject={taskTitle(spec)} act={cancel} />}
      </div>
    </div>
  );
}

export function Queue(): JSX.Element {
  const { data } = useValue(overview);
  const version = `${data?.runsEnded} ${data?.sessions.length} ${useTicks()}`;
  const runs = useLoad((signal) => call("queueList", {}, signal), [], version);
  const add = (fields: Record<string, string>): Promise<void> =>
    // Whoever adds a run here can answer its requests here, so they wait instead of being refused.
    call("queueAdd", { id: `run_${randomId(12)}`, spec: { ...taskFrom(fields), hold: true } }).then(runs.reload);
  return (
    <RunsPage addTitle={w.runs.addRun} add={add}>
      <Loaded of={runs} empty={w.runs.noRuns}>
        {(all) => (
          <div class="list">
            {[...all.filter(({ endedAt }) => !endedAt), ...all.filter(({ endedAt }) => endedAt).reverse()]
              .map((run) => <RunRow key={run.id} run={run} onChanged={runs.reload} />)}
          </div>
        )}
      </Loaded>
    </RunsPage>
  );
}

export function Schedules(): JSX.Element {
  const words = w.runs;
  const canAct = useCanAct();
  const schedules = useLoad((signal) => call("scheduleList", {}, signal), [], useTicks());
  const { timeZone: timezone } = Intl.DateTimeFormat().resolvedOptions();
  const add = (fields: Record<string, string>): Promise<void> =>
    call("scheduleAdd", { id: `sch_${randomId(12)}`, cron: fields.cron, timezone, spec: taskFrom(fields) })
      .then(schedules.reload);
  const remove = (schedule: string): Promise<void> => call("scheduleRemove", { schedule }).then(schedules.reload);
  const cronField = (
    <Field label={words.cron(timezone)}>
      <input name="cron" required placeholder="0 9 * * 1-5" autocapitalize="off" />
    </Field>
  );
  return (
    <RunsPage addTitle={words.addSchedule} add={add} moreFields={cronField}>
      <Loaded of={schedules} empty={words.noSchedules}>
        {(all) => (
          <div class="list">
            {all.map(({ id, spec, cron, timezone, nextAt }) => (
              <div key={id} class="entry">
                <div class="row">
                  <span class="grow clip">{taskTitle(spec)}</span>
                  {canAct && <ConfirmButton label={words.remove} subject={taskTitle(spec)} act={() => remove(id)} />}
                </div>
                <div class="meta">
                  <code>{escapeLine(cron)}</code> {timezone} · {taskFacts(spec, nextAt && words.next(dateTime(nextAt)))}
                </div>
              </div>
            ))}
          </div>
        )}
      </Loaded>
    </RunsPage>
  );
}
