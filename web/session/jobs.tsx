// A session's jobs, with the end of each one's log.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Job } from "../../lib/core/session/job.ts";
import { hasEnded } from "../../lib/core/session/session.ts";
import { jobState, jobSubject } from "../../lib/show/job.ts";
import { call, useCanAct } from "../connection/daemon.ts";
import { useAction } from "../parts/action.tsx";
import { Command, Output } from "../parts/code.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { randomId, relativeTime } from "../parts/format.ts";
import { Loaded, useLoad, useTicks } from "../parts/load.tsx";
import { Checkbox, Column, Field } from "../parts/page.tsx";
import { t, w } from "../words/mod.ts";
import type { TabProps } from "./tab.ts";

const LOG_POLL_MS = 1500;

function JobLog({ job: { id, sessionId, state } }: { job: Job }): JSX.Element {
  const ticks = useTicks(LOG_POLL_MS);
  const log = useLoad(
    (signal) => call("jobTail", { session: sessionId, job: id }, signal),
    [id],
    state === "running" && ticks,
  );
  return <Loaded of={log} empty={w.chat.noOutput}>{(lines) => <Output text={lines.join("\n")} />}</Loaded>;
}

function JobCard({ job }: { job: Job }): JSX.Element {
  const isRunning = job.state === "running";
  const [showsLog, setShowsLog] = useState(isRunning);
  const { busy, run } = useAction();
  const stop = (): Promise<void> => run(() => call("stopJob", { session: job.sessionId, job: job.id }));
  return (
    <article class="card">
      <div class="row">
        <h2 class="grow">
          {job.id} <span class="meta">{relativeTime(job.startedAt)}</span>
        </h2>
        <span class={isRunning ? "chip busy" : "chip"}>{jobState(t, job)}</span>
      </div>
      <Command text={jobSubject(job)} />
      {showsLog && <JobLog job={job} />}
      <div class="buttons">
        <button type="button" aria-expanded={showsLog} onClick={() => setShowsLog(!showsLog)}>{w.jobs.log}</button>
        {useCanAct() && isRunning && <button type="button" aria-disabled={busy} onClick={stop}>{w.jobs.stop}</button>}
      </div>
    </article>
  );
}

export function Jobs({ session }: TabProps): JSX.Element {
  const words = w.jobs;
  const ticks = useTicks();
  const version = hasEnded(session) || `${session.jobs} ${ticks}`;
  const jobs = useLoad((signal) => call("jobs", { session: session.id }, signal), [session.id], version);
  const [isAdding, setAdding] = useState(false);
  const start = ({ command, wake }: Record<string, string>): Promise<void> =>
    call("startJob", { session: session.id, callId: randomId(), command, triggerTurn: !!wake }).then(jobs.reload);
  return (
    <Column>
      {useCanAct() && !hasEnded(session) && <button type="button" onClick={() => setAdding(true)}>{words.start}
      </button>}
      <Loaded of={jobs} empty={words.empty}>
        {(jobs) => jobs.map((job) => <JobCard key={job.id} job={job} />)}
      </Loaded>
      {isAdding && (
        <Dialog title={words.start} confirm={words.run} onConfirm={start} onClose={() => setAdding(false)}>
          <Field label={words.command}>
            <input name="command" required autocapitalize="off" spellcheck={false} />
          </Field>
          <Checkbox name="wake" label={words.wake} />
        </Dialog>
      )}
    </Column>
  );
}
