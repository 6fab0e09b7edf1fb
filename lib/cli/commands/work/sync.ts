import { escapeLine } from "../../../core/text/escape.ts";
import { syncLine } from "../../../show/work.ts";
import { operationParams } from "../../caller.ts";
import type { Context } from "../../cli.ts";
import { command } from "../../parsing/command.ts";
import { option, SESSION } from "../../parsing/parameters.ts";

async function sync(this: Context, flags: { with?: string }, session: string): Promise<void> {
  const { cli } = this;
  const result = await cli.client.call("sync", { session, branch: flags.with, ...operationParams(cli) });
  cli.printNotices(result.notices);
  cli.print(result, () => escapeLine(syncLine(cli.t, result)));
}

export const commands = {
  sync: command({
    docs: { brief: "Bring the target branch into a session's worktree, and hand any conflicts to the agent" },
    parameters: {
      flags: { with: option(String, "REF", "What to bring in (default: the branch that it started from)") },
      positional: SESSION,
    },
    func: sync,
    completesEndedSessions: true,
  }),
};
