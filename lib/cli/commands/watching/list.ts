import type { Context } from "../../cli.ts";
import { command } from "../../parsing/command.ts";
import { sessionTable } from "../../show/session_row.ts";

async function list(this: Context): Promise<void> {
  const { cli } = this;
  const sessions = await cli.client.call("list", {});
  cli.print(sessions, () => sessions.length ? sessionTable(cli, sessions) : cli.t.noSessions);
}

export const commands = {
  list: command({
    docs: { brief: "List the running sessions" },
    parameters: {},
    func: list,
  }),
};
