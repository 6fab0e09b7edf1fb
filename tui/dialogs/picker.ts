import type { ConsoleState } from "../console_state.ts";
import { Editor } from "../input/editor.ts";
import { scrollRowsForKey } from "../scroller.ts";
import { type Row, span } from "../text/row.ts";
import { box, BOX_ROWS, BOX_SIDE, innerWidth } from "../widgets/box.ts";
import { highlightRow } from "../widgets/list.ts";
import { type Dialog, keyOf } from "./dialog.ts";

const MAX_ROWS = 14;

export interface Item {
  row: Row;
  /** Further words that find the item. */
  keywords?: string;
  choose(): void;
}

export interface Picker {
  title: string;
  /** What Enter does. */
  verb: string;
  items: Item[];
  selected?: number;
}

/**
 * Returns the items that contain every word of the query. Those that show the query as it was typed come first, because
 * a number is also found in many ids.
 */
function itemsMatching(items: Item[], query: string): Item[] {
  const words = query.toLowerCase().trim().split(/\s+/);
  const shown = ({ row }: Item): string => row.map(({ text }) => text).join("").toLowerCase();
  const found = items.filter((item) =>
    words.every((word) => shown(item).includes(word) || item.keywords?.toLowerCase().includes(word))
  );
  const phrase = words.join(" ");
  return found.sort((a, b) => Number(shown(b).includes(phrase)) - Number(shown(a).includes(phrase)));
}

/** Returns a panel with a list to choose from, which typing narrows. */
export function pickerDialog(consoleState: ConsoleState, { title, verb, items, selected = 0 }: Picker): Dialog {
  const { words } = consoleState;
  const editor = new Editor();
  let [top, height] = [0, 1];
  const matching = (): Item[] => itemsMatching(items, editor.text);
  const choose = (item: Item | undefined): void => {
    if (!item) return;
    consoleState.setDialog(null);
    item.choose();
  };
  return {
    kind: "panel",
    hints: [["Enter", verb], ["↑↓", words.keys.choose], ["Esc", words.keys.cancel]],
    render({ cols, rows }) {
      const [found, width] = [matching(), innerWidth(cols)];
      height = Math.max(1, Math.min(MAX_ROWS, items.length, rows - BOX_ROWS - 1));
      top = Math.max(selected + 1 - height, Math.min(top, selected));
      const list = Array.from({ length: height }, (_, y): Row => {
        const row = found[top + y]?.row ?? (y ? [] : [span(words.notFound, "dim")]);
        return found.length && top + y === selected ? highlightRow(row, width) : row;
      });
      const query = editor.render(width - 2, 1);
      const position = [span(found.length > height ? `${selected + 1}/${found.length}` : "", "dim")];
      return {
        rows: box([[span("› ", "cyan"), ...query.rows[0]!], ...list], cols, {
          style: "cyan",
          top: [[span(title, "bold")], position],
          bottom: [[]],
        }),
        cursor: { x: BOX_SIDE + 2 + query.cursor.x, y: 1 },
      };
    },
    handle(input) {
      const key = keyOf(input);
      const by = input.type === "wheel" ? input.rows : /^(up|down|page)/.test(key) && scrollRowsForKey(key, height);
      if (key === "enter") choose(matching()[selected]);
      else if (by) selected = Math.max(0, Math.min(matching().length - 1, selected + by));
      else if (input.type !== "click") {
        editor.handle(input.type === "paste" ? { ...input, text: input.text.replaceAll("\n", " ") } : input);
        selected = 0;
      }
    },
  };
}
