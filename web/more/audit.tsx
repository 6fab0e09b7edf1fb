// The audit log, newest first.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { actionText } from "../../lib/core/session/session.ts";
import { escapeLine } from "../../lib/core/text/escape.ts";
import type { AuditLine } from "../../lib/protocol/approvals.ts";
import { call } from "../connection/daemon.ts";
import { withUnseenMarked } from "../parts/code.tsx";
import { dateTime } from "../parts/format.ts";
import { Empty, Loaded, useLoad } from "../parts/load.tsx";
import { Link, useQuery } from "../parts/router.tsx";
import { t, w } from "../words/mod.ts";
import { MorePage } from "./more_page.tsx";

const MAX_KEPT = 10_000;
const ROWS_AT_ONCE = 100;
const CHIPS: Record<string, string> = { allow: "passed", deny: "failed", unasked: "unknown" };

interface Row {
  line: AuditLine;
  outcome: string;
  subject: string;
  facts: string;
}

function rowOf(line: AuditLine): Row {
  const facts = [t.actor(line), line.agent, "reason" in line && line.reason].filter(Boolean).join(" · ");
  if (line.decision === "mode") {
    return { line, facts, outcome: t.labels.permissions, subject: `${line.previous} → ${line.permissionMode}` };
  }
  if (line.decision === "merge") {
    return {
      line,
      facts,
      outcome: t.labels.merged,
      subject: t.landing.mergedInto(line.into ?? "HEAD", line.commit.slice(0, 10)),
    };
  }
  return { line, facts, outcome: t.decisions[line.decision], subject: actionText(line) };
}

async function readAudit(signal: AbortSignal): Promise<Row[]> {
  let lines: AuditLine[] = [];
  for (let offset = 0;;) {
    const batch = await call("audit", { offset }, signal);
    if (!batch || batch.next <= offset) return lines.reverse().map(rowOf);
    [lines, offset] = [lines.concat(batch.records).slice(-MAX_KEPT), batch.next];
  }
}

function Rows({ rows }: { rows: Row[] }): JSX.Element {
  const [limit, setLimit] = useState(ROWS_AT_ONCE);
  if (!rows.length) return <Empty title={w.nothingFound} />;
  return (
    <div class="list">
      {rows.slice(0, limit).map(({ line, outcome, subject, facts }, index) => (
        <Link key={index} to={`/sessions/${line.sessionId}`} class="entry" isItem>
          <span class="row">
            <span class={`chip ${CHIPS[line.decision] ?? ""}`}>{outcome}</span>
            {"risk" in line && line.risk === "danger" && <span class="chip danger">{w.request.risks.danger}</span>}
            <span class="meta">{dateTime(line.ts)}</span>
          </span>
          <code>{withUnseenMarked(subject)}</code>
          <span class="meta">{escapeLine(facts)}</span>
        </Link>
      ))}
      {rows.length > limit && (
        <button type="button" class="plain" onClick={() => setLimit(limit + ROWS_AT_ONCE)}>
          {w.showMore(rows.length - limit)}
        </button>
      )}
    </div>
  );
}

export function Audit(): JSX.Element {
  const [query, setQuery] = useQuery("q", { replace: true });
  const matches = ({ line, outcome, subject, facts }: Row): boolean =>
    [line.sessionId, outcome, subject, facts].join(" ").toLowerCase().includes(query.toLowerCase());
  return (
    <MorePage>
      <input
        type="search"
        data-key="/"
        value={query}
        aria-label={w.audit.search}
        placeholder={w.audit.search}
        onInput={({ currentTarget }) => setQuery(currentTarget.value)}
      />
      <Loaded of={useLoad(readAudit)} empty={t.noDecisions}>
        {(rows) => [
          <Rows key="rows" rows={rows.filter(matches)} />,
          rows.length === MAX_KEPT && <p key="cut" class="meta">{w.audit.cut(MAX_KEPT)}</p>,
        ]}
      </Loaded>
    </MorePage>
  );
}
