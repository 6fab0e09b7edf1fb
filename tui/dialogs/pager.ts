import type { ConsoleState } from "../console_state.ts";
import { Scroller, scrollRowsForKey } from "../scroller.ts";
import { paragraph, type Row, span } from "../text/row.ts";
import { box, BOX_ROWS, innerWidth } from "../widgets/box.ts";
import { padRows } from "../widgets/list.ts";
import { type Dialog, keyOf } from "./dialog.ts";

export type Content = (width: number) => Row[];

export interface PagerOptions {
  title: string;
  /** The key that opened the pager. Pressing it again closes the pager. */
  key: string;
  startsAtEnd?: boolean;
  /** Loads the content and passes it to `show`. It may call `show` again with more complete content. */
  load(show: (content: Content) => void): void | Promise<void>;
}

export function pager(consoleState: ConsoleState, { title, key: ownKey, load, startsAtEnd }: PagerOptions): Dialog {
  const { words } = consoleState;
  let scroller = new Scroller((width) => paragraph(words.loading, width, "dim"));
  const dialog: Dialog = {
    kind: "page",
    hints: [["↑↓ PgUp PgDn", words.keys.scroll], ["Esc", words.keys.close]],
    render({ cols, rows }) {
      const content = scroller.view(innerWidth(cols), rows - BOX_ROWS);
      return {
        rows: box(padRows(content, rows - BOX_ROWS), cols, {
          style: "dim",
          top: [[span(title, "bold")]],
          bottom: [[], [span(scroller.position)]],
        }),
      };
    },
    handle(input) {
      const key = keyOf(input);
      if (input.type === "wheel") scroller.scroll(input.rows);
      else if (key === "q" || key === "enter" || key === ownKey) consoleState.setDialog(null);
      else if (key === "home" || key === "end") scroller.scroll(key === "end" ? Infinity : -Infinity);
      else scroller.scroll(scrollRowsForKey(key === " " ? "pagedown" : key, scroller.height));
    },
  };
  const loading = load((content) => {
    scroller = new Scroller(content);
    if (startsAtEnd) scroller.top = Infinity;
    consoleState.redraw();
  });
  loading?.catch((error) => {
    if (consoleState.dialog === dialog) consoleState.setDialog(null);
    consoleState.reportError(error);
  });
  return dialog;
}
