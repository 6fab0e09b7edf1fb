// Adds events to a session's log from outside: through its host, or if it has ended, directly.
import { hasEnded } from "../../core/session/session.ts";
import type { WorkEvent } from "../../core/session/work.ts";
import { Failure, failure } from "../../i18n/failure.ts";
import { Journal } from "../../store/journal.ts";
import { createHeldLock } from "../../store/lock.ts";
import { loadView } from "../../store/meta.ts";
import { changeSession } from "./forward.ts";
import type { Sessions } from "./sessions.ts";

/** Returns false if a host has the session. Nothing is awaited, so no other call sees the lock file. */
function recordInEnded({ home }: Sessions, id: string, events: WorkEvent[]): boolean {
  const paths = home.session(id);
  using lock = createHeldLock(paths.lock);
  if (!lock) return false;
  try {
    using journal = new Journal(paths, loadView(paths)!);
    journal.record(...events);
    if (!journal.finish()) throw failure("failed", "cannotRecord", paths.events, "the disk is full");
    return true;
  } finally {
    Deno.removeSync(paths.lock);
  }
}

export async function recordEvents(
  sessions: Sessions,
  id: string,
  events: WorkEvent[],
  signal: AbortSignal,
): Promise<void> {
  while (events.length) {
    // A host that is being launched would take the lock file for that of another host.
    await sessions.resuming.get(id)?.catch(() => "its caller reports it");
    const found = await sessions.find(id);
    const { view, link } = found;
    if (!link && !sessions.resuming.has(id) && recordInEnded(sessions, id, events)) return;
    if (!link) continue;
    try {
      if (!hasEnded(view.session)) {
        return void await changeSession(found, (host) => host.call("record", { events }, signal));
      }
    } catch (error) {
      // A host of version 0.1.0 cannot record these.
      if (Failure.from(error).is("otherProtocol")) return;
      if (!Failure.from(error).is("sessionEnded")) throw error;
    }
    await link.until(() => link.gone || link.closeError !== null || link.view!.seq > view.seq, signal);
    if (link.closeError) throw link.closeError;
  }
}
