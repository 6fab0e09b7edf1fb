import { escapeText } from "../../../core/text/escape.ts";
import { callerEnv } from "../../../os/self.ts";
import { summarySections } from "../../../show/summary.ts";
import type { Context } from "../../cli.ts";
import { command } from "../../parsing/command.ts";
import { booleanFlag, option, positive, SESSION } from "../../parsing/parameters.ts";
import { type Cell, table } from "../../show/table.ts";

async function summary(
  this: Context,
  flags: { minutes?: number; full?: boolean },
  session: string,
): Promise<void> {
  const { cli } = this;
  const { t } = cli;
  const result = await cli.client.call("summary", {
    session,
    ...flags,
    env: callerEnv(),
    language: cli.json ? "en" : t.language,
  });
  cli.print(result, () => {
    const rows = summarySections(t, result).flatMap(([heading, lines]) =>
      lines.map((line, index): Cell[] => [{ text: index ? "" : heading, colour: "bold" }, line])
    );
    // Text written by a model is prefixed with a bar, so that it cannot be mistaken for the rule-based summary.
    const written = result.written
      ? ["", t.summary.written, ...escapeText(result.written).split("\n").map((line) => `│ ${line}`)]
      : [];
    return [table(cli, rows), ...written].join("\n");
  });
  await cli.markRead(session);
}

export const commands = {
  summary: command({
    docs: { brief: "Say what a session has done, is doing, is blocked on, and what to run next" },
    parameters: {
      flags: {
        minutes: option(positive, "N", "Count only the last N minutes"),
        full: booleanFlag("Reread every event from disk"),
      },
      positional: SESSION,
    },
    func: summary,
    completesEndedSessions: true,
  }),
};
