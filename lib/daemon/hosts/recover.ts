// Cleans up after a host that has exited or died, and closes its session if the host did not.
import { messageOf } from "../../core/async.ts";
import type { EventBody } from "../../core/session/events.ts";
import { hasEnded } from "../../core/session/session.ts";
import { closingEvents, type View } from "../../core/session/view.ts";
import { failure } from "../../i18n/failure.ts";
import { ifPresent, namesIn, removeIfPresent } from "../../os/files.ts";
import { killTree, ORPHAN_GRACE_MS } from "../../os/process/process_tree.ts";
import { endSessions } from "../../rpc/call_host.ts";
import { unresponsiveMarkerPath } from "../../rpc/liveness.ts";
import { appendAudit, auditRecord, lastAuditedDecision } from "../../store/audit.ts";
import type { Home } from "../../store/home.ts";
import { Journal } from "../../store/journal.ts";
import { dropUnfinishedLine } from "../../store/line_file.ts";
import { createHeldLock } from "../../store/lock.ts";
import { loadView } from "../../store/meta.ts";
import { enclosingSessionId, sessionsWorkingIn } from "../../worktree/save/in_use.ts";

/**
 * Writes audit lines for the requests that the closing events cancel. As in a host, the audit lines are written before
 * the events, so a process that died between the two steps may already have written some of them.
 */
function auditCancelledRequests(home: Home, { session, requests }: View, closing: EventBody[]): EventBody[] {
  try {
    for (const { type: _, ...resolution } of closing.filter((event) => event.type === "permission.resolved")) {
      const request = requests.find(({ id }) => id === resolution.requestId)!;
      if (lastAuditedDecision(home.audit, request) !== "cancelled") {
        appendAudit(home.audit, auditRecord(session.agent, request, resolution));
      }
    }
    return [];
  } catch (error) {
    const { message } = failure("failed", "cannotRecord", home.audit, messageOf(error));
    return [{ type: "session.error", message, fatal: false }];
  }
}

/**
 * Returns the events that close a dead host's session. If the host had to be killed in order to end the session, the
 * session is not marked as orphaned, because nobody wants it resumed.
 */
function deadHostClosingEvents(home: Home, view: View): EventBody[] {
  const { id } = view.session;
  const when = (["ending", "waiting"] as const).find((when) =>
    ifPresent(() => Deno.statSync(unresponsiveMarkerPath(home, id, when)))
  );
  if (!when) return closingEvents(view, "orphaned");
  const why = { type: "session.error", message: failure("failed", "hostKilled").message, fatal: true } as const;
  if (when === "waiting") return [why, ...closingEvents(view, "orphaned")];
  const exited = { type: "session.exited", reason: "killed", exitCode: null, signal: null } as const;
  return [why, ...closingEvents(view, "exited"), exited];
}

function hasUnusedWorktree(home: Home, { session }: View): boolean {
  return hasEnded(session) && session.saved?.usedBy !== undefined && !sessionsWorkingIn(home, session.id).length;
}

/**
 * Saves and removes a worktree that was kept because other sessions were using it. Returns false if the result could
 * not be recorded.
 */
async function saveKeptWorktree(home: Home, view: View): Promise<boolean> {
  const { closeWorkspace } = await import("../../worktree/workspace.ts");
  const { combineSaves } = await import("../../worktree/save/save.ts");
  const { session } = view;
  const paths = home.session(session.id);
  using journal = new Journal(paths, view);
  for (const event of await closeWorkspace(paths, session, { env: Deno.env.toObject() })) {
    if (event.type === "worktree.saved") {
      journal.record({ ...event, saved: combineSaves(session.saved!, event.saved) });
    }
  }
  return journal.finish();
}

/**
 * Releases the worktree of the session `owner` if it was kept for other sessions. Does nothing while the owner's lock
 * file exists: the owner is then running or waiting to be cleaned up, and its worktree is handled at that point.
 */
async function releaseWorktreeOf(home: Home, owner: string): Promise<void> {
  const paths = home.session(owner);
  if (!loadView(paths)?.session.saved?.usedBy) return;
  using lock = createHeldLock(paths.lock);
  if (lock) await cleanUpAfterHost(home, owner);
}

/**
 * Cleans up after a host that is gone. The caller must hold the host's lock. If the host did not close its session, the
 * session is marked as orphaned. Returns null if there is no session.
 */
export async function cleanUpAfterHost(home: Home, id: string): Promise<View | null> {
  const paths = home.session(id);
  const view = loadView(paths);
  if (view && !hasEnded(view.session)) {
    // The guardian is also killing these processes, unless it was killed too.
    await killTree({ sessionId: id, home: home.dir, ancestors: [] }, ORPHAN_GRACE_MS);
    // The child sessions may be working in this session's worktree.
    await endSessions(home, view.children);
    dropUnfinishedLine(paths.cast);
    using journal = new Journal(paths, view);
    const env = Deno.env.toObject();
    if (view.session.confined) {
      journal.record(...await (await import("../../confine/close.ts")).closeConfinement(paths, env));
    }
    const saved = await (await import("../../worktree/workspace.ts")).closeWorkspace(paths, view.session, { env });
    const closing = deadHostClosingEvents(home, view);
    journal.record(...saved, ...auditCancelledRequests(home, view, closing), ...closing);
    // The lock file is left in place, so that recovery is tried again once there is disk space.
    if (!journal.finish()) return view;
  }
  const owner = view && enclosingSessionId(home, view.session);
  if (owner) await releaseWorktreeOf(home, owner);
  // Nothing is awaited between the last check for sessions that use the worktree and the removal of the lock file, so
  // the end of such a session cannot be missed.
  while (view && hasUnusedWorktree(home, view)) if (!await saveKeptWorktree(home, view)) return view;
  // A recording's temporary file can be half a gigabyte, and would stop the next host from trimming the recording.
  for (const name of namesIn(paths.dir)) if (name.endsWith(".tmp")) removeIfPresent(`${paths.dir}/${name}`);
  // The host died before it had finished writing its first event.
  if (!view && namesIn(paths.dir).every((name) => ["events.jsonl", "host.log"].includes(name))) {
    removeIfPresent(paths.dir, { recursive: true });
  }
  for (const path of [paths.socket, paths.scratch, paths.owner, paths.lock]) removeIfPresent(path, { recursive: true });
  return view;
}
