import { checkResultText } from "../../../core/session/work_text.ts";
import { escapeLine, escapeText } from "../../../core/text/escape.ts";
import { operationParams } from "../../caller.ts";
import type { Context, NoFlags } from "../../cli.ts";
import { command } from "../../parsing/command.ts";
import { SESSION } from "../../parsing/parameters.ts";

async function check(this: Context, _: NoFlags, session: string): Promise<void> {
  const { cli } = this;
  cli.exitOnInterrupt();
  const result = await cli.client.call("check", { session, ...operationParams(cli) });
  const hasPassed = result.status === "passed";
  const verdict = cli.paint(hasPassed ? "green" : "red", escapeLine(checkResultText(cli.t, result)));
  cli.print(result, () => [escapeText(result.output.trimEnd()), verdict].filter(Boolean).join("\n"));
  cli.exitCode = hasPassed ? 0 : 1;
}

export const commands = {
  check: command({
    docs: { brief: "Run the project's check on a session's work, without waking the agent" },
    parameters: { positional: SESSION },
    func: check,
    completesEndedSessions: true,
  }),
};
