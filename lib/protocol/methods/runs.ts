// The methods for runs, whether immediate, queued or scheduled.
import * as v from "valibot";
import { newRunId, newScheduleId } from "../../core/ids.ts";
import { method, typed } from "../method.ts";
import {
  actor,
  callerParams,
  count,
  env,
  line,
  machine,
  path,
  remoteDir,
  runSpec,
  sessionId,
  text,
} from "../params.ts";
import type { ListedSchedule, QueuedRun, Schedule } from "../runs.ts";

const newRun = v.optional(v.pipe(text, v.regex(/^run_[0-9a-f]{12}$/)), newRunId);

export const runMethods = {
  /** `first` is null for an agent that was given as a shell command in `line`. Without `fallback`, the config's applies. */
  lineup: method({
    summary: "List a run's first agent and its fallback agents",
    params: v.object({
      agent: v.optional(text),
      line,
      fallback: v.optional(v.array(text)),
      dir: path,
      env,
      machine,
      remoteDir,
    }),
    result: typed<{ first: string | null; others: string[] }>(),
    access: "anyone",
    reads: true,
  }),
  /** The caller opens this call first, and calls `start` once its single item has arrived. */
  hold: method({
    summary: "Keep a run's session going for as long as this call is open",
    params: v.object({ session: sessionId, machine }),
    result: typed<never>(),
    items: typed<{ held: true }>(),
    access: "anyone",
    reads: false,
  }),
  queueAdd: method({
    summary: "Queue a run",
    params: v.object({
      id: newRun,
      spec: runSpec,
      after: v.optional(text),
      /** Starts the run immediately, and answers when the run has a session. */
      detached: v.optional(v.boolean()),
      ...callerParams,
    }),
    result: typed<QueuedRun>(),
    nameInRefusal: ({ detached }) => detached ? "--detach" : "queue add",
    access: "person",
    reads: false,
    commands: ["queue add"],
  }),
  /**
   * Paused runs that were added with exactly this `env` get their environment back, as in `queueAdd` and `queueWait`.
   */
  queueList: method({
    summary: "List the waiting, running and ended runs",
    params: v.object({ env: v.optional(env) }),
    result: typed<QueuedRun[]>(),
    access: "anyone",
    reads: true,
    commands: ["queue list"],
  }),
  queueWait: method({
    summary: "Wait for a run to end",
    params: v.object({ run: text, env: v.optional(env) }),
    result: typed<QueuedRun>(),
    access: "anyone",
    reads: true,
  }),
  queueResume: method({
    summary: "Resume one paused run, or all, with the given environment variables",
    params: v.object({ run: v.optional(text), env, umask: count }),
    result: typed<QueuedRun[]>(),
    access: "person",
    reads: false,
    commands: ["queue resume"],
  }),
  queueCancel: method({
    summary: "Cancel a waiting run, or stop a running one",
    params: v.object({ run: text }),
    result: typed<QueuedRun>(),
    access: "anyone",
    reads: false,
    commands: ["queue cancel"],
  }),
  scheduleAdd: method({
    summary: "Repeat a run at the times of a cron expression",
    params: v.object({
      id: v.optional(v.pipe(text, v.regex(/^sch_[0-9a-f]{12}$/)), newScheduleId),
      cron: v.pipe(text, v.maxLength(200)),
      timezone: v.optional(text, () => Intl.DateTimeFormat().resolvedOptions().timeZone),
      spec: runSpec,
      env,
      actor,
    }),
    result: typed<Schedule>(),
    access: "person",
    reads: false,
    commands: ["schedule add"],
  }),
  scheduleList: method({
    summary: "List the schedules",
    params: v.object({}),
    result: typed<ListedSchedule[]>(),
    access: "anyone",
    reads: true,
    commands: ["schedule list"],
  }),
  scheduleRun: method({
    summary: "Queue a schedule's run now",
    params: v.object({ id: newRun, schedule: text, actor }),
    result: typed<QueuedRun>(),
    access: "person",
    reads: false,
    commands: ["schedule run"],
  }),
  scheduleRemove: method({
    summary: "Remove a schedule",
    params: v.object({ schedule: text }),
    result: typed<Schedule>(),
    access: "anyone",
    reads: false,
    commands: ["schedule remove"],
  }),
};
