import type { SessionEvent } from "../../core/session/events.ts";
import { actionText } from "../../core/session/session.ts";
import { workEventText } from "../../core/session/work_text.ts";
import { clip, escapeLine, escapeText } from "../../core/text/escape.ts";
import type { Catalogue } from "../../i18n/en/mod.ts";
import { jobEventText } from "../../show/job.ts";
import { exitText, localTime } from "../../show/session.ts";
import type { Cli } from "../cli.ts";

const MAX_TOOL_OUTPUT_CHARS = 200;

function eventDetails(t: Catalogue, event: SessionEvent): (string | null | undefined)[] {
  const work = workEventText(t, event);
  if (work !== null) return [work, "by" in event ? t.actor(event) : null];
  switch (event.type) {
    case "session.created":
      return [event.agent, event.mode, event.dir];
    case "session.ready":
      return [`pid ${event.pid}`];
    case "session.identified":
      return [event.agentSessionId];
    case "session.configured":
      return [`${event.key} = ${event.value}`, t.actor(event)];
    case "worktree.saved":
      return [event.saved.status, event.saved.commit, ...event.saved.rescued];
    case "session.state":
      return [t.states[event.state]];
    case "session.exited":
      return [event.reason, exitText(event)];
    case "session.imported":
      return [event.agentSessionId];
    case "budget.set":
      return [t.budget(event.budget)];
    case "budget.reached":
      return [t.budgetStop(event.stop)];
    case "session.stalled":
      return [t.stalled(event)];
    case "session.error":
      return [event.message];
    case "message.user":
      return [event.text, ...event.attachments?.map(({ name }) => `[${name}]`) ?? []];
    case "message.assistant.delta":
    case "message.assistant.done":
      return [event.text];
    case "turn.started":
      return [event.turnId, event.number ? t.landing.turnNumber(event.number) : null];
    case "session.briefed":
      return [event.from];
    case "session.read":
      return [t.actor(event)];
    case "message.withdrawn":
      return [event.turnId, t.actor(event)];
    case "work.conflicted":
      return event.files;
    case "work.changed":
      return [event.tree];
    case "worktree.branch":
      return [event.branch];
    case "turn.retrying":
      return [t.retrying(event.attempt, event.message)];
    case "turn.finished":
      return [event.turnId, event.status, event.error?.message];
    case "tool.started":
      return [event.tool, event.title];
    case "tool.finished":
      return [event.tool, event.ok ? "✓" : "✗", escapeLine(clip(event.output.trim(), MAX_TOOL_OUTPUT_CHARS))];
    case "file.changed":
      return [event.path];
    case "usage.added":
      return [t.usage(event.usage)];
    case "permission.asked":
      return [event.request.id, t.wants[event.request.kind], event.request.command, ...event.request.paths];
    case "permission.resolved":
      return [event.requestId, t.decisions[event.decision], t.actor(event), event.reason];
    case "permission.skipped":
      return [event.unasked.id, actionText(event.unasked)];
    case "permission.changed":
      return [`${event.previous} → ${event.permissionMode}`, t.actor(event)];
    case "input.needed":
      return [event.question.text, event.question.options.map(({ label }) => label).join(" / ")];
    case "input.resolved":
      return [event.answer?.join(", ") ?? t.decisions.cancelled, t.actor(event)];
    case "recording.trimmed":
      return [t.recordingTrimmed(event.droppedBytes)];
    default:
      return jobEventText(t, event);
  }
}

/** Formats one event. Continuation lines are prefixed with a bar, so that they cannot be mistaken for another event. */
export function showEvent(cli: Cli, event: SessionEvent): string {
  const head = cli.paint("dim", `${String(event.seq).padStart(5)} ${localTime(event.ts)}`);
  const text = escapeText(eventDetails(cli.t, event).filter(Boolean).join("  ").trimEnd()).replaceAll(
    "\n",
    "\n      │ ",
  );
  return `${head} ${cli.paint("cyan", event.type)}${text && `  ${text}`}`;
}
