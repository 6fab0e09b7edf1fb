// Describes the events about a session's work in a line each, for logs and transcripts.
import { nameList } from "../text/name_list.ts";
import type { SessionEvent } from "./events.ts";
import type { CheckResult } from "./work.ts";

/** The translated text that this needs from a catalogue. */
export interface WorkWords {
  landing: {
    checks: Record<CheckResult["status"], string>;
    timedOut: string;
    isDiscarded: string;
    checking(command: string): string;
    checked(status: string, time: string, command: string): string;
    undone(turn: number | null, count: number): string;
    synced(branch: string): string;
    conflictsIn(branch: string, files: string): string;
    mergedTo(into: string, commit: string): string;
  };
}

export function durationText(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${ms < 10_000 ? (ms / 1000).toFixed(1) : seconds}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m${seconds % 60}s` : `${Math.floor(minutes / 60)}h${minutes % 60}m`;
}

export function checkResultText(
  { landing: words }: WorkWords,
  { status, timedOut, durationMs, command }: CheckResult,
): string {
  return words.checked(timedOut ? words.timedOut : words.checks[status], durationText(durationMs), command);
}

/** Returns null for any other event. */
export function workEventText(t: WorkWords, event: SessionEvent): string | null {
  const { landing: words } = t;
  switch (event.type) {
    case "check.started":
      return words.checking(event.command);
    case "check.finished":
      return checkResultText(t, event);
    case "work.undone":
      return words.undone(event.turn, event.files.length);
    case "work.synced":
      return event.conflicts.length
        ? words.conflictsIn(event.branch, nameList(event.conflicts))
        : words.synced(event.branch);
    case "work.merged":
      return words.mergedTo(event.into ?? "HEAD", event.commit.slice(0, 10));
    case "work.published":
      return event.url;
    case "work.discarded":
      return words.isDiscarded;
    default:
      return null;
  }
}
