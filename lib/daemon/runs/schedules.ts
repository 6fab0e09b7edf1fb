import { Cron } from "croner";
import { messageOf } from "../../core/async.ts";
import { findByIdOrPrefix, newRunId } from "../../core/ids.ts";
import { type Failure, failure } from "../../i18n/failure.ts";
import type { ListedSchedule, QueuedRun, Schedule } from "../../protocol/runs.ts";
import type { Home } from "../../store/home.ts";
import type { Log } from "../../store/log.ts";
import { RecordStore } from "../../store/records.ts";
import type { Queue } from "./queue.ts";

const MAX_SCHEDULES = 100;
/** Schedules are polled, because a timer set for the exact time would be late by however long the machine slept. */
const POLL_MS = 500;
/** A run that was missed while the daemon was down is started once, unless it was due longer ago than this. */
const CATCH_UP_MS = 3_600_000;

/** As in cron, no run is repeated if the clock is set back by less than this. A larger step counts as a correction. */
const CLOCK_CORRECTION_MS = 3 * 3_600_000;

function nextAfter({ cron, timezone }: Pick<Schedule, "cron" | "timezone">, time: number): Date | null {
  return new Cron(cron, { timezone }).nextRun(new Date(time));
}

/**
 * Returns a new schedule's first due time. The cron parser's errors are replaced, because they are in English and
 * describe its internals.
 */
function firstDueTime({ cron, timezone }: Pick<Schedule, "cron" | "timezone">): Date {
  const attempt = (cron: string, refusal: Failure): Date | null => {
    try {
      return nextAfter({ cron, timezone }, Date.now());
    } catch {
      throw refusal;
    }
  };
  attempt("* * * * *", failure("usage", "noSuchTimeZone", timezone));
  const next = attempt(cron, failure("usage", "badCron", cron));
  if (!next) throw failure("usage", "cronNeverComes", cron);
  return next;
}

/** Adds each schedule's run to the queue when it is due. */
export class Schedules {
  #records: RecordStore<Schedule>;
  #all: Map<string, Schedule>;
  #queue: Queue;
  #log: Log;
  /**
   * The time of the last check. It starts in the future, because the clock may have been set back while no daemon ran.
   */
  #lastPollAt = Infinity;
  #timer = setInterval(() => this.#enqueueDueRuns(), POLL_MS);

  constructor(home: Home, queue: Queue, log: Log) {
    this.#records = new RecordStore(home.schedules);
    this.#all = new Map(this.#records.all().map((schedule) => [schedule.id, schedule]));
    this.#queue = queue;
    this.#log = log;
  }

  /** Adds a schedule. Adding the same id again has no effect. */
  add(wanted: Pick<Schedule, "id" | "cron" | "timezone" | "spec" | "actor">): Schedule {
    if (this.#all.has(wanted.id)) return this.#all.get(wanted.id)!;
    if (this.#all.size >= MAX_SCHEDULES) throw failure("failed", "tooManySchedules", MAX_SCHEDULES);
    const next = firstDueTime(wanted);
    const addedAt = new Date().toISOString();
    return this.#save({ ...wanted, addedAt, nextAt: next.toISOString(), nextRun: newRunId(), lastRun: null });
  }

  list(): ListedSchedule[] {
    return [...this.#all.values()].sort((a, b) => a.addedAt.localeCompare(b.addedAt)).map((schedule) => {
      const run = schedule.lastRun ? this.#queue.get(schedule.lastRun) : null;
      const lastOutcome = run && { status: run.status, endedAt: run.endedAt, error: run.error?.message ?? null };
      return { ...schedule, lastOutcome };
    });
  }

  /** Queues a schedule's run now, and leaves its next due time as it is. Using the same id again has no effect. */
  runNow(selector: string, { id, actor }: Pick<QueuedRun, "id" | "actor">): QueuedRun {
    const schedule = this.#find(selector);
    const { spec, lastRun } = schedule;
    if (lastRun && lastRun !== id && this.#queue.isActive(lastRun)) {
      throw failure("failed", "scheduleStillRuns", schedule.id, lastRun);
    }
    const run = this.#queue.add({ id, spec, after: null, schedule: schedule.id, detached: false, actor }, null);
    // `lastAt` stays as it is, because it says which due times have had their run.
    this.#save({ ...schedule, lastRun: id });
    return run;
  }

  remove(selector: string): Schedule {
    const schedule = this.#find(selector);
    this.#records.remove(schedule.id);
    this.#all.delete(schedule.id);
    return schedule;
  }

  stop(): void {
    clearInterval(this.#timer);
  }

  #find(selector: string): Schedule {
    const schedule = this.#all.get(findByIdOrPrefix([...this.#all.keys()], selector) ?? "");
    if (!schedule) throw failure("not_found", "noSuchSchedule", selector);
    return schedule;
  }

  #save(schedule: Schedule): Schedule {
    this.#records.write(schedule);
    this.#all.set(schedule.id, schedule);
    return schedule;
  }

  #enqueueDueRuns(): void {
    const now = Date.now();
    if (now < this.#lastPollAt) this.#all.forEach((schedule) => this.#recomputeDueTime(schedule, now));
    this.#lastPollAt = now;
    for (const schedule of this.#all.values()) {
      if (schedule.nextAt === null || Date.parse(schedule.nextAt) > now) continue;
      const moved = { ...schedule, nextAt: nextAfter(schedule, now)?.toISOString() ?? null, nextRun: newRunId() };
      try {
        const lastRun = this.#enqueue(schedule, now);
        this.#save({ ...moved, ...lastRun && { lastRun, lastAt: new Date(now).toISOString() } });
      } catch (error) {
        this.#log(`${schedule.id} missed a run: ${messageOf(error)}`);
        this.#all.set(schedule.id, moved);
      }
    }
  }

  /**
   * Recomputes a schedule's next due time after the clock has been set back, because an earlier time may now come
   * first.
   */
  #recomputeDueTime(schedule: Schedule, now: number): void {
    const next = nextAfter(schedule, now);
    if (!next || (schedule.nextAt !== null && Date.parse(schedule.nextAt) <= next.getTime())) return;
    const nextAt = next.toISOString();
    const ranAt = Date.parse(schedule.lastAt ?? "");
    const hasRun = next.getTime() <= ranAt && Number(nextAfter(schedule, next.getTime()) ?? Infinity) > ranAt;
    if (hasRun && next.getTime() - now < CLOCK_CORRECTION_MS) return;
    this.#log(`The clock was set back, so ${schedule.id} is next due at ${nextAt}`);
    // The file is updated when the schedule next runs. A daemon that starts before then computes the time again.
    this.#all.set(schedule.id, { ...schedule, nextAt });
  }

  #enqueue(schedule: Schedule, now: number): string | null {
    const { id, spec, actor, nextAt, nextRun, lastRun } = schedule;
    const recent = nextAfter(schedule, now - CATCH_UP_MS);
    const skipReason = !recent || recent.getTime() > now
      ? "the daemon was not running then"
      : lastRun && this.#queue.isActive(lastRun) && `${lastRun} has not ended`;
    if (!skipReason) {
      return this.#queue.add({ id: nextRun, spec, after: null, schedule: id, detached: false, actor }, null).id;
    }
    this.#log(`${id} skips ${nextAt}: ${skipReason}`);
    return null;
  }
}
