import { resolve } from "node:path";
import { absolutePath } from "../../../client/own_process.ts";
import { callerEnv } from "../../../os/self.ts";
import { localTime, shortPath } from "../../../show/session.ts";
import type { Context } from "../../cli.ts";
import { command } from "../../parsing/command.ts";
import { duration, option } from "../../parsing/parameters.ts";
import { sessionTable } from "../../show/session_row.ts";
import { table } from "../../show/table.ts";

interface Flags {
  agent?: string;
  grep?: string;
  file?: string;
  since?: number;
  dir?: string;
}

async function history(this: Context, flags: Flags): Promise<void> {
  const { cli } = this;
  const { client } = cli;
  const { agent, conversations } = flags.agent === undefined
    ? { agent: null, conversations: null }
    : await client.call("conversations", { agent: flags.agent, cwd: Deno.cwd(), env: callerEnv() });
  const { grep, since: sinceMs } = flags;
  // Any other relative path is matched against the ends of paths, in every project.
  const file = flags.file && /^(\.\.?\/|~)/.test(flags.file) ? resolve(absolutePath(flags.file)) : flags.file;
  const filter = { grep, file, sinceMs, dir: flags.dir && absolutePath(flags.dir) };
  const isFiltered = Object.values(filter).some((value) => value !== undefined);
  const sessions = (await client.call("history", filter)).filter((session) => !agent || session.agent === agent);
  const knownIds = new Set(
    [...sessions, ...conversations ? await client.call("list", {}) : []].map((s) => s.agentSessionId),
  );
  const externalConversations = (!isFiltered && conversations || []).filter(({ id }) => !knownIds.has(id)).map((
    entry,
  ) => ({
    ...entry,
    agent: agent!,
    state: "external",
  }));

  if (agent && !conversations) cli.note(cli.t.keepsNoList(agent));
  cli.print([...sessions, ...externalConversations], () => {
    const { labels: l, noHistory, external, overview } = cli.t;
    const rows = externalConversations.map(({ id, agent, title, dir, updatedAt }) => [
      ...[id, agent, external, title?.slice(0, 40) ?? "-"],
      ...[shortPath(dir ?? "-"), updatedAt ? localTime(updatedAt) : "-"],
    ]);
    return [
      ...sessions.length ? [sessionTable(cli, sessions)] : [],
      ...rows.length ? [table(cli, rows, [l.id, l.agent, l.state, l.title, l.workspace, l.ended])] : [],
    ].join("\n\n") || (isFiltered ? overview.noMatch : noHistory);
  });
}

export const commands = {
  history: command({
    docs: { brief: "List the ended and orphaned sessions" },
    parameters: {
      flags: {
        agent: option(String, "NAME", "Only this agent's sessions, and its own conversations in this folder"),
        grep: option(String, "TEXT", "Only sessions with this text in a message or a reply"),
        file: option(String, "PATH", "Only sessions that changed this file, or one in this folder"),
        since: option(duration, "AGE", "Only sessions that ended within this time, such as 2d"),
        dir: option(String, "D", "Only sessions that were started in this folder or below it"),
      },
    },
    func: history,
  }),
};
