import type { Context } from "../cli.ts";
import { age, badge, shortPath } from "../show/session.ts";
import { table } from "../show/table.ts";

export default async function list(this: Context): Promise<void> {
  const { cli } = this;
  const sessions = await cli.client.call("list", {});
  cli.print(sessions, () => {
    const { labels: l, states, noSessions } = cli.t;
    const rows = sessions.map((
      s,
    ) => [
      badge(s),
      s.id,
      s.name ?? "-",
      s.agent,
      s.mode,
      states[s.state],
      `${s.pending}`,
      shortPath(s.project) + (s.worktree ? ` (${cli.t.labels.worktree})` : ""),
      age(s.startedAt),
    ]);
    return rows.length
      ? table(cli, rows, ["", l.id, l.name, l.agent, l.mode, l.state, l.pending, l.workspace, l.age])
      : noSessions;
  });
}
