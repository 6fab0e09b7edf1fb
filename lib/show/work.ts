// What the frontends say about checking, undoing and landing a session's work. The lines are not escaped.
import type { CheckState } from "../core/session/work.ts";
import { durationText } from "../core/session/work_text.ts";
import { nameList } from "../core/text/name_list.ts";
import type { Catalogue } from "../i18n/en/mod.ts";
import type { Result } from "../protocol/method.ts";
import type { DaemonApi } from "../protocol/mod.ts";
import type { Compared } from "../protocol/repo_changes.ts";
import type { SessionStatus } from "../protocol/results.ts";
import type { Colour } from "./colours.ts";
import { costText } from "./session.ts";

const CHECK_COLOURS: Record<CheckState["status"], Colour> = {
  passed: "green",
  failed: "red",
  running: "yellow",
  cancelled: "dim",
};

export function checkCell(
  { landing: words }: Catalogue,
  check: CheckState | null | undefined,
): { text: string; colour?: Colour } {
  if (!check) return { text: "-" };
  const status = words.checks[check.status];
  return check.stale
    ? { text: words.stale(status), colour: "dim" }
    : { text: status, colour: CHECK_COLOURS[check.status] };
}

export function pullRequestText(
  { landing: words }: Catalogue,
  request: NonNullable<SessionStatus["pullRequest"]>,
): string {
  const { url, state, checks = [], error } = request;
  const groups = Map.groupBy(checks, ({ status }) => status).entries()
    .map(([status, group]) => `${words.checks[status]}: ${nameList(group.map(({ name }) => name), 5)}`);
  return [url, state, ...groups, error].filter(Boolean).join(" · ");
}

export function mergeLines(t: Catalogue, result: Result<DaemonApi, "merge">): string[] {
  const { sessionId, branch, done } = result;
  return [
    result.status === "merged"
      ? (result.squash ? t.landing.squashed : t.merged)(branch, result.into ?? "HEAD", result.commit.slice(0, 10))
      : t.alreadyMerged(branch),
    ...done ? [t.landing.finished(sessionId)] : [],
  ];
}

export function undoLine({ landing: words }: Catalogue, { turn, files }: Result<DaemonApi, "undo">): string {
  return files.length ? words.undone(turn, files.length) : words.nothingToUndo(turn);
}

export function syncLine(
  { landing: words }: Catalogue,
  { status, branch, conflicts, turnId }: Result<DaemonApi, "sync">,
): string {
  if (status !== "conflicts") return (status === "synced" ? words.synced : words.upToDate)(branch);
  return `${words.conflictsIn(branch, nameList(conflicts))} ${turnId ? words.agentResolves : words.youResolve}`;
}

export function pullRequestLine({ landing: words }: Catalogue, { created, url }: Result<DaemonApi, "pr">): string {
  return (created ? words.opened : words.updated)(url);
}

/** Returns a comparison's cells for the files, the lines, the check, the time and the tokens. */
export function comparedCells(t: Catalogue, row: Compared): { text: string; colour?: Colour }[] {
  const { files, added, removed, check, workedMs, usage: { input, output, cost } } = row;
  return [
    { text: `${files}` },
    { text: `+${added} -${removed}` },
    checkCell(t, check),
    { text: durationText(workedMs) },
    { text: input + output ? `${input + output}${cost ? ` (${costText(cost)})` : ""}` : "-" },
  ];
}

export function comparedHeader({ labels }: Catalogue): string[] {
  return [labels.files, labels.lines, labels.check, labels.time, labels.tokens];
}
