/** The longest command, in characters. */
export const MAX_COMMAND_LENGTH = 100_000;
/** How deep groups, substitutions and wrappers may nest. */
export const MAX_DEPTH = 32;
/** How much work one judgement may take. A step is about one word, one segment of a path or one entry of a folder. */
const MAX_STEPS = 100_000;
/** How many words one pair of braces, or one word, may expand to. */
export const MAX_EXPANSION = 1000;
/** How many entries of a folder tree are searched for secrets before a recursive read is given up on, and asks. */
export const MAX_SCANNED = 200_000;
/** A search's patterns are tried on a file of secrets only within these sizes. Past them, it may match. */
export const MAX_PATTERNS_LENGTH = 2000;
export const MAX_TEXT_BYTES = 1024 * 1024;
/** How long one judgement may wait for git, in all. The session records nothing meanwhile. */
export const MAX_GIT_MS = 3000;

export class TooComplex extends Error {}

/** Loops, braces and globs multiply work, so a limit on length alone would not bound it. */
export class Budget {
  #left = MAX_STEPS;

  spend(steps = 1): void {
    this.#left -= steps;
    if (this.#left < 0) throw new TooComplex();
  }

  spendOn(text: string): void {
    this.spend(1 + (text.length >> 5));
  }
}
