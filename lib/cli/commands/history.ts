import type { Context } from "../cli.ts";
import { badge, exitText, localTime, shortPath } from "../show/session.ts";
import { table } from "../show/table.ts";

export default async function history(this: Context): Promise<void> {
  const { cli } = this;
  const sessions = await cli.client.call("history", {});
  cli.print(sessions, () => {
    const { labels: l, states, noHistory } = cli.t;
    const rows = sessions.map((
      s,
    ) => [
      badge(s),
      s.id,
      s.name ?? "-",
      s.agent,
      s.mode,
      states[s.state],
      exitText(s),
      shortPath(s.dir),
      localTime(s.endedAt ?? s.startedAt),
    ]);
    return rows.length
      ? table(cli, rows, ["", l.id, l.name, l.agent, l.mode, l.state, l.exit, l.workspace, l.ended])
      : noHistory;
  });
}
