// The colours that the command line and the console use for session states and for the lines of a diff.
import { type State, STATE_BADGES } from "../core/session/session.ts";

export type Colour = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";

const STATE_COLOURS: Partial<Record<State, Colour>> = {
  busy: "green",
  awaiting: "yellow",
  input: "yellow",
  error: "red",
  orphaned: "red",
};

const DIFF_COLOURS: Record<string, Colour> = { "+": "green", "-": "red", "@": "cyan" };

export function badge({ state, unreachable }: { state: State; unreachable?: true }): { text: string; colour?: Colour } {
  if (unreachable) return { text: "~", colour: "dim" };
  return { text: STATE_BADGES[state], colour: STATE_COLOURS[state] };
}

export function diffColour(line: string): Colour | undefined {
  return DIFF_COLOURS[line[0] ?? ""];
}
