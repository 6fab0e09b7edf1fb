import { escapeLine } from "../../../core/text/escape.ts";
import { nameList } from "../../../core/text/name_list.ts";
import { undoLine } from "../../../show/work.ts";
import { operationParams } from "../../caller.ts";
import type { Context } from "../../cli.ts";
import { command } from "../../parsing/command.ts";
import { count, option, SESSION } from "../../parsing/parameters.ts";

const FILES_SHOWN = 20;

async function undo(this: Context, { to }: { to?: number }, session: string): Promise<void> {
  const { cli } = this;
  const result = await cli.client.call("undo", { session, to, ...operationParams(cli) });
  const { files, skipped } = result;
  const names = files.length ? [`  ${nameList(files, FILES_SHOWN)}`] : [];
  cli.print(result, () => [undoLine(cli.t, result), ...names].map(escapeLine).join("\n"));
  if (skipped.length) cli.note(cli.t.landing.notInCheckpoints(nameList(skipped)));
  if (files.length) cli.note(cli.t.landing.undoAgain(session));
}

export const commands = {
  undo: command({
    docs: { brief: "Put a session's files back as they were before its last turn; a second undo takes that back" },
    parameters: { flags: { to: option(count, "N", "As they were before turn N") }, positional: SESSION },
    func: undo,
    completesEndedSessions: true,
  }),
};
