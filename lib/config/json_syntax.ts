// Parses the JSON that people write, which may have comments and trailing commas.
import * as jsonc from "jsonc-parser";
import { failure } from "../i18n/failure.ts";

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split(/\r\n?|\n/).length;
}

/** A curly quote, a full-width colon or a no-break space looks like what was meant, so its code point is named too. */
export function nameOfCharacter(character: string): string {
  return `${character} U+${character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0")}`;
}

/** Shows only the first character of a stray word, since the rest could be a key that lacks its quotes. */
function describeSymbol(symbol: string): string {
  const odd = /[^\x21-\x7e]/u.exec(symbol)?.[0];
  return odd ? nameOfCharacter(odd) : `${symbol[0]}${symbol.length > 1 ? "…" : ""}`;
}

/**
 * Returns nothing for a file without a value. An error names the file and the line. The parser is recursive, so the
 * nesting is checked against `maxDepth` before it builds the tree.
 */
export function parseJsonTree(text: string, file: string, maxDepth: number): jsonc.Node | undefined {
  const options = { allowTrailingComma: true, allowEmptyContent: true };
  const seen: Set<string>[] = [];
  const enter = (offset: number): void => {
    if (seen.push(new Set()) > maxDepth) throw failure("config", "configTooDeep", file, lineAt(text, offset), maxDepth);
  };
  jsonc.visit(text, {
    onObjectBegin: enter,
    onArrayBegin: enter,
    onObjectEnd: () => void seen.pop(),
    onArrayEnd: () => void seen.pop(),
    onObjectProperty: (key, offset) => {
      if (seen.at(-1)!.has(key)) throw failure("config", "configRepeatedKey", file, lineAt(text, offset), key);
      seen.at(-1)!.add(key);
    },
    onError: (code, offset, length) => {
      const name = jsonc.printParseErrorCode(code);
      const symbol = name === "InvalidSymbol" ? ` ${describeSymbol(text.slice(offset, offset + length))}` : "";
      const problem = name.replace(/(?<=.)[A-Z]/g, " $&").toLowerCase() + symbol;
      throw failure("config", "configSyntax", file, lineAt(text, offset), problem);
    },
  }, options);
  return jsonc.parseTree(text, [], options);
}
