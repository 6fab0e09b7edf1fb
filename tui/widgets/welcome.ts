// The messages shown in the middle of the screen when there is no session or the daemon is stopped.
import type { Size } from "../../lib/core/terminal/frame.ts";
import { fitToWidth, gap, type Row, rowWidth, span } from "../text/row.ts";
import type { ConsoleWords } from "../words/en.ts";

const OPTION_GAP = 3;

function centredMenu(title: string, options: [how: string, what: string][], { cols, rows }: Size): Row[] {
  const width = Math.max(...options.map(([how]) => how.length)) + OPTION_GAP;
  const lines = [
    [span(title, "bold")],
    [],
    ...options.map(([how, what]) => [...fitToWidth([span(how, "bold", "cyan")], width), span(what)]),
  ];
  const margin = gap(Math.floor((cols - Math.max(...lines.map(rowWidth))) / 2));
  const above = Array.from({ length: Math.floor((rows - lines.length) / 2) }, (): Row => []);
  return [...above, ...lines.map((line) => [margin, ...line])];
}

export function welcomeRows({ keyFor, welcome: words }: ConsoleWords, size: Size): Row[] {
  const { title, here, fromShell, demo } = words;
  return centredMenu(
    title,
    [[keyFor("c"), here], ["codemonkey start <agent>", fromShell], ["codemonkey demo", demo]],
    size,
  );
}

export function daemonStoppedRows({ daemonStopped: words, keyFor }: ConsoleWords, size: Size): Row[] {
  return centredMenu(words.title, [[keyFor("Enter"), words.start], [keyFor("c"), words.withSession]], size);
}
