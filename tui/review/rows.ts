// Renders the items of a diff.
import type { FileChange } from "../../lib/protocol/repo_changes.ts";
import { changedWords, type Hunk, type PatchLine } from "../../lib/show/patch.ts";
import { highlight, type Token } from "../../lib/show/syntax.ts";
import { escapedLines, fitToWidth, gap, paragraph, type Row, span, truncate, wrapRow } from "../text/row.ts";
import { type Style, TOKEN_STYLES } from "../text/style.ts";
import type { Item } from "./items.ts";

const COUNT_WIDTH = 7;
const NUMBER_WIDTH = 5;
/** How much of a line is shown. Generated files can have lines of megabytes. */
const MAX_LINE_CHARS = 2000;
const MARKS = { added: "+", removed: "-", context: " ", remark: "\\" };
const LINE_STYLES: Record<PatchLine["kind"], Style[]> = {
  added: ["green"],
  removed: ["red"],
  context: [],
  remark: ["dim"],
};

type Range = [start: number, end: number];

const tokensOfHunks = new WeakMap<Hunk, Map<PatchLine, Token[]>>();

/** Removed lines stay plain, so that they are easy to tell from the code that is there now. */
function tokensOf({ file, hunk, line }: Item & { kind: "line" }): Token[] {
  if (!tokensOfHunks.has(hunk)) {
    const present = hunk.lines.filter(({ kind }) => kind === "added" || kind === "context");
    const tokens = highlight(present.map(({ text }) => text), file.path);
    tokensOfHunks.set(hunk, new Map(present.map((line, at) => [line, tokens[at]!])));
  }
  return tokensOfHunks.get(hunk)!.get(line) ?? [{ text: line.text }];
}

function matchesIn(text: string, search: RegExp | null): Range[] {
  return search ? Array.from(text.matchAll(search), ({ 0: found, index }) => [index, index + found.length]) : [];
}

function codeRow(item: Item & { kind: "line" }, search: RegExp | null): Row {
  const { line } = item;
  const shown = line.text.slice(0, MAX_LINE_CHARS);
  const [changed, found] = [changedWords(line), matchesIn(shown, search)];
  const covers = (ranges: Range[], at: number): boolean => ranges.some(([start, end]) => at >= start && at < end);
  const cuts = [...changed, ...found].flat();
  const row: Row = [];
  let offset = 0;
  for (const { text, kind } of tokensOf(item)) {
    const [from, to] = [offset, Math.min(offset += text.length, shown.length)];
    const ends = [...new Set([...cuts.filter((cut) => cut > from && cut < to), to])].sort((a, b) => a - b);
    for (const [index, end] of from < to ? ends.entries() : []) {
      const start = ends[index - 1] ?? from;
      const styles: Style[] = covers(found, start) ? ["attention"] : [
        ...LINE_STYLES[line.kind],
        ...covers(changed, start) ? ["inverse" as const] : kind ? [TOKEN_STYLES[kind]] : [],
      ];
      row.push(span(escapedLines(shown.slice(start, end).toWellFormed()).join(""), ...styles));
    }
  }
  return shown === line.text ? row : [...row, span("…", "dim")];
}

function countsRow({ added, removed }: FileChange): Row {
  return [
    ...fitToWidth([span(`+${added ?? "?"}`, "green")], COUNT_WIDTH),
    ...fitToWidth([span(`-${removed ?? "?"}`, "red")], COUNT_WIDTH),
  ];
}

function nameOf({ path, from }: FileChange): string {
  return from === null ? path : `${from} → ${path}`;
}

export interface RowOptions {
  width: number;
  isSelected: boolean;
  search: RegExp | null;
  comment: string | undefined;
}

export function rowsOf(item: Item, { width, isSelected, search, comment }: RowOptions): Row[] {
  const selected: Style[] = isSelected ? ["selected"] : [];
  switch (item.kind) {
    case "remark":
      return paragraph(item.text, width, "yellow", ...selected);
    case "entry":
      return [[...countsRow(item.file), span(nameOf(item.file), ...selected)]];
    case "file":
      return [[], ...wrapRow([span(nameOf(item.file), "bold", "underline", ...selected)], width)];
    case "hunk":
      return [truncate([span(item.hunk.header, "cyan", ...selected)], width)];
    case "line": {
      const { kind, number } = item.line;
      const label = span(
        `${kind === "remark" ? "" : number} `.padStart(NUMBER_WIDTH + 1),
        isSelected ? "selected" : "dim",
      );
      const code = wrapRow(codeRow(item, search), width - label.text.length - 1);
      const notes = comment === undefined ? [] : paragraph(comment, width - NUMBER_WIDTH - 3, "bold");
      return [
        ...code.map((row, y) =>
          y
            ? [gap(label.text.length), span("↳", "dim"), ...row]
            : [label, span(MARKS[kind], ...LINE_STYLES[kind]), ...row]
        ),
        ...notes.map((row) => [gap(NUMBER_WIDTH + 1), span("┃ ", "yellow"), ...row]),
      ];
    }
  }
}
