import { safeJson } from "../../core/escape.ts";
import { EVENT_TYPES, type EventType } from "../../core/events.ts";
import type { Context } from "../cli.ts";
import { showEvent } from "../show/event.ts";

interface Flags {
  follow?: boolean;
  type?: readonly EventType[][];
  since?: number;
  tail?: number;
}

/** People get each message once, whole, and not in its pieces as well. */
const FOR_PEOPLE = EVENT_TYPES.filter((type) => type !== "message.assistant.delta");

export default async function logs(
  this: Context,
  { follow, type, since, tail }: Flags,
  session: string,
): Promise<void> {
  const { cli } = this;
  const types = type?.length ? type.flat() : cli.json ? undefined : FOR_PEOPLE;
  for await (const events of cli.client.events(session, { after: since, types, tail, follow })) {
    cli.write(events.map((event) => `${cli.json ? safeJson(event) : showEvent(cli, event)}\n`).join(""));
  }
}
