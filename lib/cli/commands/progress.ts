import { clip, escapeLine, safeJson } from "../../core/escape.ts";
import type { EventOf, ToolKind } from "../../core/events.ts";
import { Failure } from "../../i18n/failure.ts";
import { callerEnv } from "../../os/self.ts";
import type { Cli, Context, NoFlags } from "../cli.ts";
import { type FileCounts, showFiles } from "../show/files.ts";
import { localTime } from "../show/session.ts";

const TITLE_SHOWN = 100;
const MAX_OPEN_CALLS = 1000;

interface Call {
  startedAt: string;
  tool: string;
  kind: ToolKind;
  title: string;
  /** Both are null for a call that is still running, or was cut off. */
  durationMs: number | null;
  ok: boolean | null;
}

/** The calls in the order in which they ended, a batch at a time. */
export async function* timeline({ client }: Pick<Cli, "client">, id: string): AsyncGenerator<Call[]> {
  const open = new Map<string, EventOf<"tool.started">>();
  const close = (callId: string, end?: EventOf<"tool.finished">): Call[] => {
    const start = open.get(callId);
    if (!start) return [];
    open.delete(callId);
    const { ts: startedAt, tool, kind, title } = start;
    return [{
      startedAt,
      tool,
      kind,
      title,
      durationMs: end ? Date.parse(end.ts) - Date.parse(startedAt) : null,
      ok: end?.ok ?? null,
    }];
  };
  const closeAll = (): Call[] => [...open.keys()].flatMap((callId) => close(callId));
  for await (const events of client.events(id, { types: ["tool.started", "tool.finished", "turn.finished"] })) {
    yield events.flatMap((event) => {
      if (event.type === "tool.finished") return close(event.callId, event);
      if (event.type === "tool.started") open.set(event.callId, event);
      return event.type === "turn.finished" || open.size > MAX_OPEN_CALLS ? closeAll() : [];
    });
  }
  yield closeAll();
}

/** Git knows the line counts. Outside a repository there are only the names that the agent reported. */
async function changedFiles({ client }: Cli, session: string): Promise<FileCounts[]> {
  try {
    return (await client.call("diff", { session, env: callerEnv() })).files.map(({ path, added, removed }) => ({
      path,
      added,
      removed,
    }));
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const { done } = await client.call("summary", { session, env: {}, language: "en", rulesOnly: true });
    return done.files.map((path) => ({ path, added: null, removed: null }));
  }
}

function showCall(cli: Cli, { startedAt, tool, title, durationMs, ok }: Call): string {
  const mark = ok === null ? "·" : ok ? cli.paint("green", "✓") : cli.paint("red", "✗");
  const duration = (durationMs === null ? "-" : `${(durationMs / 1000).toFixed(1)}s`).padStart(7);
  return `${cli.paint("dim", localTime(startedAt))} ${duration} ${mark} ${
    escapeLine(`${tool}  ${title === tool ? "" : clip(title, TITLE_SHOWN)}`)
  }\n`;
}

/** The timeline can be long, so it is printed as it is read, in JSON too. */
export default async function progress(this: Context, _: NoFlags, selector: string): Promise<void> {
  const { cli } = this;
  const { t } = cli;
  const { id, usage, mode } = await cli.client.call("status", { session: selector });
  const files = await changedFiles(cli, id);
  let count = 0;
  if (cli.json) cli.write(`${safeJson({ sessionId: id, usage, files }).slice(0, -1)},"tools":[`);
  for await (const calls of timeline(cli, id)) {
    cli.write(
      calls.map((call) => (count++ && cli.json ? "," : "") + (cli.json ? safeJson(call) : showCall(cli, call))).join(
        "",
      ),
    );
  }
  if (cli.json) return cli.write("]}\n");
  cli.write(
    `${count ? "" : `${mode === "pty" ? t.noToolsInPty : t.noTools}\n`}\n${
      showFiles(cli, files) || t.noChanges
    }\n\n${t.labels.usage}  ${t.usage(usage)}\n`,
  );
}
