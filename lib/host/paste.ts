import { escapeLine } from "../core/escape.ts";

/** In line mode the kernel drops what a line holds beyond 1024 bytes (4096 on Linux). These are at most 1000. */
const LINE_PIECE = /[^\n]{250}(?=[^\n])/gu;
const HAND_OVER = "\x04";

/** The bytes that enter `text` as text. No control character in it can act as a key, or end the paste early. */
export function asPaste(text: string, { bracketed, canonical }: { bracketed: boolean; canonical: boolean }): string {
  const plain = text.replace(/\r\n?/g, "\n").replace(/(?![\n\t])\p{Cc}/gu, escapeLine);
  if (bracketed) return `\x1b[200~${plain}\x1b[201~`;
  // In the middle of a line, Ctrl-D passes on what has been typed so far, and is not itself delivered.
  return canonical ? plain.replace(LINE_PIECE, `$&${HAND_OVER}`) : plain;
}
