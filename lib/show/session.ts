// This folder has the text formatting that the frontends share: for sessions, jobs, summaries, transcripts, tool calls,
// policy reasons and worktrees. This file formats a session's times, paths and exit status.
import type { Exit } from "../core/session/session.ts";

const UNITS = [["d", 86_400], ["h", 3600], ["m", 60]] as const;

export function age(since: string): string {
  const seconds = Math.max(0, (Date.now() - Date.parse(since)) / 1000);
  const [unit, size] = UNITS.find(([, size]) => seconds >= size) ?? ["s", 1];
  return `${Math.floor(seconds / size)}${unit}`;
}

/** Formats a timestamp in local time, as in 2031-04-05 06:07:08. */
export function localTime(timestamp: string): string {
  const date = new Date(timestamp);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replace("T", " ");
}

export function shortPath(path: string): string {
  const home = Deno.env.get("HOME");
  return home && home !== "/" && `${path}/`.startsWith(`${home}/`) ? `~${path.slice(home.length)}` : path;
}

export function exitText({ exitCode, signal }: Exit): string {
  return signal ?? String(exitCode ?? "-");
}

export function costText(cost: number | null): string {
  return cost === null ? "" : cost > 0 && cost < 0.005 ? "<$0.01" : `$${cost.toFixed(2)}`;
}
