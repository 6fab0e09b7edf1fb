import { COLOUR_QUERIES } from "./colours.ts";
import { copySequence, drawFrame, type Frame } from "./frame.ts";

/** Returns the input modes for an attached terminal, and the output that shows a frame on it. */
export function drawAttached(frame: Frame, readOnly: boolean): { modes: string; output: string } {
  const { asksColours, clipboard, history, modes } = frame;
  return {
    // A read-only viewer does not get the program's modes, so the mouse can still select text.
    modes: readOnly && !history ? "" : modes,
    output: (asksColours ? COLOUR_QUERIES : "") + (clipboard ? copySequence(clipboard) : "") + drawFrame(frame),
  };
}
