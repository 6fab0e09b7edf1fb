const KEYS = new Map(Object.entries({
  Enter: "\r",
  Escape: "\x1b",
  Tab: "\t",
  ShiftTab: "\x1b[Z",
  Backspace: "\x7f",
  PageUp: "\x1b[5~",
  PageDown: "\x1b[6~",
}));
const CURSOR_KEYS = new Map(Object.entries({ Up: "A", Down: "B", Right: "C", Left: "D", Home: "H", End: "F" }));

function namedKey(word: string, applicationCursor: boolean): string | undefined {
  if (/^Ctrl[A-Z]$/.test(word)) return String.fromCharCode(word.charCodeAt(4) - 64);
  const cursor = CURSOR_KEYS.get(word);
  return cursor ? `\x1b${applicationCursor ? "O" : "["}${cursor}` : KEYS.get(word);
}

/** What a terminal sends for a key name. Any other word stands for itself. */
export function encodeKey(word: string, { applicationCursor = false } = {}): string {
  return namedKey(word, applicationCursor) ?? word;
}

/** Joins a leading slash command with its arguments, and submits it with exactly one Enter. */
export function keystrokes(words: string[]): string[] {
  if (!/^\/[\p{L}\p{N}_:-]+( |$)/u.test(words[0] ?? "")) return words;
  const firstKey = words.findIndex((word) => namedKey(word, false) !== undefined);
  const end = firstKey < 0 ? words.length : firstKey;
  return [words.slice(0, end).join(" "), "Enter", ...words.slice(words[end] === "Enter" ? end + 1 : end)];
}
