import type { SessionEvent } from "../core/session/events.ts";
import { type Job, jobName, numberedLines } from "../core/session/job.ts";
import { clip } from "../core/text/escape.ts";
import type { Catalogue } from "../i18n/en/mod.ts";

const MAX_COMMAND_CHARS = 200;

export function jobState({ jobs }: Catalogue, { state, exitCode, signal }: Job): string {
  return state === "running" ? jobs.running : jobs.ended({ reason: state, exitCode, signal });
}

export function jobSubject({ label, command, watch }: Job): string {
  const pattern = watch?.regex && `/${watch.regex}/${watch.regexFlags}`;
  return [label && `[${label}]`, clip(command, MAX_COMMAND_CHARS), pattern].filter(Boolean).join("  ");
}

/** Formats an event of a job or child session for the user, without the wrapper text that the agent receives. */
export function jobEventText(t: Catalogue, event: SessionEvent): string[] {
  switch (event.type) {
    case "message.wake":
      return [t.jobs.woken(event.sources.join(", "))];
    case "monitor.started":
      return [jobName(event), event.command, t.actor(event)];
    case "monitor.matched": {
      const heading = `${jobName(event)}  ${t.jobs.omitted(event.omitted, event.muted)}`.trimEnd();
      return [[heading, ...event.windows.flatMap(numberedLines)].join("\n")];
    }
    case "monitor.exited":
      return [jobName(event), [t.jobs.ended(event), ...event.lastLines].join("\n")];
    case "child.started":
      return [event.childId, t.jobs.childStarted(event.agent, event.branch)];
    case "child.answered":
      return [event.childId, event.status];
    case "child.spent":
      return [event.childId, t.usage(event.usage)];
    case "child.exited":
      return [event.childId, t.jobs.childEnded(event.error)];
    default:
      return [];
  }
}
