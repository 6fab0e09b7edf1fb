import { failure } from "../i18n/failure.ts";
import type { HostApi } from "../rpc/host_api.ts";
import type { Caller, Handlers } from "../rpc/server.ts";
import type { HostedSession } from "./hosted_session.ts";
import { standingOf } from "./standing.ts";

/** These are called directly, not through the daemon: the kernel then names the real caller, and a wait outlives it. */
export function jobMethods(
  session: HostedSession,
  started: (signal: AbortSignal) => Promise<void>,
): Pick<Handlers<HostApi>, "startJob" | "stopJob" | "tool" | "mcpServing" | "goesOn"> {
  async function requireOwn(caller: Caller): Promise<void> {
    if (await standingOf(session, caller) !== "agent") throw failure("usage", "notInSession");
  }

  return {
    async startJob({ actor, ...spec }, caller) {
      const isAgent = await standingOf(session, caller) === "agent";
      await started(caller.signal);
      const { jobs } = await session.openBackground();
      return await (isAgent ? jobs.start(spec, session.asAgent, caller) : jobs.start(spec, actor, null));
    },
    async stopJob({ job }, caller) {
      await standingOf(session, caller);
      return await (await session.openBackground()).jobs.stop(job);
    },
    async tool(call, caller) {
      await requireOwn(caller);
      await started(caller.signal);
      return await (await import("./tools.ts")).callTool(session, call, caller.signal);
    },
    async mcpServing(_, caller) {
      await requireOwn(caller);
      session.injection?.onServing(caller.signal);
      return null;
    },
    goesOn: ({ after }) =>
      session.ending || session.turns.latest !== after || session.journal.view.queue.length > 0 ||
      Boolean(session.background?.willWake),
  };
}
