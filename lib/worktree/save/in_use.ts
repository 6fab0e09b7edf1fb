// A session can be started in the worktree of another session, and keep working there after that session has ended.
import { dirname, relative } from "node:path";
import { isSessionId } from "../../core/ids.ts";
import { hasEnded, type Session } from "../../core/session/session.ts";
import { Home, type SessionPaths } from "../../store/home.ts";
import { loadView } from "../../store/meta.ts";
import { realPathOf } from "../git/disk.ts";

export function homeOf({ dir }: SessionPaths): Promise<Home> {
  return Home.open(dirname(dirname(dir)));
}

/** Returns the id of the session in whose folder this one was started, if there is one. `project` is a real path. */
export function enclosingSessionId(home: Home, { project }: Session): string | null {
  const [id] = relative(realPathOf(home.sessions) ?? home.sessions, project).split("/");
  return isSessionId(id!) ? id! : null;
}

function sessionIfReadable(paths: SessionPaths): Session | undefined {
  try {
    return loadView(paths)?.session;
  } catch {
    // The daemon logs a session folder that cannot be read. Such a folder must not prevent other sessions from being
    // saved.
    return undefined;
  }
}

/** Returns the sessions that were started in the folder of the session `id` and have not ended. */
export function sessionsWorkingIn(home: Home, id: string): string[] {
  return home.hostedIds().sort().filter((other) => {
    const session = other === id ? undefined : sessionIfReadable(home.session(other));
    // A child session ends with its parent, so it is not counted separately.
    return session && !session.parent && !hasEnded(session) && enclosingSessionId(home, session) === id;
  });
}
