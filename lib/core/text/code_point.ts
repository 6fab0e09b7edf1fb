/** A curly quote, a full-width colon or a no-break space looks like what was meant, so its code point is named too. */
export function nameOfCharacter(character: string): string {
  return `${character} U+${character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0")}`;
}
