// Decodes keys and mouse events with blessed, which knows the sequences that each family of terminals sends. blessed is
// not connected to the terminal, and gets only one complete sequence at a time, because it does not recognise pastes
// and would read them as keys.
import BlessedProgram from "blessed/lib/program.js";
import { Buffer } from "node:buffer";
import { EventEmitter } from "node:events";
import { nameOfKey } from "../../lib/core/terminal/key_names.ts";

export type Input =
  /**
   * `name` is the character itself, or a name such as "pageup", "C-a" or "M-enter". `text` is the text that the key
   * types.
   */
  | { type: "key"; name: string; text: string }
  | { type: "paste"; text: string }
  | { type: "click"; x: number; y: number }
  /** `rows` is negative when scrolling up. */
  | { type: "wheel"; rows: number; x: number; y: number };

interface Key {
  name?: string;
  ctrl?: boolean;
  meta?: boolean;
  shift?: boolean;
}

interface Program {
  on(event: "keypress", listener: (text: unknown, key: Key) => void): void;
  on(event: "mouse", listener: (mouse: { action: string; button?: string; x: number; y: number }) => void): void;
}

const WHEEL_ROWS = 3;
/**
 * Line ends are decoded without blessed. It reports a carriage return twice, as "enter" and "return", and also calls a
 * line feed "enter".
 */
const LINE_ENDS = new Map([["\r", "enter"], ["\n", "C-j"], ["\x1b\r", "M-enter"], ["\x1bOM", "enter"]]);

const source = new EventEmitter();
const program: Program = new BlessedProgram({ input: source, output: new EventEmitter(), tput: false });
let decoded: Input | null = null;

program.on("keypress", (_, { name, ctrl, meta, shift }) => {
  const modifiers = `${ctrl ? "C-" : ""}${meta ? "M-" : ""}${shift ? "S-" : ""}`;
  if (name) decoded ??= { type: "key", name: modifiers + name, text: "" };
});
program.on("mouse", ({ action, button, x, y }) => {
  if (action === "mousedown" && button === "left") decoded = { type: "click", x, y };
  if (action.startsWith("wheel")) {
    decoded = { type: "wheel", rows: action === "wheelup" ? -WHEEL_ROWS : WHEEL_ROWS, x, y };
  }
});

/** Decodes one character or one escape sequence. Returns null if it means nothing to the console. */
export function decode(sequence: string): Input | null {
  if (!/^\p{Cc}/u.test(sequence)) return { type: "key", name: sequence, text: sequence };
  const lineEnd = LINE_ENDS.get(sequence);
  if (lineEnd) return { type: "key", name: lineEnd, text: "" };
  decoded = null;
  source.emit("data", Buffer.from(sequence));
  // blessed does not know every key that can be bound, such as Ctrl-\ and Shift-F1.
  const name = nameOfKey(sequence);
  return decoded ?? (name ? { type: "key", name, text: "" } : null);
}
