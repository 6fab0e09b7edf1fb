import { EVENT_TYPES, type EventType } from "../../../core/session/events.ts";
import { safeJson } from "../../../core/text/escape.ts";
import type { Context } from "../../cli.ts";
import { command } from "../../parsing/command.ts";
import { booleanFlag, count, eventTypes, option, SESSION } from "../../parsing/parameters.ts";
import { showEvent } from "../../show/event.ts";

interface Flags {
  follow?: boolean;
  type?: readonly EventType[][];
  since?: number;
  tail?: number;
}

/** The event types of text output. Deltas are left out, so that each message is shown once and whole. */
const TEXT_OUTPUT_TYPES = EVENT_TYPES.filter((type) => type !== "message.assistant.delta");

async function logs(
  this: Context,
  { follow, type, since, tail }: Flags,
  session: string,
): Promise<void> {
  const { cli } = this;
  const types = type?.length ? type.flat() : cli.json ? undefined : TEXT_OUTPUT_TYPES;
  for await (const events of cli.client.events(session, { after: since, types, tail, follow })) {
    cli.write(events.map((event) => `${cli.json ? safeJson(event) : showEvent(cli, event)}\n`).join(""));
  }
  if (!cli.json) await cli.markRead(session);
}

export const commands = {
  logs: command({
    docs: { brief: "Print a session's events" },
    parameters: {
      flags: {
        follow: booleanFlag("Keep printing until the session ends"),
        type: { ...option(eventTypes, "T", "Only this type, or family of types"), variadic: "," },
        since: option(count, "SEQ", "Only events after this one"),
        tail: option(count, "N", "Only the last N"),
      },
      aliases: { f: "follow", n: "tail" },
      positional: SESSION,
    },
    func: logs,
    completesEndedSessions: true,
  }),
};
