import { escapeLine } from "../../../core/text/escape.ts";
import { mergeLines } from "../../../show/work.ts";
import { operationParams } from "../../caller.ts";
import type { Context } from "../../cli.ts";
import { command } from "../../parsing/command.ts";
import { booleanFlag, option, SESSION } from "../../parsing/parameters.ts";

interface Flags {
  squash?: boolean;
  message?: string;
  expect?: string;
  now?: boolean;
  skipCheck?: boolean;
  done?: boolean;
}

async function merge(this: Context, flags: Flags, session: string): Promise<void> {
  const { cli } = this;
  const result = await cli.client.call("merge", { session, ...flags, ...operationParams(cli) });
  cli.print(result, () => mergeLines(cli.t, result).map(escapeLine).join("\n"));
  if (result.leftOut.length) cli.note(cli.t.leftOutOfMerge(result.leftOut.join(", ")));
}

export const commands = {
  merge: command({
    docs: { brief: "Merge what diff shows into your checkout, once the check passes" },
    parameters: {
      flags: {
        squash: booleanFlag("Add one commit, without the session's own"),
        message: option(String, "TEXT", "The commit's message (default: from the task)"),
        expect: option(String, "TREE", 'Refuse unless the work is this tree from "diff --json"'),
        now: booleanFlag("Merge even in the middle of a turn"),
        skipCheck: booleanFlag("Do not run the check on the merged result"),
        done: booleanFlag("Then end the session, and remove its branch"),
      },
      aliases: { m: "message" },
      positional: SESSION,
    },
    func: merge,
    completesEndedSessions: true,
  }),
};
