import { type Session, STATE_BADGES } from "../../lib/core/session/session.ts";
import type { Size } from "../../lib/core/terminal/frame.ts";
import { badge } from "../../lib/show/colours.ts";
import { costText } from "../../lib/show/session.ts";
import { idleText, isUnread, repositoryName, withChildren, workCells } from "../../lib/show/session_list.ts";
import { agentText, stateText } from "../../lib/show/machine.ts";
import type { Wording } from "../context.ts";
import { labelOf, needsPerson, UNREAD_BADGE } from "../session_tabs.ts";
import { fitToWidth, gap, type Row, rowWidth, span, truncate } from "../text/row.ts";
import { highlightRow } from "./list.ts";

const SIDEBAR_WIDTH = 44;
/** The sidebar is shown only if the session keeps this many columns. */
const MIN_PANE_WIDTH = 100;

export function sidebarWidth(cols: number): number {
  return cols - SIDEBAR_WIDTH >= MIN_PANE_WIDTH ? SIDEBAR_WIDTH : 0;
}

/** Groups sessions by repository. Those that need a person come first, in a group with the key null. */
export function sidebarGroups(sessions: Session[]): [repository: string | null, [Session, depth: number][]][] {
  const waiting = sessions.filter(needsPerson);
  const groups = new Map<string, [string | null, [Session, number][]]>();
  if (waiting.length) groups.set("", [null, withChildren(waiting)]);
  let repository = "";
  for (const entry of withChildren(sessions.filter((session) => !needsPerson(session)))) {
    const [session, depth] = entry;
    if (!depth) repository = session.worktree?.repo ?? session.project;
    if (!groups.has(repository)) groups.set(repository, [repositoryName(session), []]);
    groups.get(repository)![1].push(entry);
  }
  return [...groups.values()];
}

function entryRows({ t }: Wording, session: Session, depth: number, width: number): Row[] {
  const { colour } = badge(session);
  const mark = isUnread(session)
    ? span(UNREAD_BADGE, "cyan")
    : span(STATE_BADGES[session.state], ...colour ? [colour] : []);
  const indent = gap(1 + 2 * Math.min(depth, 3));
  const title = [session.name, session.title].filter(Boolean).join(": ") || labelOf(session);
  const idle = [span(` ${idleText(session)} `, "dim")];
  const facts = [
    { text: agentText(session) },
    ...session.unreachable ? [{ text: stateText(t, session), colour: "red" as const }] : [],
    ...needsPerson(session) ? [{ text: repositoryName(session) }] : [],
    ...workCells(t, session),
    ...session.usage.cost ? [{ text: costText(session.usage.cost) }] : [],
  ].flatMap((
    cell,
    index,
  ) => [span(index ? " · " : "  ", "dim"), span(cell.text, "colour" in cell && cell.colour || "dim")]);
  const first = [indent, mark, span(` ${title}`, ...session.unread || needsPerson(session) ? ["bold" as const] : [])];
  return [[...fitToWidth(first, width - rowWidth(idle)), ...idle], truncate([indent, ...facts], width)];
}

/** The list of sessions beside the pane. It scrolls only as far as needed to show the selected one. */
export class Sidebar {
  #top = 0;
  #selected?: string;
  /** The session on each row. */
  #owners: (string | null)[] = [];

  sessionAt(y: number): string | null {
    return this.#owners[this.#top + y] ?? null;
  }

  scroll(rows: number): void {
    this.#top += rows;
  }

  render(wording: Wording, sessions: Session[], selected: string | undefined, { cols, rows }: Size): Row[] {
    const width = cols - 1;
    // Only the rows in view are laid out.
    const lines: [owner: string | null, () => Row][] = [];
    for (const [repository, group] of sidebarGroups(sessions)) {
      const heading = repository === null
        ? span(` ${wording.words.needsYou}`, "bold", "yellow")
        : span(` ${repository}`, "bold");
      if (lines.length) lines.push([null, () => []]);
      lines.push([null, () => [heading, span(` ${group.length}`, "dim")]]);
      for (const [session, depth] of group) {
        for (const part of [0, 1]) lines.push([session.id, () => entryRows(wording, session, depth, width)[part]!]);
      }
    }
    this.#owners = lines.map(([owner]) => owner);
    if (selected !== this.#selected) {
      const at = this.#owners.indexOf(selected ?? "");
      this.#top = Math.max(at + 2 - rows, Math.min(this.#top, at - 1));
    }
    this.#selected = selected;
    this.#top = Math.max(0, Math.min(this.#top, lines.length - rows));
    return Array.from({ length: rows }, (_, y) => {
      const [owner, row] = lines[this.#top + y] ?? [null, () => []];
      const border = y === 0 && this.#top ? "↑" : y === rows - 1 && this.#top + rows < lines.length ? "↓" : "│";
      return [span(border, "dim"), ...owner === selected ? highlightRow(row(), width) : row()];
    });
  }
}
