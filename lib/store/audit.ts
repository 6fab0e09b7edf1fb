import type { Resolution } from "../core/session/events.ts";
import type { Request } from "../core/session/session.ts";
import { ifPresent, tryParseJson } from "../os/files.ts";
import type { AuditedResolution, AuditLine, AuditRecord } from "../protocol/approvals.ts";
import { appendLine, blocksBackwards } from "./line_file.ts";

/** How many of the latest lines are searched for a request whose session is not known. */
const MAX_LINES_SEARCHED = 20_000;

export function auditRecord(agent: string, request: Request, resolution: AuditedResolution): AuditRecord {
  const { id: _id, diff: _diff, why: _why, importable: _importable, reason: verdictReason, ...asked } = request;
  return { ts: new Date().toISOString(), agent, ...asked, verdictReason, ...resolution };
}

/** Appends one decision to the audit log. Hosts lock the file, so their lines never mix. Throws if the write fails. */
export function appendAudit(path: string, record: AuditLine): void {
  appendLine(path, JSON.stringify(record));
}

/** Returns the last recorded decision on a request. Only the lines written since the request was made are read. */
export function lastAuditedDecision(path: string, { id, askedAt }: Request): Resolution["decision"] | null {
  using file = ifPresent(() => Deno.openSync(path));
  for (const lines of file ? blocksBackwards(file) : []) {
    const records = lines.map((line) => tryParseJson<AuditRecord>(line)).filter((record) => record !== null);
    const found = records.find(({ requestId }) => requestId === id);
    if (found && found.decision !== "unasked") return found.decision;
    if (records[0] && records[0].ts < askedAt) break;
  }
  return null;
}

/** Returns the whole id of a recently decided request, given the `per_` part of it. */
export function recentRequestId(path: string, ownPart: string): string | null {
  using file = ifPresent(() => Deno.openSync(path));
  let searched = 0;
  for (const lines of file ? blocksBackwards(file) : []) {
    const ids = lines.filter((line) => line.includes(ownPart)).map((line) =>
      tryParseJson<AuditRecord>(line)?.requestId
    );
    const found = ids.find((id) => id?.endsWith(`:${ownPart}`));
    if (found || (searched += lines.length) >= MAX_LINES_SEARCHED) return found ?? null;
  }
  return null;
}
