import type { Size } from "../../lib/core/frame.ts";
import type { ConsoleWords } from "../../lib/i18n/console_en.ts";
import { fit, gap, type Row, rowWidth, span } from "../text/row.ts";

const COMMAND_WIDTH = 27;

/** What stands in the middle of the screen while there is no session. */
export function welcome({ welcome: words }: ConsoleWords, { cols, rows }: Size): Row[] {
  const way = (how: string, what: string): Row => [...fit([span(how, "bold", "cyan")], COMMAND_WIDTH), span(what)];
  const lines = [
    [span(words.title, "bold")],
    [],
    way("c", words.here),
    way("codemonkey start <agent>", words.fromShell),
    way("codemonkey demo", words.demo),
  ];
  const margin = gap(Math.floor((cols - Math.max(...lines.map(rowWidth))) / 2));
  const above = Array.from({ length: Math.floor((rows - lines.length) / 2) }, (): Row => []);
  return [...above, ...lines.map((line) => [margin, ...line])];
}
