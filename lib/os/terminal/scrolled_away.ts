// In a flood of ordinary lines, most leave the scrollback before anybody could see them. The emulator can skip those,
// because all that they leave behind is the colour that they end in.
// deno-lint-ignore-file no-control-regex

/** Matches anything but text, tabs, line ends, colours and erasing within the line. */
const AFFECTS_MORE_THAN_ITS_LINE = /[\0-\x08\v\f\x0e-\x1a\x1c-\x1f\x7f-\x9f]|\x1b(?!\[[\d;:]*m|\[[012]?K)/;
const COLOURS = /\x1b\[[\d;:]*m/g;

/**
 * Returns text that leaves a terminal in the same state as `text` does. The terminal must be between control sequences,
 * and must scroll its whole screen. `keptLines` is how many lines it takes to replace all that the terminal holds.
 */
export function withoutScrolledAway(text: string, keptLines: number): string {
  const special = text.search(AFFECTS_MORE_THAN_ITS_LINE);
  let cut = special < 0 ? text.length : special;
  for (let lines = 0; lines <= keptLines && cut > 0; lines++) cut = text.lastIndexOf("\r\n", cut - 2);
  if (cut <= 0) return text;
  const skipped = text.slice(0, cut);
  const lastReset = Math.max(0, skipped.lastIndexOf("\x1b[0m"));
  return (skipped.slice(lastReset).match(COLOURS) ?? []).join("") + text.slice(cut);
}
