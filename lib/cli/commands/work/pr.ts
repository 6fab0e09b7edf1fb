import { escapeLine } from "../../../core/text/escape.ts";
import { pullRequestLine } from "../../../show/work.ts";
import { operationParams } from "../../caller.ts";
import type { Context } from "../../cli.ts";
import { command } from "../../parsing/command.ts";
import { booleanFlag, option, SESSION } from "../../parsing/parameters.ts";

async function pr(this: Context, flags: { draft?: boolean; title?: string }, session: string): Promise<void> {
  const { cli } = this;
  const result = await cli.client.call("pr", { session, ...flags, ...operationParams(cli) });
  cli.printNotices(result.notices);
  cli.print(result, () => escapeLine(pullRequestLine(cli.t, result)));
}

export const commands = {
  pr: command({
    docs: { brief: "Push a session's branch, and open or update its pull request with your gh or glab" },
    parameters: {
      flags: {
        draft: booleanFlag("Make it a draft"),
        title: option(String, "T", "Its title (default: from the task)"),
      },
      positional: SESSION,
    },
    func: pr,
    completesEndedSessions: true,
  }),
};
