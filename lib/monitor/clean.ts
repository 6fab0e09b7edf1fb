// What a job prints is untrusted. This makes it plain text.
import { clip } from "../core/escape.ts";
import { maskSecret, redact } from "../core/secrets.ts";

/** How much of a line is delivered. */
const LINE_SHOWN = 1000;
/** A shorter value is more likely a word, such as "true", than a secret. */
const SHORTEST_SECRET = 8;
/** SSH_AUTH_SOCK only sounds like a secret. One base64 key in 64 begins with a slash too. */
const PATH = /^\/(?!(?=.*[A-Z])(?=.*[a-z])[A-Za-z0-9+/=]{31,}$)/;

// deno-lint-ignore no-control-regex
const SEQUENCE = /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\x1b[ -/]*[0-~]/g;
const HIDDEN = /(?![\t\n])[\p{Cc}\p{Cf}\u2028\u2029]/gu;
const UNUSUAL = /[^\t\n -~]/;

/** Text without escape sequences, controls and invisible characters. Tabs and line breaks stay. */
export function stripControls(text: string): string {
  return UNUSUAL.test(text) ? text.replace(SEQUENCE, "").replace(HIDDEN, "") : text;
}

/** Of the values that may be secrets, the lines that can be masked wherever they stand without garbling other text. */
export function worthMasking(values: string[]): string[] {
  return values.filter((value) => !PATH.test(value)).flatMap((value) => value.split("\n")).map((line) => line.trim())
    .filter(({ length }) => length >= SHORTEST_SECRET);
}

export function secretsOf(env: Record<string, string>): string[] {
  const suspect = Object.entries(env).filter(([name, value]) =>
    !/^(OLD)?PWD$/.test(name) && maskSecret(name, value) !== value
  );
  return worthMasking(suspect.map(([, value]) => value));
}

/** A line as it may be passed on. It is cut last, or half of a secret would go unrecognised. */
export function presentable(line: string, secrets: string[]): string {
  return clip(redact(line, secrets), LINE_SHOWN);
}
