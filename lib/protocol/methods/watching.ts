// The methods for watching sessions: their state, events, terminals and jobs.
import * as v from "valibot";
import { LANGUAGES } from "../../core/language.ts";
import { EVENT_TYPES } from "../../core/session/events.ts";
import type { Job } from "../../core/session/job.ts";
import type { Session } from "../../core/session/session.ts";
import type { Summary } from "../../core/session/summary.ts";
import type { TimelineCall } from "../../core/session/timeline.ts";
import type { Frame } from "../../core/terminal/frame.ts";
import { method, typed } from "../method.ts";
import { actor, count, env, offset, path, session, text } from "../params.ts";
import {
  type Batch,
  type EventBatch,
  type Overview,
  type OverviewUpdate,
  type SessionStatus,
  USAGE_GROUPS,
  type UsageRow,
} from "../results.ts";
import type { ViewEnd, ViewerInput } from "../view.ts";

/** How far back to look. */
const sinceMs = v.optional(v.pipe(v.number(), v.minValue(0)));

export const watchMethods = {
  list: method({
    summary: "List the running sessions",
    params: v.object({}),
    result: typed<Session[]>(),
    access: "anyone",
    reads: true,
    commands: ["list"],
  }),
  history: method({
    summary: "List the ended and orphaned sessions",
    params: v.object({
      /** Text in a message or a reply, in any letter case. */
      grep: v.optional(text),
      /** A changed file or a folder of one: absolute, or the end of a path. */
      file: v.optional(text),
      sinceMs,
      dir: v.optional(path),
    }),
    result: typed<Session[]>(),
    access: "anyone",
    reads: true,
    commands: ["history"],
  }),
  usage: method({
    summary: "Total the tokens and the cost of all sessions",
    params: v.object({ sinceMs, by: v.optional(v.picklist(USAGE_GROUPS), "agent") }),
    result: typed<{ rows: UsageRow[]; total: UsageRow }>(),
    access: "anyone",
    reads: true,
    commands: ["usage"],
  }),
  /** A call from inside a session changes nothing, because no person has looked. */
  markRead: method({
    summary: "Record that a person has looked at a session",
    params: v.object({ session, actor }),
    result: typed<null>(),
    access: "anyone",
    reads: false,
  }),
  status: method({
    summary: "Show one session",
    /** With `env`, the forge is asked about the session's pull request, if it has one. */
    params: v.object({ session, env: v.optional(env) }),
    result: typed<SessionStatus>(),
    access: "anyone",
    reads: true,
    commands: ["status"],
  }),
  overview: method({
    summary: "Show all running sessions and pending requests, once their digest differs from the known one",
    params: v.object({ known: v.optional(v.nullable(text), null) }),
    result: typed<Overview & { digest: string }>(),
    access: "anyone",
    reads: true,
  }),
  changes: method({
    summary: "Stream all running sessions and pending requests, now and after each change",
    params: v.object({
      /** The time between items, unless there is a new request. The changes within it are sent as one item. */
      pauseMs: v.optional(v.pipe(count, v.maxValue(60_000)), 100),
    }),
    result: typed<never>(),
    items: typed<OverviewUpdate>(),
    access: "anyone",
    reads: true,
  }),
  wait: method({
    summary: "Wait until a session is idle, needs a person, shows some text, or ends",
    params: v.object({
      session,
      for: v.optional(v.picklist(["idle", "approval", "input", "exit"])),
      text: v.optional(v.string()),
      /**
       * The session should already have ended, so an unresponsive host is killed after the same timeout as for `kill`.
       */
      overdue: v.optional(v.boolean()),
    }),
    result: typed<Session>(),
    access: "anyone",
    reads: true,
    commands: ["wait"],
  }),
  events: method({
    summary: "Read the next batch of a session's events",
    params: v.object({
      session,
      after: v.optional(count, 0),
      types: v.optional(v.array(v.picklist(EVENT_TYPES))),
      /** Starts this many matching events before the end, if that is later than `after`. */
      tail: v.optional(count),
      /** Waits for an event instead of returning an empty batch. */
      wait: v.optional(v.boolean()),
    }),
    result: typed<EventBatch>(),
    access: "anyone",
    reads: true,
    commands: ["logs", "progress"],
  }),
  goesOn: method({
    summary: "Say whether another turn, or the session's end, is sure to follow a turn",
    params: v.object({ session, after: text }),
    result: typed<boolean>(),
    access: "anyone",
    reads: true,
  }),
  summary: method({
    summary: "Say what a session has done, is doing, and is blocked on",
    params: v.object({
      session,
      minutes: v.optional(v.pipe(v.number(), v.minValue(0))),
      full: v.optional(v.boolean()),
      /** Skips the summarizer, so that the summary is built by rules alone. */
      rulesOnly: v.optional(v.boolean()),
      language: v.optional(v.picklist(LANGUAGES), "en"),
      /** The secrets in this environment are hidden from the summarizer. */
      env,
    }),
    result: typed<Summary & { written: string | null }>(),
    access: "anyone",
    reads: true,
    commands: ["summary"],
  }),
  toolCalls: method({
    summary: "List a session's latest tool calls, and count the earlier ones",
    params: v.object({ session }),
    result: typed<{ calls: TimelineCall[]; earlier: number }>(),
    access: "anyone",
    reads: true,
  }),
  screen: method({
    summary: "Read a session's screen, which is null without a terminal",
    params: v.object({ session }),
    result: typed<{ sessionId: string; screen: string | null }>(),
    access: "anyone",
    reads: true,
    commands: ["screen"],
  }),
  attachable: method({
    summary: "Check that a session has a running terminal",
    params: v.object({ session }),
    result: typed<{ sessionId: string }>(),
    access: "anyone",
    reads: true,
  }),
  view: method({
    summary: "Stream the frames of a session's terminal, and accept key input",
    params: v.object({
      session,
      viewport: v.object({ cols: v.number(), rows: v.number(), scroll: v.optional(v.number(), 0) }),
      readOnly: v.optional(v.boolean(), true),
      /**
       * Resizes the session to the viewport immediately, unless another viewer controls the size. Otherwise the resize
       * happens at the first key press.
       */
      takeSize: v.optional(v.boolean(), false),
      /** The viewer's own terminal device, which a host on the same machine then reads and draws on directly. */
      device: v.optional(v.object({ path, dev: v.number(), ino: v.nullable(v.number()) })),
      language: v.optional(v.picklist(LANGUAGES)),
      keys: v.optional(v.object({ detach: v.array(text), history: v.array(text) })),
      colours: v.optional(v.union([v.literal("ask"), v.record(text, text)])),
    }),
    result: typed<ViewEnd>(),
    items: typed<Frame>(),
    input: typed<ViewerInput>(),
    access: ({ readOnly }) => readOnly ? "anyone" : "person",
    reads: false,
    commands: ["attach"],
  }),
  cast: method({
    summary: "Read the next batch of a session's recording",
    params: v.object({ session, offset }),
    result: typed<Batch<[time: number, code: string, data: string] | { width: number; height: number }> | null>(),
    access: "anyone",
    reads: true,
    commands: ["replay"],
  }),
  jobs: method({
    summary: "List a session's jobs, or those of all running sessions",
    params: v.object({ session: v.optional(session) }),
    result: typed<Job[]>(),
    access: "anyone",
    reads: true,
    commands: ["jobs"],
  }),
  jobTail: method({
    summary: "Read the last lines of a job's log",
    params: v.object({ session, job: v.pipe(v.string(), v.regex(/^(mon|bg)_\d+$/)) }),
    result: typed<string[]>(),
    access: "anyone",
    reads: true,
  }),
  secrets: method({
    summary: "List the secrets in a session's environment, for the bots to mask",
    params: v.object({ session }),
    result: typed<string[]>(),
    access: "daemon",
    reads: true,
  }),
};
