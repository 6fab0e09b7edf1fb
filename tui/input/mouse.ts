// deno-lint-ignore no-control-regex
const REPORT = /\x1b\[<(\d+;\d+);(\d+)([Mm])|\x1b\[M(..)(.)/gs;
/** The old encoding sends a number as the character this much higher. */
const BIAS = 32;

/** Moves the mouse reports in `input` into a pane of `rows` rows that begins `offset` rows down. */
export function shiftMouse(input: string, offset: number, rows: number): string {
  return input.replace(REPORT, (_, head?: string, y?: string, end?: string, oldHead?: string, oldY?: string) => {
    const row = (oldY ? oldY.charCodeAt(0) - BIAS : Number(y)) - offset;
    const within = Math.max(1, Math.min(rows, row));
    // A release still counts outside, or the program would take the button for held.
    if (row !== within && end !== "m") return "";
    return oldY ? `\x1b[M${oldHead}${String.fromCharCode(within + BIAS)}` : `\x1b[<${head};${within}${end}`;
  });
}
