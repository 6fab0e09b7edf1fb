import { hasEnded } from "../core/session.ts";
import { closingEvents, type View } from "../core/view.ts";
import { killTree, ORPHAN_GRACE_MS } from "../os/process_tree.ts";
import { endSessions } from "../rpc/call_host.ts";
import { appendAudit } from "../store/audit.ts";
import { removeIfPresent } from "../store/files.ts";
import type { Home } from "../store/home.ts";
import { Journal } from "../store/journal.ts";
import { dropUnfinishedLine } from "../store/line_file.ts";
import { loadView } from "../store/meta.ts";

/**
 * Clears up after a host that is gone; the caller holds its lock. If the host did not close its session, the session
 * becomes an orphan. Returns null when there is no session.
 */
export async function recover(home: Home, id: string): Promise<View | null> {
  const paths = home.session(id);
  const view = loadView(paths);
  if (view && !hasEnded(view.session)) {
    // The guardian is doing the same, unless it was killed too.
    await killTree({ sessionId: id, home: home.dir, ancestors: [] }, ORPHAN_GRACE_MS);
    // They may be at work in its worktree.
    await endSessions(home, view.children);
    dropUnfinishedLine(paths.cast);
    const journal = new Journal(paths, view);
    const saved = await (await import("../worktree/workspace.ts")).closeWorkspace(paths, view.session, {
      env: Deno.env.toObject(),
    });
    const closing = closingEvents(view, "orphaned");
    const { requests } = view;
    journal.record(...saved, ...closing);
    journal.close();
    // The lock stays, so that this is tried again once the disk has room.
    if (!journal.written) return view;
    for (const { type: _, ...resolution } of closing.filter((event) => event.type === "permission.resolved")) {
      appendAudit(home.audit, view.session.agent, requests.find(({ id }) => id === resolution.requestId)!, resolution);
    }
  }
  for (const path of [paths.socket, paths.scratch, paths.lock]) removeIfPresent(path, { recursive: true });
  return view;
}
