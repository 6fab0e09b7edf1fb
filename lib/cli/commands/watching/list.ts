import { age, shortPath } from "../../../show/session.ts";
import { checkCell } from "../../../show/work.ts";
import type { Context } from "../../cli.ts";
import { command } from "../../parsing/command.ts";
import { sessionCells, sessionHeader } from "../../show/session_row.ts";
import { table } from "../../show/table.ts";

async function list(this: Context): Promise<void> {
  const { cli } = this;
  const sessions = await cli.client.call("list", {});
  cli.print(sessions, () => {
    const { labels: l, noSessions } = cli.t;
    const hasChecks = sessions.some(({ check }) => check);
    const rows = sessions.map((s) => [
      ...sessionCells(cli.t, s),
      `${s.pending}`,
      ...hasChecks ? [checkCell(cli.t, s.check)] : [],
      shortPath(s.project) + (s.worktree ? ` (${cli.t.labels.worktree})` : ""),
      age(s.startedAt),
    ]);
    return rows.length
      ? table(cli, rows, [...sessionHeader(cli.t), l.pending, ...hasChecks ? [l.check] : [], l.workspace, l.age])
      : noSessions;
  });
}

export const commands = {
  list: command({
    docs: { brief: "List the running sessions" },
    parameters: {},
    func: list,
  }),
};
