// The part of a session's state that is about its work, computed from its events.
import type { SessionEvent } from "./events.ts";
import type { Session } from "./session.ts";
import { titleOf } from "./work.ts";

const MAX_NOTES = 10;

export interface WorkView {
  session: Session;
  /** The running turn. */
  turn: string | null;
  /** When the running turn started. */
  turnSince?: string;
  /** The turn whose automatic check is due or running. No other turn starts meanwhile. */
  checking?: string;
  /** What the agent will be told along with its next message. */
  notes?: string[];
}

function setBranch(session: Session, branch: string | null): void {
  session.branch = branch;
  if (branch) session.worktree = { ...session.worktree!, branch };
}

/** Applies one event in place. It has to see the view before `turn` is updated. */
export function applyWorkEvent(view: WorkView, event: SessionEvent): void {
  const { session } = view;
  if ("note" in event && event.note) view.notes = [...view.notes?.slice(1 - MAX_NOTES) ?? [], event.note];
  switch (event.type) {
    case "message.user":
    case "session.briefed": {
      const title = session.title ?? (event.type === "message.user" ? titleOf(event.text) : event.title);
      if (title) session.title = title;
      break;
    }
    case "turn.started":
      session.turns = event.number ?? (session.turns ?? 0) + 1;
      view.turnSince = event.ts;
      delete view.checking;
      if (event.told) delete view.notes;
      break;
    case "turn.finished":
      if (view.turn !== event.turnId) break;
      session.workedMs = (session.workedMs ?? 0) +
        Math.max(0, Date.parse(event.ts) - Date.parse(view.turnSince ?? event.ts));
      if (session.conflicts && event.status === "completed") delete session.conflicting;
      if (session.autoCheck && event.status === "completed") view.checking = event.turnId;
      break;
    case "check.started":
      session.check = { command: event.command, tree: null, status: "running", stale: false };
      break;
    case "check.finished":
      session.check = { command: event.command, tree: event.tree, status: event.status, stale: false };
      if (view.checking === event.turnId) delete view.checking;
      break;
    case "work.changed":
      session.tree = event.tree;
      session.changes = event.changes;
      break;
    case "work.conflicted":
      session.conflicting = true;
      break;
    case "work.synced":
      session.conflicting = event.conflicts.length ? true : undefined;
      if (event.conflicts.length) session.conflicts = [...new Set([...session.conflicts ?? [], ...event.conflicts])];
      break;
    case "work.merged":
      session.merged = { commit: event.commit, into: event.into, tree: event.tree, squash: event.squash };
      delete session.conflicts;
      delete session.conflicting;
      break;
    case "work.published":
      session.pullRequest = { url: event.url, remote: event.remote, branch: event.branch, commit: event.commit };
      break;
    case "work.discarded":
      session.discarded = true;
      delete session.unread;
      break;
    case "worktree.saved":
      session.saved = event.saved;
      if (event.saved.unchanged) setBranch(session, null);
      break;
    case "worktree.branch":
      setBranch(session, event.branch);
      break;
    case "session.resumed":
      delete session.discarded;
      delete view.checking;
      break;
  }
  const { check, tree } = session;
  if (!check) return;
  // Outside a repository, any later turn may have changed the files.
  const isUnknown = check.status !== "running" && (check.stale || event.type === "turn.started");
  session.check = { ...check, stale: check.tree === null ? isUnknown : tree !== undefined && tree !== check.tree };
}
