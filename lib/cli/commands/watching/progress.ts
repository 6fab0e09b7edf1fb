import type { TimelineCall } from "../../../core/session/timeline.ts";
import { clip, escapeLine, safeJson } from "../../../core/text/escape.ts";
import { Failure } from "../../../i18n/failure.ts";
import { callerEnv } from "../../../os/self.ts";
import { localTime } from "../../../show/session.ts";
import { timeline } from "../../../show/timeline.ts";
import type { Cli, Context } from "../../cli.ts";
import { command } from "../../parsing/command.ts";
import { booleanFlag, SESSION } from "../../parsing/parameters.ts";
import { type FileCounts, showFiles } from "../../show/files.ts";

const MAX_TITLE_CHARS = 100;

/**
 * Returns the changed files with their line counts from git. Outside a repository it returns only the file names that
 * the agent reported.
 */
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

function showCall(cli: Cli, { startedAt, tool, title, durationMs, ok }: TimelineCall): string {
  const mark = ok === null ? "·" : ok ? cli.paint("green", "✓") : cli.paint("red", "✗");
  const duration = (durationMs === null ? "-" : `${(durationMs / 1000).toFixed(1)}s`).padStart(7);
  return `${cli.paint("dim", localTime(startedAt))} ${duration} ${mark} ${
    escapeLine(`${tool}  ${title === tool ? "" : clip(title, MAX_TITLE_CHARS)}`)
  }\n`;
}

/** All the calls can be very many, so they are printed as they are read. Returns how many there were. */
async function printAllCalls(cli: Cli, id: string): Promise<number> {
  let count = 0;
  const show = (call: TimelineCall): string =>
    (count++ && cli.json ? "," : "") + (cli.json ? safeJson(call) : showCall(cli, call));
  for await (const calls of timeline(cli.client, id)) cli.write(calls.map(show).join(""));
  return count;
}

async function printLatestCalls(cli: Cli, session: string): Promise<number> {
  const { calls, earlier } = await cli.client.call("toolCalls", { session });
  if (earlier) cli.write(`${cli.paint("dim", cli.t.earlierTools(earlier))}\n`);
  cli.write(calls.map((call) => showCall(cli, call)).join(""));
  return calls.length;
}

async function progress(this: Context, { all }: { all?: boolean }, selector: string): Promise<void> {
  const { cli } = this;
  const { t } = cli;
  const { id, usage, mode } = await cli.client.call("status", { session: selector });
  const files = await changedFiles(cli, id);
  if (cli.json) cli.write(`${safeJson({ sessionId: id, usage, files }).slice(0, -1)},"tools":[`);
  const count = await (all || cli.json ? printAllCalls : printLatestCalls)(cli, id);
  if (cli.json) return cli.write("]}\n");
  const noTools = count ? "" : `${mode === "pty" ? t.noToolsInPty : t.noTools}\n`;
  cli.write(`${noTools}\n${showFiles(cli, files) || t.noChanges}\n\n${t.labels.usage}  ${t.usage(usage)}\n`);
}

export const commands = {
  progress: command({
    docs: { brief: "Show a session's tool calls, changed files, tokens and cost" },
    parameters: {
      flags: { all: booleanFlag("List every tool call, as --json does, and not only the last 200") },
      positional: SESSION,
    },
    func: progress,
    completesEndedSessions: true,
  }),
};
