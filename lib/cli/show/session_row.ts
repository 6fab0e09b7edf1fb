import { BADGES, type Session, type State } from "../../core/session.ts";
import type { Catalogue } from "../../i18n/en.ts";
import type { Colour } from "../cli.ts";
import type { Cell } from "./table.ts";

const COLOURS: Partial<Record<State, Colour>> = {
  busy: "green",
  awaiting: "yellow",
  input: "yellow",
  error: "red",
  orphaned: "red",
};

export function badge({ state }: Session): Cell {
  return { text: BADGES[state], colour: COLOURS[state] };
}

/** The columns that every table of sessions begins with. */
export function sessionCells(t: Catalogue, session: Session): Cell[] {
  const { id, name, agent, mode, state } = session;
  return [badge(session), id, name ?? "-", agent, mode, t.states[state]];
}

export function sessionHeader({ labels }: Catalogue): string[] {
  return ["", labels.id, labels.name, labels.agent, labels.mode, labels.state];
}
