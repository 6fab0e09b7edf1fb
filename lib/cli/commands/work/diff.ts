import { escapeText } from "../../../core/text/escape.ts";
import { callerEnv } from "../../../os/self.ts";
import { diffColour } from "../../../show/colours.ts";
import type { Context } from "../../cli.ts";
import { command } from "../../parsing/command.ts";
import { booleanFlag, count, ID, option } from "../../parsing/parameters.ts";
import { showFiles } from "../../show/files.ts";

async function diff(
  this: Context,
  { stat, turn }: { stat?: boolean; turn?: number },
  session: string,
  other?: string,
): Promise<void> {
  const { cli } = this;
  const { t } = cli;
  const result = await cli.client.call("diff", { session, turn, other, env: callerEnv() });
  const { patch, files, truncated, skipped } = result;
  if (!cli.json) await cli.markRead(result.sessionId);
  cli.print(
    result,
    () =>
      stat
        ? showFiles(cli, files)
        : escapeText(patch.replace(/\n$/, "")).split("\n").map((line) => cli.paint(diffColour(line), line)).join("\n"),
  );
  if (!files.length) cli.note(t.noChanges);
  if (truncated) cli.note(t.diffCut);
  if (skipped.length) cli.note(t.diffSkipped(skipped.join(", ")));
}

export const commands = {
  diff: command({
    docs: { brief: "Show what a session has changed, or how two sessions' work differs" },
    parameters: {
      flags: {
        stat: booleanFlag("Only the files, with their line counts"),
        turn: option(count, "N", "Only what turn N changed, counted from 1"),
      },
      positional: {
        kind: "tuple",
        parameters: [ID, { ...ID, optional: true, brief: "Another session to compare its files with" }],
      },
    },
    func: diff,
    completesEndedSessions: true,
  }),
};
