import { hasEnded, type Session } from "../../core/session/session.ts";
import type { Catalogue } from "../../i18n/en/mod.ts";
import { badge } from "../../show/colours.ts";
import { stateText } from "../../show/machine.ts";
import { costText, exitText, localTime } from "../../show/session.ts";
import { changesText, idleText, isUnread, landedCell, repositoryName, withChildren } from "../../show/session_list.ts";
import { checkCell } from "../../show/work.ts";
import type { Cli } from "../cli.ts";
import { type Cell, type Column, fittedTable } from "./table.ts";

function stateCell(t: Catalogue, session: Session): Cell {
  const { state, pending, unreachable } = session;
  if (unreachable) return stateText(t, session);
  if (isUnread(session)) return { text: t.overview.unread, colour: "cyan" };
  return pending > 1 ? `${t.states[state]} (${pending})` : t.states[state];
}

/** Returns the table of `list` or `history`. */
export function sessionTable(cli: Cli, sessions: Session[]): string {
  const { t, t: { labels, overview } } = cli;
  const rows = withChildren(sessions);
  const column = (
    heading: string,
    cell: (session: Session, depth: number) => Cell,
    fit: Partial<Column> = {},
  ): Column => ({
    heading,
    cells: rows.map(([session, depth]) => cell(session, depth)),
    ...fit,
  });
  const isOneRepository =
    new Set(rows.filter(([, depth]) => !depth).map(([session]) => repositoryName(session))).size === 1;
  return fittedTable(cli, [
    column("", badge),
    column(labels.id, ({ id }, depth) => depth ? `${"  ".repeat(depth - 1)}└ ${id}` : id),
    column(labels.name, ({ name }) => name ?? "", { minWidth: 10, rank: 8 }),
    column(t.machines.labels.machine, ({ machine }) => machine ?? ""),
    column(labels.agent, ({ agent }) => agent, { rank: 7 }),
    column(labels.mode, ({ mode }) => mode, { rank: 1 }),
    column(labels.state, (session) => stateCell(t, session)),
    column(labels.title, ({ title }) => title ?? "", { minWidth: 20 }),
    column(labels.project, (session, depth) => depth ? "" : repositoryName(session), {
      minWidth: 12,
      rank: isOneRepository ? 2 : 6,
    }),
    column(labels.lines, changesText, { rank: 9 }),
    column(labels.check, ({ check }) => check ? checkCell(t, check) : "", { rank: 10 }),
    column(overview.work, (session) => landedCell(t, session), { rank: 11 }),
    column(overview.idle, idleText, { rank: 5 }),
    column(overview.cost, ({ usage }) => costText(usage.cost), { rank: 4 }),
    column(labels.exit, (session) => hasEnded(session) ? exitText(session) : "", { rank: 3 }),
    column(labels.ended, ({ endedAt }) => endedAt ? localTime(endedAt).slice(0, -3) : "", { rank: 5 }),
  ]);
}
