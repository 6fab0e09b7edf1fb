// Identifies a calling process by its position in the process tree, which the process cannot choose.
import { isSessionId } from "../core/ids.ts";
import { hasEnded, type Session } from "../core/session/session.ts";
import { ifPresent } from "../os/files.ts";
import { ancestryOf } from "../os/process/processes.ts";
import type { Caller } from "../protocol/access.ts";
import type { Home } from "../store/home.ts";
import { loadView } from "../store/meta.ts";

export function daemonPid(home: Home): number {
  return Number(ifPresent(() => Deno.readLinkSync(home.daemon.pidLink)));
}

function hasHost(home: Home, id: string): boolean {
  return isSessionId(id) && ifPresent(() => Deno.statSync(home.session(id).lock)) !== null;
}

/** Yields the live sessions. There can be hundreds, so they are read one at a time, with the likely ones first. */
function* liveSessions(home: Home, likelyIds: string[], own: Session | undefined): Generator<Session> {
  for (const id of new Set([...likelyIds, ...home.hostedIds()])) {
    const session = id === own?.id ? own : loadView(home.session(id))?.session;
    if (session && !hasEnded(session)) yield session;
  }
}

/**
 * Returns who a process is, or null if it has ended or is not visible from here. A host passes its `own` session, so
 * that it does not have to be read from disk.
 */
export async function identifyProcess(home: Home, pid: number | null, own?: Session): Promise<Caller | null> {
  const daemon = daemonPid(home);
  // The daemon never counts as part of a session, even if an agent's command happened to start it.
  if (pid === daemon && pid > 0) return { kind: "daemon" };
  const [self, ...ancestors] = pid ? await ancestryOf(pid) : [];
  if (!self) return null;
  // A queued run acts for the person who added it. Its options were checked when it was added.
  if (self.serviceMark === home.dir && self.parent === daemon) return { kind: "person" };

  // Every descendant of a host or guardian belongs to that session, even if it has cleared its environment. The
  // session's marker variable, which a process can set for itself, counts only if there is no such ancestor.
  const service = ancestors.find(({ serviceMark }) => serviceMark === home.dir);
  const marks = [self, ...ancestors].flatMap(({ sessionMark }) => sessionMark ?? []).filter((id) => hasHost(home, id));
  if (!service && !marks.length) return { kind: "person" };
  for (const { id, permissionMode, allow, allowHosts, hostPid } of liveSessions(home, marks, own)) {
    const isMember = service
      ? hostPid === service.pid || (await ancestryOf(hostPid))[0]?.parent === service.pid
      : marks.includes(id);
    if (isMember) return { kind: "session", id, permissionMode, allow, allowHosts, isHost: hostPid === pid };
  }
  return { kind: "helper" };
}
