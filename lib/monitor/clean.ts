// Turns a job's output, which is untrusted, into plain text.
import { clip } from "../core/text/escape.ts";
import { redact } from "../secrets/detect.ts";

/** How many characters of a line are delivered. */
const LINE_SHOWN = 1000;

// deno-lint-ignore no-control-regex
const ESCAPE_SEQUENCE = /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\x1b[ -/]*[0-~]/g;
const INVISIBLE_CHARACTER = /(?![\t\n])[\p{Cc}\p{Cf}\u2028\u2029]/gu;
const NOT_PLAIN_ASCII = /[^\t\n -~]/;

/** Removes escape sequences, control characters and invisible characters. Tabs and line breaks are kept. */
export function stripControls(text: string): string {
  return NOT_PLAIN_ASCII.test(text) ? text.replace(ESCAPE_SEQUENCE, "").replace(INVISIBLE_CHARACTER, "") : text;
}

/**
 * Redacts a line's secrets, and then truncates it. In the other order, a secret cut in half would not be recognized.
 */
export function redactAndClip(line: string, secrets: string[]): string {
  return clip(redact(line, secrets, { keepsGitHashes: true }), LINE_SHOWN);
}
