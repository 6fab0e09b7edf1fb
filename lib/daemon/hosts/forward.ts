// Forwards calls to a session's host, and handles the case that the host has gone.
import { Failure, failure } from "../../i18n/failure.ts";
import type { ResultWithView } from "../../protocol/host_methods.ts";
import { Disconnected } from "../../protocol/messages.ts";
import type { HostLink } from "./host_link.ts";
import type { FoundSession } from "./sessions.ts";

/**
 * A host that cannot be reached is normally about to exit. If it is still alive after this long, it lost its socket.
 */
const HOST_EXIT_TIMEOUT_MS = 10_000;

/**
 * Makes a call to a host. Returns undefined if there is no host. If the host dies during the call, returns undefined
 * once the daemon has cleaned up after it.
 */
export async function unlessHostGone<T>(
  link: HostLink | null,
  call: (link: HostLink) => Promise<T>,
): Promise<T | undefined> {
  try {
    return link ? await call(link) : undefined;
  } catch (error) {
    if (!(error instanceof Disconnected)) throw error;
    if (!await link!.changes.within(HOST_EXIT_TIMEOUT_MS, () => link!.dead)) {
      throw failure("timeout", "hostSilent", link!.id, link!.view?.session.hostPid ?? 0);
    }
    // This wait has no time limit, because saving the session's worktree can take any amount of time.
    await link!.changes.until(() => link!.gone);
    return undefined;
  }
}

/** Makes a call that changes a live session, and updates the daemon's view so that the next call sees the change. */
export async function changeSession<T>(
  found: FoundSession,
  call: (link: HostLink) => Promise<ResultWithView<T>>,
): Promise<T> {
  const changed = await callLiveHost(found, call);
  found.link!.update(changed.view);
  return changed.result;
}

/**
 * Updates the daemon's view after a call whose answer has no view, so that the next call sees what that one saw. A host
 * that has gone, or is of a version without this call, leaves the view to the daemon's `watch`.
 */
export async function catchUp(link: HostLink | null, signal: AbortSignal): Promise<void> {
  if (!link?.running) return;
  try {
    link.update((await link.call("latestView", {}, signal)).view);
  } catch (error) {
    if (!(error instanceof Disconnected) && !Failure.from(error).is("otherProtocol")) throw error;
  }
}

/** Makes a call that only a live session can answer. */
export async function callLiveHost<T>({ view, link }: FoundSession, call: (link: HostLink) => Promise<T>): Promise<T> {
  const answer = await unlessHostGone(link, call);
  if (answer === undefined) throw failure("failed", "sessionEnded", view.session.id);
  return answer;
}
