import type { Session } from "../../core/session/session.ts";
import type { Catalogue } from "../../i18n/en/mod.ts";
import { badge } from "../../show/colours.ts";
import { agentText, stateText } from "../../show/machine.ts";
import type { Cell } from "./table.ts";

/** The columns that every table of sessions begins with. */
export function sessionCells(t: Catalogue, session: Session): Cell[] {
  const { id, name, mode } = session;
  return [badge(session), id, name ?? "-", agentText(session), mode, stateText(t, session)];
}

export function sessionHeader({ labels }: Catalogue): string[] {
  return ["", labels.id, labels.name, labels.agent, labels.mode, labels.state];
}
