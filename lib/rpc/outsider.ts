import { failure } from "../i18n/failure.ts";
import { ancestryOf } from "../os/processes.ts";
import { ifPresent } from "../store/files.ts";
import type { Home } from "../store/home.ts";
import type { Caller } from "./server.ts";

export function daemonPid(home: Home): number {
  return Number(ifPresent(() => Deno.readTextFileSync(home.daemon.pid)));
}

/** Whether a process is part of one of this home's sessions. One that cannot be traced counts as that. */
export async function isInsideSession(home: Home, pid: number | null): Promise<boolean> {
  // A frontend inside the daemon is a person's, even if a session happened to start that daemon.
  if (pid === Deno.pid) return false;
  const line = pid ? await ancestryOf(pid) : [];
  // So is a queued run, whose options were checked when it was added.
  if (line[0]?.serviceMark === home.dir && line[1]?.pid === daemonPid(home)) return false;
  const isLive = (id: string): boolean => ifPresent(() => Deno.statSync(home.session(id).lock)) !== null;
  // Whatever is below a host or a guardian is that session's, even with its environment wiped.
  return !line.length ||
    line.some(({ sessionMark, serviceMark }, depth) =>
      (depth > 0 && serviceMark === home.dir) || (sessionMark !== null && isLive(sessionMark))
    );
}

/** Refuses something that widens what agents may do, when it is an agent that asks. */
export async function requireOutsider(home: Home, { pid }: Caller, what: string): Promise<void> {
  if (await isInsideSession(home, pid)) throw failure("failed", "fromInsideSession", what);
}
