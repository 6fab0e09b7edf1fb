import { failure } from "../i18n/failure.ts";
import { ancestryOf } from "../os/processes.ts";
import { isInsideSession } from "../rpc/outsider.ts";
import type { Caller } from "../rpc/server.ts";
import type { HostedSession } from "./hosted_session.ts";

/** Whether a caller is part of this session, or a person outside all sessions. Any other is refused. */
export async function standingOf({ home, spec }: HostedSession, { pid }: Caller): Promise<"agent" | "person"> {
  if (!await isInsideSession(home, pid)) return "person";
  const line = pid ? await ancestryOf(pid) : [];
  // The nearest host or guardian decides. The mark, which a process can set for itself, counts only without one.
  const keeper = line.slice(1).find(({ serviceMark }) => serviceMark === home.dir);
  const own = keeper ? [Deno.pid, Deno.ppid].includes(keeper.pid) : line.some((one) => one.sessionMark === spec.id);
  if (!own) throw failure("failed", "notOwnSession", spec.id);
  return "agent";
}
