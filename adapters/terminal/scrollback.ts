import type { Terminal } from "../contract.ts";

/** It leads a reply whose start is gone. */
export const CUT = "[This reply did not fit in the terminal, and its start may be missing.]";

/** The returned function gives the lines that have scrolled off the screen, or null on the alternate one. */
export function scrollbackOf(terminal: Terminal): () => string | null {
  const printed = terminal.mark();
  printed();
  return () => {
    if (terminal.alternate) return null;
    // In what was printed, wrapped lines are whole. So the screen's share of it is counted in characters.
    const lines = printed();
    let shown = terminal.text().split("\n").slice(0, terminal.cursor.y + 1).join("").replace(/\s/g, "").length;
    let end = lines.length;
    while (end > 0 && shown > 0) if (/\S/.test(lines[--end]!)) shown--;
    return lines.slice(0, end).replace(/(?<=^|\n) +$/, "");
  };
}
