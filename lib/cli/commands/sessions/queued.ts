import { clip, escapeLine } from "../../../core/text/escape.ts";
import type { Context, NoFlags } from "../../cli.ts";
import { command } from "../../parsing/command.ts";
import { ID, positionalArg, SESSION } from "../../parsing/parameters.ts";
import { fittedTable } from "../../show/table.ts";

const TEXT_SHOWN = 200;

async function queued(this: Context, _: NoFlags, session: string): Promise<void> {
  const { cli } = this;
  const { labels, overview } = cli.t;
  const messages = await cli.client.call("queued", { session });
  cli.print(messages, () =>
    messages.length
      ? fittedTable(cli, [
        { heading: labels.id, cells: messages.map(({ turnId }) => turnId) },
        { heading: labels.queued, cells: messages.map(({ text }) => clip(text, TEXT_SHOWN)), minWidth: 20 },
      ])
      : overview.nothingQueued);
}

async function withdraw(this: Context, _: NoFlags, session: string, turnId?: string): Promise<void> {
  const { cli } = this;
  const message = await cli.client.call("withdraw", { session, turnId, ...cli.actorParams() });
  cli.print(message, () => cli.t.overview.withdrew(escapeLine(clip(message.text, TEXT_SHOWN))));
}

export const commands = {
  queued: command({
    docs: { brief: "List a session's messages that wait for their turn" },
    parameters: { positional: SESSION },
    func: queued,
  }),
  withdraw: command({
    docs: { brief: "Take back a message that waits for its turn" },
    parameters: {
      positional: {
        kind: "tuple",
        parameters: [ID, {
          ...positionalArg("message", 'An id that "queued" lists (default: the last)'),
          optional: true,
        }],
      },
    },
    func: withdraw,
  }),
};
