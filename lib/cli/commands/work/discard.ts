import { operationParams } from "../../caller.ts";
import type { Context, NoFlags } from "../../cli.ts";
import { command } from "../../parsing/command.ts";
import { SESSION } from "../../parsing/parameters.ts";

async function discard(this: Context, _: NoFlags, selector: string): Promise<void> {
  const { cli } = this;
  const session = await cli.client.call("discard", { session: selector, ...operationParams(cli) });
  cli.print(session, () => cli.t.landing.discarded(session.id));
}

export const commands = {
  discard: command({
    docs: { brief: "End a session, and remove its worktree and its branch" },
    parameters: { positional: SESSION },
    func: discard,
    completesEndedSessions: true,
  }),
};
