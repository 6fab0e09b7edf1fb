import type { ConsoleState } from "../console_state.ts";
import { paragraph, type Row, span } from "../text/row.ts";
import type { Style } from "../text/style.ts";
import { box, BOX_ROWS, innerWidth } from "../widgets/box.ts";
import { type Dialog, keyOf } from "./dialog.ts";

export interface Choice {
  /** The key as the hints show it. */
  key: string;
  meaning: string;
  act?(): Promise<unknown>;
}

export interface Question {
  title: string;
  text: string;
  /** Further rows, which are left out as far as they do not fit. */
  rows?: Row[];
  style?: Style;
  choices: Choice[];
}

/** Returns a panel that asks before something is done. Any key but those of the choices closes it. */
export function confirmDialog(
  consoleState: ConsoleState,
  { title, text, rows = [], style = "cyan", choices }: Question,
): Dialog {
  return {
    kind: "panel",
    hints: choices.map(({ key, meaning }) => [key, meaning]),
    render(size) {
      const content = [...paragraph(text, innerWidth(size.cols)), ...rows].slice(0, size.rows - BOX_ROWS);
      return { rows: box(content, size.cols, { style, top: [[span(title, "bold")]], bottom: [[]] }) };
    },
    handle(input) {
      if (input.type !== "key") return;
      consoleState.setDialog(null);
      const act = choices.find(({ key }) => (key.length > 1 ? key.toLowerCase() : key) === keyOf(input))?.act;
      if (act) consoleState.runInBackground(act());
    },
  };
}
