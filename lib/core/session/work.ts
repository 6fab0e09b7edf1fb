// What happens to a session's work after the agent has done it: checks, undos, syncs, merges and pull requests.
import { clip } from "../text/escape.ts";
import type { SaveResult } from "./worktree.ts";

/** The most turns that `--check` gives an agent for one message, unless `--attempts` says otherwise. */
export const DEFAULT_ATTEMPTS = 3;
const MAX_TITLE_CHARS = 72;
const MAX_LINE_CHARS = 200;

/** A check that runs after each turn, from `--check`. */
export interface AutoCheck {
  command: string;
  attempts: number;
}

export interface CheckSpec {
  command: string;
  /** The folder to run it in, as a path in the session's own worktree or checkout. */
  dir: string;
  /** In seconds, or 0 for no limit. */
  timeout: number;
}

export interface CheckResult {
  command: string;
  /** The git tree of the files that were checked. It is null outside a repository. */
  tree: string | null;
  status: "passed" | "failed" | "cancelled";
  exitCode: number | null;
  signal: string | null;
  timedOut: boolean;
  durationMs: number;
  /** The start and the end of what the command printed. */
  output: string;
}

export const UNFINISHED_CHECK: Omit<CheckResult, "command"> = {
  ...{ tree: null, status: "cancelled", exitCode: null, signal: null },
  ...{ timedOut: false, durationMs: 0, output: "" },
};

/** A session's latest check. */
export interface CheckState extends Pick<CheckResult, "command" | "tree"> {
  status: CheckResult["status"] | "running";
  /** Whether the files have changed since. */
  stale: boolean;
}

export interface PullRequest {
  url: string;
  /** The remote and the branch there that were pushed to, and the commit that was pushed. */
  remote: string;
  branch: string;
  commit: string;
}

export interface MergeRecord {
  commit: string;
  into: string | null;
  /** The git tree of the session's files that were merged. */
  tree: string;
  squash: boolean;
}

/** The size of a session's diff, in files and lines. */
export interface ChangeCounts {
  files: number;
  added: number;
  removed: number;
}

/** Each field is absent until there is something to say. */
export interface WorkState {
  /** The first line of the session's first message. */
  title?: string;
  /** How many turns have started, which is also the number of the latest. */
  turns?: number;
  /** The time that the finished turns took. */
  workedMs?: number;
  /** The git tree of the session's files, when they were last looked at. */
  tree?: string;
  /** The size of the diff at `tree`. */
  changes?: ChangeCounts;
  check?: CheckState;
  /** The files in which a sync has left conflicts since the last merge. */
  conflicts?: string[];
  /** The latest merge or sync met conflicts, which neither a sync nor the agent has resolved since. */
  conflicting?: true;
  merged?: MergeRecord;
  pullRequest?: PullRequest;
  discarded?: true;
}

type ByPerson = { by: string; frontend: string };

/** `note` is what the agent is told along with its next message. */
export type WorkEvent =
  | { type: "session.briefed"; from: string; title?: string; note: string }
  /** `turnId` is the turn that an automatic check follows. */
  | { type: "check.started"; command: string; turnId?: string }
  | ({ type: "check.finished"; turnId?: string } & CheckResult)
  /** `paths` are the first of the files in the diff, as paths in the person's checkout. */
  | { type: "work.changed"; tree: string; changes?: ChangeCounts; paths?: string[] }
  | ({ type: "session.read" } & ByPerson)
  /** `turn` is null if an earlier undo was undone. */
  | ({ type: "work.undone"; turn: number | null; files: string[]; note: string } & ByPerson)
  | ({ type: "work.synced"; branch: string; commit: string; conflicts: string[]; note?: string } & ByPerson)
  | ({ type: "work.merged" } & MergeRecord & ByPerson)
  /** A merge was refused, because these files conflict. */
  | { type: "work.conflicted"; files: string[] }
  | ({ type: "work.published" } & PullRequest & ByPerson)
  | ({ type: "work.discarded" } & ByPerson)
  | { type: "worktree.saved"; saved: SaveResult }
  /** `branch` is null once the session's branch has been removed. */
  | { type: "worktree.branch"; branch: string | null };

/** Returns the end of a check's output, for a message of one line. */
export function lastLineOf(output: string): string {
  return clip(output.trim().split("\n").at(-1)!.trim(), MAX_LINE_CHARS);
}

/** Returns a message's first line, cut at a word if it is long. A slash command has no title. */
export function titleOf(message: string): string | undefined {
  const [line = ""] = /\S.{0,400}/.exec(message) ?? [];
  const words = line.replace(/^#+\s+/, "").replace(/[\s\p{Cc}]+/gu, " ").trim();
  if (!words || /^\/[\w-]+( |$)/.test(words)) return undefined;
  if (words.length <= MAX_TITLE_CHARS) return words.replace(/(?<!\.)[.。]$/, "");
  const start = words.slice(0, MAX_TITLE_CHARS);
  const [sentence] = /^.{20,}?(?=\. |。)/.exec(start) ?? [];
  return sentence ?? `${start.slice(0, -1).replace(/ \S{0,20}$/, "").replace(/[\ud800-\udbff]$/, "")}…`;
}
