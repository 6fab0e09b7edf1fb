// Renders Markdown as rows. HTML stays text, and a link is followed by its address.
import { lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { highlight } from "../../lib/show/syntax.ts";
import { escapedLines, fitToWidth, gap, type Row, rowWidth, type Span, span, withStyles, wrapRow } from "./row.ts";
import { type Style, TOKEN_STYLES } from "./style.ts";

/** Text that is nested so deeply that less room remains is shown as it was written. */
const MIN_WIDTH = 12;
const EMPHASIS: Partial<Record<string, Style>> = { strong: "bold", em: "italic", del: "strike" };
const BREAK = null;

function plain(text: string, ...styles: Style[]): (Span | typeof BREAK)[] {
  return escapedLines(text).flatMap((line, index) => [...index ? [BREAK] : [], span(line, ...styles)]);
}

function inline(tokens: Token[], ...styles: Style[]): (Span | typeof BREAK)[] {
  return (tokens as MarkedToken[]).flatMap((token) => {
    switch (token.type) {
      case "strong":
      case "em":
      case "del":
        return inline(token.tokens, ...styles, EMPHASIS[token.type]!);
      case "codespan":
        return plain(token.text, ...styles, "cyan");
      case "link":
      case "image": {
        const address = token.text === token.href ? [] : plain(` (${token.href})`, "dim");
        return [...inline(token.tokens, ...styles, "underline"), ...address];
      }
      case "br":
        return [BREAK];
      case "escape":
        return plain(token.text, ...styles);
      default:
        return token.type === "text" && token.tokens ? inline(token.tokens, ...styles) : plain(token.raw, ...styles);
    }
  });
}

function wrapped(pieces: (Span | typeof BREAK)[], width: number): Row[] {
  const lines: Row[] = [[]];
  for (const piece of pieces) piece === BREAK ? lines.push([]) : lines.at(-1)!.push(piece);
  return lines.flatMap((line) => wrapRow(line, width));
}

function indented(first: Span, rest: Span, rows: Row[]): Row[] {
  return (rows.length ? rows : [[]]).map((row, index) => [index ? rest : first, ...row]);
}

function codeRows({ text, lang }: Tokens.Code, width: number): Row[] {
  const lines = highlight(escapedLines(text), lang?.split(" ")[0] ?? "")
    .map((line) => line.map(({ text, kind }) => span(text, ...kind ? [TOKEN_STYLES[kind]] : [])));
  return indented(gap(2), gap(2), lines.flatMap((line) => wrapRow(line, width - 2)));
}

/** A table that is too wide is shown a cell to a row. */
function tableRows({ header, rows }: Tokens.Table, width: number): Row[] {
  const cells = [header, ...rows].map((row, y) =>
    row.map(({ tokens }) => inline(tokens, ...y ? [] : ["bold" as const]).map((piece) => piece ?? gap(1)))
  );
  const widths = header.map((_, x) => Math.max(...cells.map((row) => rowWidth(row[x]!))));
  if (widths.reduce((sum, one) => sum + one + 2, -2) <= width) {
    return cells.map((row) => row.flatMap((cell, x) => [...x ? [gap(2)] : [], ...fitToWidth(cell, widths[x]!)]));
  }
  if (!rows.length) return cells[0]!.flatMap((cell) => wrapRow(cell, width));
  return cells.slice(1).flatMap((row, y) => [
    ...y ? [[]] : [],
    ...row.flatMap((cell, x) => wrapRow([...cells[0]![x]!, span(": "), ...cell], width)),
  ]);
}

function listRows({ items, ordered, start }: Tokens.List, width: number): Row[] {
  return items.flatMap(({ tokens, task, checked }, index) => {
    const mark = (ordered ? `${Number(start) + index}. ` : "• ") + (task ? `[${checked ? "x" : " "}] ` : "");
    const content = tokens.filter(({ type }) => type !== "checkbox");
    return indented(span(mark), gap(mark.length), blocks(content, width - mark.length, { isTight: true }));
  });
}

function block(token: MarkedToken, width: number): Row[] {
  switch (width < MIN_WIDTH ? "raw" : token.type) {
    case "heading":
      return wrapped(inline((token as Tokens.Heading).tokens, "bold", "underline"), width);
    case "paragraph":
    case "text":
      return wrapped(inline((token as Tokens.Paragraph).tokens ?? [token]), width);
    case "code":
      return codeRows(token as Tokens.Code, width);
    case "table":
      return tableRows(token as Tokens.Table, width);
    case "list":
      return listRows(token as Tokens.List, width);
    case "blockquote": {
      const rows = blocks((token as Tokens.Blockquote).tokens, width - 2).map((row) => withStyles(row, "italic"));
      return indented(span("│ ", "dim"), span("│ ", "dim"), rows);
    }
    case "hr":
      return [[span("─".repeat(Math.min(width, 20)), "dim")]];
    default:
      return wrapped(plain(token.raw.trimEnd()), Math.max(2, width));
  }
}

function blocks(tokens: Token[], width: number, { isTight = false } = {}): Row[] {
  return (tokens as MarkedToken[]).filter(({ type }) => type !== "space")
    .flatMap((token, index) => [...index && !isTight ? [[]] : [], ...block(token, width)]);
}

/** Returns null for text that is nested too deeply to parse. */
export function markdownRows(text: string, width: number): Row[] | null {
  try {
    return blocks(lexer(text), width);
  } catch (error) {
    if (error instanceof RangeError) return null;
    throw error;
  }
}
