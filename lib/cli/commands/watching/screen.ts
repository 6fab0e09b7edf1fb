import { transcriptOf } from "../../../show/transcript.ts";
import type { Context, NoFlags } from "../../cli.ts";
import { command } from "../../parsing/command.ts";
import { SESSION } from "../../parsing/parameters.ts";

async function screen(this: Context, _: NoFlags, session: string): Promise<void> {
  const { cli } = this;
  const { sessionId, screen: terminal } = await cli.client.call("screen", { session });
  const screen = terminal ?? await transcriptOf(cli, sessionId);
  cli.print({ sessionId, screen }, () => screen.slice(0, -1));
  await cli.markRead(sessionId);
}

export const commands = {
  screen: command({
    docs: { brief: "Print a session's terminal screen, or its transcript" },
    parameters: { positional: SESSION },
    func: screen,
    completesEndedSessions: true,
  }),
};
