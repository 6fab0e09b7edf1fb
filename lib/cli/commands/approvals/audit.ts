import { isSessionId } from "../../../core/ids.ts";
import { escapeLine, safeJson } from "../../../core/text/escape.ts";
import type { AuditLine, MergeAuditRecord, ModeAuditRecord } from "../../../protocol/approvals.ts";
import { localTime } from "../../../show/session.ts";
import type { Cli, Context } from "../../cli.ts";
import { command } from "../../parsing/command.ts";
import { option } from "../../parsing/parameters.ts";

function showChange(cli: Cli, record: ModeAuditRecord | MergeAuditRecord): string {
  const { t } = cli;
  const change = record.decision === "mode"
    ? t.modeChanged(record.previous, record.permissionMode)
    : t.landing.mergedTo(record.into ?? "HEAD", record.commit.slice(0, 10));
  return `${cli.paint("dim", `${localTime(record.ts)} ${record.sessionId}`)} ${
    escapeLine(`${change} ${t.actor(record)}`)
  }\n`;
}

function showRecord(cli: Cli, record: AuditLine): string {
  if (record.decision === "mode" || record.decision === "merge") return showChange(cli, record);
  const { t } = cli;
  const { ts, requestId, decision, verdict, rule, kind, command, paths, confined, grants = [] } = record;
  const verdictLabel = cli.paint(
    verdict === "danger" ? "red" : "dim",
    escapeLine(`[${t.verdicts[verdict]}${rule ? `: ${rule}` : ""}]`),
  );
  const what = [
    `${t.kinds[kind]}${confined === undefined ? "" : ` (${t.places[confined ? "confined" : "outside"]})`}:`,
    kind === "tool" && record.tool,
    command,
    ...paths,
    ...grants.map(({ id }) => `+${id}`),
  ];
  const head = `${cli.paint("dim", `${localTime(ts)} ${requestId}`)} ${t.decisions[decision]} ${
    escapeLine(t.actor(record))
  }`;
  return `${head} ${verdictLabel} ${escapeLine(what.filter(Boolean).join(" "))}\n`;
}

/** The audit log can be long, so records are printed as they are read, also with JSON output. */
async function audit(this: Context, { session }: { session?: string }): Promise<void> {
  const { cli } = this;
  // A full id is used without looking up the session, because the audit log also has records of pruned sessions.
  const sessionId = session === undefined || isSessionId(session)
    ? session
    : (await cli.client.call("status", { session })).id;
  let count = 0;
  for (let offset = 0, batch; (batch = await cli.client.call("audit", { sessionId, offset })); offset = batch.next) {
    const show = (record: AuditLine): string => `${count++ ? "," : "["}${safeJson(record)}`;
    cli.write(batch.records.map((record) => cli.json ? show(record) : (count++, showRecord(cli, record))).join(""));
  }
  if (cli.json) cli.write(count ? "]\n" : "[]\n");
  else if (!count) cli.write(`${cli.t.noDecisions}\n`);
}

export const commands = {
  audit: command({
    docs: { brief: "Show every decision: what was asked, how it was judged, and who decided" },
    parameters: { flags: { session: option(String, "ID", "Only this session's decisions") } },
    func: audit,
  }),
};
