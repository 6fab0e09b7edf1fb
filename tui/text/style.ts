/**
 * Each style's SGR parameters, with and without colour. Text uses the terminal's own palette, so that it also suits a
 * light theme. The bars set their own background, so they also set their own text colours.
 */
const STYLES = {
  bold: ["1", "1"],
  dim: ["2", "2"],
  red: ["31", ""],
  green: ["32", ""],
  yellow: ["33", ""],
  cyan: ["36", ""],
  magenta: ["35", ""],
  italic: ["3", "3"],
  underline: ["4", "4"],
  strike: ["9", "9"],
  inverse: ["7", "7"],
  bar: ["48;5;236;38;5;252", ""],
  selected: ["1;48;5;25;38;5;231", "1;7"],
  alarm: ["1;48;5;160;38;5;231", "1;7"],
  attention: ["1;48;5;220;38;5;16", "1;7"],
  barFaint: ["38;5;246", "2"],
  barRed: ["38;5;210", ""],
  barGreen: ["38;5;114", ""],
  barCyan: ["38;5;117", ""],
  barYellow: ["38;5;221", ""],
} as const;

const VARIANT_INDEX = Deno.env.get("NO_COLOR") ? 1 : 0;

export type Style = keyof typeof STYLES;

/** The styles of the kinds of token in source code. */
export const TOKEN_STYLES = { keyword: "magenta", string: "yellow", number: "cyan", comment: "dim" } as const;

export function sgr(styles: Style[]): string {
  return `\x1b[${["0", ...styles.map((style) => STYLES[style][VARIANT_INDEX])].filter(Boolean).join(";")}m`;
}
