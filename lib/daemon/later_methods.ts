import type { DaemonApi } from "../rpc/daemon_api.ts";
import type { Handlers } from "../rpc/server.ts";
import type { Later } from "./later.ts";

type LaterApi = Pick<DaemonApi, Extract<keyof DaemonApi, `queue${string}` | `schedule${string}`>>;

/** The calls about the queue and schedules, which are loaded at the first. */
export function laterMethods(open: () => Promise<Later>): Handlers<LaterApi> {
  return {
    async queueAdd({ id, after = null, detached = false, actor, ...params }) {
      const later = await open();
      const { env, umask } = params;
      const spec = later.checked(params);
      const run = later.queue.add({ id, spec, after, schedule: null, detached, actor }, { env, umask });
      return detached ? await later.queue.begun(id) : run;
    },
    queueList: async () => (await open()).queue.list(),
    queueWait: async ({ run }, { signal }) => (await open()).queue.ended(run, signal),
    queueCancel: async ({ run }, { signal }) => (await open()).queue.cancel(run, signal),
    async scheduleAdd({ env, ...schedule }) {
      const later = await open();
      return later.schedules.add({ ...schedule, spec: later.checked({ spec: schedule.spec, env }) });
    },
    scheduleList: async () => (await open()).schedules.list(),
    scheduleRemove: async ({ schedule }) => (await open()).schedules.remove(schedule),
  };
}
