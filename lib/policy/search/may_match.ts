// Searches come in many dialects of regular expression. All agree that a match holds the pattern's plain text.

/** A bracket that ends at the same place in every dialect, an escape, the start of a count, or one character. */
const TOKEN = /\[(?!\^?\])(?:\\[^\][]|[^\][\\])+\]|\\?\{[\d, ]*|\\[^]|\(\?(?::|i\))|\([?*]|[^]/gu;
/** Syntax that can change how the rest is read, or that takes the following characters as its argument. */
const OBSCURE = /^(\[|\([?*]|\\[^\WbBdDsSwWnt])$/;
const REPEAT = /^\\?[*+?{]/;
/** A character that stands for itself. Beyond ASCII, case is folded in too many ways. */
const PLAIN = /^(?:[\w !"#%&',/:;<=>@`~-]|\\[.[\]/"-]|\p{Lo})$/u;

/** `escape` is what goes before `(`, `|` and `)` to make them operators. */
function holdsPlainText(tokens: string[], escape: string, text: string): boolean {
  const groups = [{ earlier: false, current: true }];
  let run = "";
  for (const [at, token] of [...tokens, ""].entries()) {
    const repeated = REPEAT.test(tokens[at + 1] ?? "");
    if (PLAIN.test(token) && !repeated) {
      run += token.at(0) === "\\" ? token.slice(1) : token;
      continue;
    }
    const group = groups.at(-1)!;
    group.current &&= text.includes(run.toLowerCase());
    run = "";
    if (token === `${escape}|`) Object.assign(group, { earlier: group.earlier || group.current, current: true });
    else if (token === `${escape}(` || token === `${escape}(?:`) groups.push({ earlier: false, current: true });
    else if (token === `${escape})` && groups.length > 1) {
      groups.pop();
      groups.at(-1)!.current &&= repeated || group.earlier || group.current;
    }
  }
  return groups[0]!.earlier || groups[0]!.current;
}

/** False only when the pattern cannot match in the text: as a fixed string, in any common dialect, or in any case. */
export function mayMatch(pattern: string, text: string): boolean {
  // Searches read UTF-16 too, and fold the long s.
  const lower = text.replaceAll("\0", "").replaceAll("ſ", "s").toLowerCase();
  return pattern.split("\n").some((line) => {
    const tokens = line.match(TOKEN) ?? [];
    return tokens.some((token) => OBSCURE.test(token)) || lower.includes(line.toLowerCase()) ||
      ["", "\\"].some((escape) => holdsPlainText(tokens, escape, lower));
  });
}
