// The tokens that sessions have used, as a bar chart.
import type { JSX } from "preact";
import type { Usage } from "../../lib/core/session/session.ts";
import { escapeLine } from "../../lib/core/text/escape.ts";
import type { Result } from "../../lib/protocol/method.ts";
import type { DaemonApi } from "../../lib/protocol/mod.ts";
import { call } from "../connection/daemon.ts";
import { costText, folderName, shortNumber } from "../parts/format.ts";
import { Empty, Loaded, useLoad } from "../parts/load.tsx";
import { Select } from "../parts/page.tsx";
import { useQuery } from "../parts/router.tsx";
import { w } from "../words/mod.ts";
import { SessionsPage } from "./list.tsx";

const GROUPINGS = ["day", "agent", "project"] as const;
const PERIODS = ["7", "30", "365"];
const PARTS = ["input", "output"] as const;

function tokensOf({ input, output }: Usage): number {
  return input + output;
}

function Chart({ rows, total, by }: Result<DaemonApi, "usage"> & { by: string }): JSX.Element {
  const words = w.usage;
  if (!rows.length) return <Empty title={words.empty} />;
  const most = Math.max(1, ...rows.map(({ usage }) => tokensOf(usage)));
  const totals = {
    [words.tokens]: shortNumber(tokensOf(total.usage)),
    [words.cost]: costText(total.usage),
    [w.sections.sessions]: total.sessions,
  };
  return (
    <div class="contents">
      <dl class="totals">
        {Object.entries(totals).map(([label, value]) => (
          <div key={label} class="card">
            <dt class="meta">{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <div class="card">
        <div class="row meta">
          {PARTS.map((part) => [<span key={part} class={`dot ${part}-tokens`} />, words[part]])}
        </div>
        {rows.map(({ key, usage }) => (
          <div key={key} class="stack tight">
            <div class="row">
              <span class="grow clip" title={key}>{by === "project" ? folderName(key) : escapeLine(key)}</span>
              <span class="meta">{shortNumber(tokensOf(usage))}{usage.cost !== null && ` · ${costText(usage)}`}</span>
            </div>
            <div class="bar" role="img" aria-label={PARTS.map((part) => `${words[part]} ${usage[part]}`).join(", ")}>
              {PARTS.map((part) => (
                <span key={part} class={`${part}-tokens`} style={{ width: `${100 * usage[part] / most}%` }} />
              ))}
            </div>
          </div>
        ))}
      </div>
      {total.withoutCost > 0 && <p class="meta">{words.withoutCost(total.withoutCost)}</p>}
    </div>
  );
}

export function UsagePage(): JSX.Element {
  const words = w.usage;
  const [[givenBy, setBy], [givenDays, setDays]] = [useQuery("by"), useQuery("days")];
  const by = GROUPINGS.find((grouping) => grouping === givenBy) ?? "day";
  const days = PERIODS.includes(givenDays) ? givenDays : "30";
  const usage = useLoad((signal) => call("usage", { by, sinceMs: Number(days) * 86_400_000 }, signal), [by, days]);
  return (
    <SessionsPage>
      <div class="buttons fill">
        <Select
          bare
          label={words.groupBy}
          value={by}
          options={GROUPINGS.map((by) => [by, words.by[by]])}
          onChange={setBy}
        />
        <Select
          bare
          label={words.period}
          value={days}
          options={PERIODS.map((n) => [n, words.days(n)])}
          onChange={setDays}
        />
      </div>
      <Loaded of={usage}>{(data) => <Chart {...data} by={by} />}</Loaded>
    </SessionsPage>
  );
}
