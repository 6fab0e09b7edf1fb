// deno-lint-ignore no-control-regex
const PIECE = /\x1b\[M[^\0-\x1f]{3}|\x1b\[[0-?]*[ -/]*[@-~]|\x1bO[@-~]|\x1b\P{Cc}?|\p{Cc}|\P{Cc}+/gu;
const [PASTE_START, PASTE_END] = ["\x1b[200~", "\x1b[201~"];

/** An escape sequence, a control character, or a run of plain text. */
export interface InputPiece {
  text: string;
  index: number;
  /** Whether it belongs to a bracketed paste, as its content or as one of its markers. */
  pasted: boolean;
}

/** Returns a function that splits each chunk of a terminal's input. A paste may span chunks. */
export function inputSplitter(): (input: string) => Generator<InputPiece> {
  let pasting = false;
  let tail = "";
  return function* (input) {
    // A long paste can be cut anywhere, even within its end marker.
    const overlap = PASTE_END.length - 1;
    if ((tail + input.slice(0, overlap)).includes(PASTE_END)) pasting = false;
    tail = (tail + input).slice(-overlap);
    for (const { 0: text, index } of input.matchAll(PIECE)) {
      const pasted = pasting || text === PASTE_START;
      pasting = pasted && text !== PASTE_END;
      yield { text, index, pasted };
    }
  };
}
