// Finds the keywords, strings, numbers and comments in source code, for a frontend to colour.
import { common, createLowlight } from "lowlight";

/** Longer code stays plain, because highlighting it would hold up the screen. */
const MAX_CHARS = 40_000;

export type TokenKind = "keyword" | "string" | "number" | "comment";

export interface Token {
  text: string;
  kind?: TokenKind;
}

interface Node {
  type: string;
  value?: string;
  properties?: { className?: unknown };
  children?: Node[];
}

const KINDS: Record<string, TokenKind> = {
  ...{ keyword: "keyword", name: "keyword", section: "keyword", "selector-tag": "keyword", meta: "keyword" },
  ...{ string: "string", regexp: "string", number: "number", literal: "number", comment: "comment" },
};
const highlighter = createLowlight(common);

function tokensOf(node: Node, kind?: TokenKind): Token[] {
  if (node.type === "text") return [{ text: node.value!, kind }];
  const [name = ""] = (node.properties?.className ?? []) as string[];
  const inner = name === "hljs-subst" ? undefined : KINDS[name.replace("hljs-", "")] ?? kind;
  return node.children?.flatMap((child) => tokensOf(child, inner)) ?? [];
}

/** Returns the tokens of each line. `name` is a file's path, or the name of a language. */
export function highlight(lines: string[], name: string): Token[][] {
  const [code, language] = [lines.join("\n"), name.split(/[./]/).at(-1)!.toLowerCase()];
  if (code.length > MAX_CHARS || !highlighter.registered(language)) return lines.map((text) => [{ text }]);
  const result: Token[][] = [[]];
  for (const { text, kind } of tokensOf(highlighter.highlight(language, code) as Node)) {
    for (const [index, piece] of text.split("\n").entries()) {
      if (index) result.push([]);
      if (piece) result.at(-1)!.push({ text: piece, kind });
    }
  }
  return result;
}
