import { callerEnv } from "../../../os/self.ts";
import { badge } from "../../../show/colours.ts";
import { comparedCells, comparedHeader } from "../../../show/work.ts";
import type { Context, NoFlags } from "../../cli.ts";
import { command } from "../../parsing/command.ts";
import { SESSIONS } from "../../parsing/parameters.ts";
import { table } from "../../show/table.ts";

async function compare(this: Context, _: NoFlags, ...sessions: string[]): Promise<void> {
  const { cli } = this;
  const { t } = cli;
  const results = await cli.client.call("compare", { sessions, env: callerEnv() });
  const rows = results.map((row) => [badge(row), row.id, row.name ?? "-", row.agent, ...comparedCells(t, row)]);
  cli.print(results, () => table(cli, rows, ["", t.labels.id, t.labels.name, t.labels.agent, ...comparedHeader(t)]));
}

export const commands = {
  compare: command({
    docs: { brief: "Compare sessions' work: files, lines, check, time and tokens" },
    parameters: { positional: SESSIONS },
    func: compare,
    completesEndedSessions: true,
  }),
};
