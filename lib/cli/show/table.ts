import { escapeLine } from "../../core/text/escape.ts";
import { prefixWithinWidth, widthOf } from "../../core/text/width.ts";
import type { Colour } from "../../show/colours.ts";
import type { Cli } from "../cli.ts";

export type Cell = string | { text: string; colour?: Colour };

export interface Column {
  heading: string;
  cells: Cell[];
  /** In a terminal that is too narrow, the columns with the lowest rank are left out. Those without a rank stay. */
  rank?: number;
  /** The column's text is cut to fit the terminal, but to no less than this width. */
  minWidth?: number;
}

const GAP = 2;

function textOf(cell: Cell): string {
  return escapeLine(typeof cell === "string" ? cell : cell.text);
}

/** Like `table`, but leaves out empty columns, and fits a terminal's width. */
export function fittedTable(cli: Cli, all: Column[]): string {
  const room = Deno.stdout.isTerminal() ? Deno.consoleSize().columns || Infinity : Infinity;
  let columns = all.filter(({ cells }) => cells.some((cell) => textOf(cell))).map((column) => ({
    ...column,
    width: column.cells.reduce((width, cell) => Math.max(width, widthOf(textOf(cell))), widthOf(column.heading)),
  }));
  const spare = (): number =>
    columns.reduce((left, { width, minWidth = width }) => left - Math.min(width, minWidth) - GAP, room + GAP);
  for (const column of columns.filter(({ rank }) => rank).sort((a, b) => a.rank! - b.rank!)) {
    if (spare() < 0) columns = columns.filter((other) => other !== column);
  }
  let extra = Math.max(0, spare());
  for (const column of columns.filter(({ width, minWidth = width }) => width > minWidth)) {
    const width = Math.min(column.width, column.minWidth! + extra);
    extra -= width - column.minWidth!;
    column.cells = column.cells.map((cell) =>
      widthOf(textOf(cell)) > width ? `${prefixWithinWidth(textOf(cell), width - 1)}…` : cell
    );
  }
  const rows = all[0]!.cells.map((_, row) => columns.map(({ cells }) => cells[row]!));
  return table(cli, rows, columns.map(({ heading }) => heading));
}

/** Aligns rows in columns. Every cell is escaped, so that its content cannot break the layout. */
export function table(cli: Cli, rows: Cell[][], header?: string[]): string {
  const heading = header?.map((text): Cell => ({ text: text.toUpperCase(), colour: "dim" }));
  const widths: number[] = [];
  const cells = (heading ? [heading, ...rows] : rows).map((row) =>
    row.map((cell, column) => {
      const text = textOf(cell);
      const width = widthOf(text);
      widths[column] = Math.max(widths[column] ?? 0, width);
      return { painted: typeof cell === "string" ? text : cli.paint(cell.colour, text), width };
    })
  );
  const pad = (row: typeof cells[number]): string[] =>
    row.map(({ painted, width }, column) => painted + " ".repeat(widths[column]! - width));
  return cells.map((row) => pad(row).join("  ").trimEnd()).join("\n");
}
