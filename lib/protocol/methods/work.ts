// The methods for a session's work once the agent has done it: to look at it, check it, undo it and land it.
import * as v from "valibot";
import type { Session } from "../../core/session/session.ts";
import type { CheckResult, PullRequest } from "../../core/session/work.ts";
import type { Notice } from "../../i18n/notice.ts";
import { method, typed } from "../method.ts";
import { count, env, operation, session, text } from "../params.ts";
import type { ChangeSet, Compared, MergeResult, PruneResult, Synced, Undone } from "../repo_changes.ts";
import type { Receipt } from "../results.ts";

const flag = v.optional(v.boolean());
const line = v.pipe(text, v.regex(/\S/), v.maxLength(50_000));

export type SessionDiff = { sessionId: string; branch: string | null; tree: string } & Omit<ChangeSet, "status">;

export const workMethods = {
  diff: method({
    summary: "Show what a session has changed",
    params: v.object({
      session,
      turn: v.optional(v.pipe(count, v.description("Only this turn, counted from 1"))),
      other: v.optional(v.pipe(text, v.description("Another session, to whose files the diff then leads"))),
      look: v.optional(v.pipe(v.boolean(), v.description("A person is looking. Adds what is new since the last look"))),
      env,
    }),
    result: typed<SessionDiff & { sinceLastLook?: Omit<ChangeSet, "status"> }>(),
    access: ({ look }) => look ? "person" : "anyone",
    reads: true,
    commands: ["diff"],
  }),
  compare: method({
    summary: "Compare the work of several sessions: files, lines, check, time and tokens",
    params: v.object({ sessions: v.pipe(v.array(session), v.minLength(1), v.maxLength(100)), env }),
    result: typed<Compared[]>(),
    access: "anyone",
    reads: true,
    commands: ["compare"],
  }),
  comment: method({
    summary: "Send comments on lines of a session's diff to its agent, as one message",
    params: v.object({
      ...operation,
      comments: v.pipe(
        v.array(v.object({
          path: text,
          line: count,
          /** Set if the line is one that the session removed. Its number is then that in the old file. */
          removed: flag,
          code: v.optional(v.string(), ""),
          text: v.pipe(v.string(), v.regex(/\S/)),
        })),
        v.minLength(1),
      ),
    }),
    result: typed<Receipt & { notices: Notice[] }>(),
    access: "person",
    reads: false,
  }),
  path: method({
    summary: "Show the folder that a session works in",
    params: v.object({ session }),
    result: typed<{ sessionId: string; path: string }>(),
    access: "anyone",
    reads: true,
    commands: ["path"],
  }),
  useTree: method({
    summary: "Keep a session's files in their folder for as long as this call is open, even if the session has ended",
    params: v.object(operation),
    result: typed<null>(),
    items: typed<{ sessionId: string; path: string }>(),
    /** Ends the call, which then answers once the worktree of a session that has ended is saved again. */
    input: typed<"done">(),
    access: "person",
    reads: false,
    commands: ["run"],
  }),
  check: method({
    summary: "Run the project's check on a session's work, without waking the agent",
    params: v.object(operation),
    result: typed<{ sessionId: string } & CheckResult>(),
    access: "person",
    reads: false,
    commands: ["check"],
  }),
  undo: method({
    summary: "Put a session's files back as they were before a turn, or undo an undo",
    params: v.object({ ...operation, to: v.optional(v.pipe(count, v.description("The first turn to undo"))) }),
    result: typed<{ sessionId: string } & Undone>(),
    access: "person",
    reads: false,
    commands: ["undo"],
  }),
  sync: method({
    summary: "Bring the target branch into a session's worktree, and hand any conflicts to the agent",
    params: v.object({
      ...operation,
      branch: v.optional(v.pipe(text, v.description("Default: the one it started from"))),
    }),
    result: typed<{ sessionId: string; turnId: string | null; notices: Notice[] } & Synced>(),
    access: "person",
    reads: false,
    commands: ["sync"],
  }),
  merge: method({
    summary: "Merge a session's work into the checkout",
    params: v.object({
      ...operation,
      squash: flag,
      message: v.optional(line),
      expect: v.optional(
        v.pipe(text, v.regex(/^[\da-f]{7,64}$/), v.description("The tree from diff. Any other is refused")),
      ),
      now: v.optional(v.pipe(v.boolean(), v.description("Merge even in the middle of a turn"))),
      skipCheck: flag,
      done: v.optional(v.pipe(v.boolean(), v.description("Then end the session, and remove its branch"))),
    }),
    result: typed<
      & { sessionId: string; branch: string; done: boolean }
      & Extract<MergeResult, { status: "merged" | "nothing" }>
    >(),
    access: "person",
    reads: false,
    commands: ["merge"],
  }),
  pr: method({
    summary: "Push a session's branch, and open or update its pull request with gh or glab",
    params: v.object({ ...operation, draft: flag, title: v.optional(line) }),
    result: typed<{ sessionId: string; created: boolean; notices: Notice[] } & PullRequest>(),
    access: "person",
    reads: false,
    commands: ["pr"],
  }),
  discard: method({
    summary: "End a session, and remove its worktree and its branch. A resume brings them back until they are pruned",
    params: v.object(operation),
    result: typed<Session>(),
    access: "person",
    reads: false,
    commands: ["discard"],
  }),
  prune: method({
    summary: "Delete old sessions' files, but never unmerged work",
    params: v.object({ olderThanMs: count, dryRun: v.boolean(), env }),
    result: typed<PruneResult[]>(),
    access: ({ dryRun }) => dryRun ? "anyone" : "person",
    reads: false,
    commands: ["prune"],
  }),
};
