import type { Handlers } from "../../protocol/method.ts";
import type { DaemonApi } from "../../protocol/mod.ts";
import { checkPrograms } from "./check_programs.ts";
import type { Queue } from "./queue.ts";
import type { Scheduler } from "./scheduler.ts";

type SchedulerApi = Pick<
  DaemonApi,
  Extract<Exclude<keyof DaemonApi, "queued">, `queue${string}` | `schedule${string}`>
>;

/** Returns the handlers for the queue and schedule methods. The scheduler is loaded at the first such call. */
export function schedulerMethods(loadScheduler: () => Promise<Scheduler>): Handlers<SchedulerApi> {
  const queueFor = async (env?: Record<string, string>): Promise<Queue> => {
    const { queue } = await loadScheduler();
    await queue.restored;
    if (env) await queue.resumeMatching(env);
    return queue;
  };
  return {
    async queueAdd({ id, after = null, detached = false, actor, ...params }) {
      const { env, umask } = params;
      const scheduler = await loadScheduler();
      const spec = scheduler.validateSpec(params);
      // A detached run needs no check: it starts at once, and its caller is told whether that worked.
      if (!detached) checkPrograms(scheduler.home, spec, env);
      const queue = await queueFor(env);
      const run = queue.add({ id, spec, after, schedule: null, detached, actor }, { env, umask });
      await queue.waitUntilEnvsHeld([id]);
      return detached ? await queue.waitForStart(id) : run;
    },
    queueList: async ({ env }) => (await queueFor(env)).list(),
    queueWait: async ({ run, env }, { signal }) => (await queueFor(env)).waitForEnd(run, signal),
    queueResume: async ({ run, ...login }) => (await queueFor()).resume(run, login),
    queueCancel: async ({ run }, { signal }) => (await queueFor()).cancel(run, signal),
    async scheduleAdd({ env, ...schedule }) {
      const scheduler = await loadScheduler();
      const spec = scheduler.validateSpec({ spec: schedule.spec, env });
      await scheduler.checkScheduledPrograms(spec);
      return scheduler.schedules.add({ ...schedule, spec });
    },
    scheduleList: async () => (await loadScheduler()).schedules.list(),
    scheduleRun: async ({ schedule, ...run }) => (await loadScheduler()).schedules.runNow(schedule, run),
    scheduleRemove: async ({ schedule }) => (await loadScheduler()).schedules.remove(schedule),
  };
}
