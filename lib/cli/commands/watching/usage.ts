import { USAGE_GROUPS, type UsageRow } from "../../../protocol/results.ts";
import { costText, shortPath } from "../../../show/session.ts";
import type { Context } from "../../cli.ts";
import { command } from "../../parsing/command.ts";
import { duration, option } from "../../parsing/parameters.ts";
import { table } from "../../show/table.ts";

type Group = typeof USAGE_GROUPS[number];

function cellsOf(name: string, { sessions, usage, withoutCost }: UsageRow): string[] {
  const counts = [sessions, usage.input, usage.cached, usage.output].map((count) => count.toLocaleString("en"));
  return [name, ...counts, usage.cost === null ? "-" : costText(usage.cost) + (withoutCost ? "+" : "")];
}

async function usage(this: Context, { since, by = "agent" }: { since?: number; by?: Group }): Promise<void> {
  const { cli } = this;
  const { labels, overview: words } = cli.t;
  const result = await cli.client.call("usage", { sinceMs: since, by });
  cli.print(result, () => {
    const { rows, total } = result;
    if (!rows.length) return words.noUsage;
    const header = [
      by === "day" ? words.day : labels[by],
      words.sessions,
      words.input,
      words.cached,
      words.output,
      words.cost,
    ];
    return [
      table(cli, [...rows.map((row) => cellsOf(shortPath(row.key), row)), cellsOf(words.total, total)], header),
      ...total.withoutCost ? [words.withoutCost(total.withoutCost)] : [],
    ].join("\n\n");
  });
}

export const commands = {
  usage: command({
    docs: { brief: "Total the tokens and the cost of all sessions" },
    parameters: {
      flags: {
        since: option(duration, "AGE", "Count only this much time back, such as 1d"),
        by: { kind: "enum", values: USAGE_GROUPS, brief: "What to group by (default: agent)", optional: true },
      },
    },
    func: usage,
  }),
};
