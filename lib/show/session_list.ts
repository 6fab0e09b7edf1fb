// What tells sessions apart in a list. Nothing here is escaped.
import { hasEnded, type Session } from "../core/session/session.ts";
import type { Catalogue } from "../i18n/en/mod.ts";
import type { Colour } from "./colours.ts";
import { age } from "./session.ts";
import { checkCell } from "./work.ts";

export interface Coloured {
  text: string;
  colour?: Colour;
}

/** Returns the last part of the path of the session's repository, or of its folder. */
export function repositoryName({ worktree, project }: Session): string {
  return (worktree?.repo ?? project).split("/").at(-1) || "/";
}

export function changesText({ changes }: Session): string {
  return changes?.files ? `+${changes.added} -${changes.removed}` : "";
}

/** Says what became of the session's work, if anything did. */
export function landedCell({ overview: words }: Catalogue, session: Session): Coloured {
  const { merged, discarded, pullRequest, tree } = session;
  if (discarded) return { text: words.discarded, colour: "dim" };
  if (session.conflicting) return { text: words.conflicts, colour: "red" };
  if (merged && (tree ?? merged.tree) === merged.tree) return { text: words.merged, colour: "green" };
  return { text: pullRequest ? words.published : "" };
}

/** Whether the session shows as unread. Any other state than these says more. */
export function isUnread({ unread, state }: Session): boolean {
  return Boolean(unread) && (state === "idle" || state === "exited");
}

export function idleText(session: Session): string {
  const isWorking = session.state === "busy" || session.state === "starting" || hasEnded(session);
  return isWorking ? "" : age(session.activeAt ?? session.startedAt);
}

/** Returns the session that started this one, or in whose worktree it was started. */
function parentOf({ parent, project }: Session): string | null {
  return parent ?? /\/sessions\/(cm_\w+)\/worktree(\/|$)/.exec(project)?.[1] ?? null;
}

/** Puts each child after its parent, and returns each session with the number of its ancestors in the list. */
export function withChildren(sessions: Session[]): [Session, number][] {
  const ids = new Set<string | null>(sessions.map(({ id }) => id));
  const children = Map.groupBy(sessions, (session) => ids.has(parentOf(session)) ? parentOf(session) : null);
  const under = (parent: string | null, depth: number): [Session, number][] =>
    (children.get(parent) ?? []).flatMap((session) => [[session, depth], ...under(session.id, depth + 1)]);
  return under(null, 0);
}

/** Returns the size of the diff, the check, and what became of the work, as far as there are any. */
export function workCells(t: Catalogue, session: Session): Coloured[] {
  const check = session.check && checkCell(t, session.check);
  return [{ text: changesText(session) }, ...check ? [check] : [], landedCell(t, session)].filter(({ text }) => text);
}

export function workText(t: Catalogue, session: Session): string {
  return workCells(t, session).map(({ text }) => text).join(" · ");
}
