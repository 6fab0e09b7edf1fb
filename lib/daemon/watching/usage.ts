import { addUsage, emptyUsage, type Session, type Usage } from "../../core/session/session.ts";
import type { Params, Result } from "../../protocol/method.ts";
import type { DaemonApi } from "../../protocol/mod.ts";
import type { UsageRow } from "../../protocol/results.ts";
import { digestOf, logSizeSince } from "../../store/derived/digest.ts";
import type { Sessions } from "../hosts/sessions.ts";

/** Usage is kept by the minute, and a minute counts if any of it is in the range. */
const MINUTE_MS = 60_000;

type Entry = { session: Session; at: number; usage: Usage };

function localDay(at: number): string {
  return new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

function rowOf(key: string, entries: Entry[]): UsageRow {
  const usage = emptyUsage();
  for (const entry of entries) addUsage(usage, entry.usage);
  // Some agents report the tokens of each step, and the cost only with the last.
  const sessions = [...Map.groupBy(entries, ({ session }) => session.id).values()];
  const withoutCost = sessions.filter((own) => own.every(({ usage }) => usage.cost === null)).length;
  return { key, sessions: sessions.length, usage, withoutCost };
}

export async function usage(
  sessions: Sessions,
  { sinceMs, by }: Params<DaemonApi, "usage">,
): Promise<Result<DaemonApi, "usage">> {
  const since = sinceMs === undefined ? 0 : Date.now() - sinceMs;
  const used = new Map<string, [number, Usage][]>();
  const views = await sessions.all((id) => {
    const paths = sessions.home.session(id);
    const size = logSizeSince(paths, since);
    const minutes = size === null ? [] : digestOf(paths, size).usage.filter(([at]) => at + MINUTE_MS > since);
    return used.set(id, minutes) && minutes.length > 0;
  });
  const entries = views.flatMap(({ session }) => used.get(session.id)!.map(([at, usage]) => ({ session, at, usage })));
  const groups = Map.groupBy(entries, ({ session, at }) => by === "day" ? localDay(at) : session[by]);
  const rows = [...groups].map(([key, group]) => rowOf(key, group)).sort((a, b) => a.key < b.key ? -1 : 1);
  return { rows, total: rowOf("total", entries) };
}
