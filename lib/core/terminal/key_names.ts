// Names for keys. The code uses short names such as "C-l" and "S-pageup". People read and write "Ctrl-L" and
// "Shift-PageUp".
// deno-lint-ignore-file no-control-regex

const FUNCTION_KEYS = Array.from({ length: 12 }, (_, index) => `F${index + 1}`);
const MOVEMENT_KEYS = ["Up", "Down", "Left", "Right", "Home", "End", "PageUp", "PageDown", "Insert", "Delete"];
const LABELS = new Map(
  [...FUNCTION_KEYS, ...MOVEMENT_KEYS, "Enter", "Tab", "Escape", "Backspace"].map((key) => [key.toLowerCase(), key]),
).set(" ", "Space");
export const KEY_LABELS: string[] = [...LABELS.values()];
const MODIFIERS = { C: "Ctrl", M: "Alt", S: "Shift" };
/** A terminal sends Ctrl with H, I, J or M as Backspace, Tab or Enter. */
const WITH_CTRL = /^[a-gkln-z\\\]]$/;

const BY_CODE: Record<number, string> = { 8: "backspace", 9: "tab", 13: "enter", 27: "escape", 127: "backspace" };
const BY_LETTER: Record<string, string> = {
  ...{ A: "up", B: "down", C: "right", D: "left", H: "home", F: "end" },
  ...{ P: "f1", Q: "f2", R: "f3", S: "f4" },
};
const BY_NUMBER: Record<number, string> = {
  ...{ 1: "home", 2: "insert", 3: "delete", 4: "end", 5: "pageup", 6: "pagedown", 7: "home", 8: "end" },
  ...Object.fromEntries([11, 12, 13, 14, 15, 17, 18, 19, 20, 21, 23, 24].map((code, at) => [code, `f${at + 1}`])),
};
/** The key's code, its code on a US layout, the modifiers, the kind of event, a third parameter, and the final byte. */
const SEQUENCE = /^\x1b[[O](\d*)(?::\d*(?::(\d+))?)?(?:;(\d*)(?::(\d))?)?(?:;([\d:]*))?([A-Zu~])$/;
const [SHIFT, ALT, CTRL, LOCKS] = [1, 2, 4, 192];
const RELEASED = "3";

function character(code: number): string | undefined {
  return BY_CODE[code] ?? (code >= 32 && code <= 0x10ffff ? String.fromCodePoint(code) : undefined);
}

/**
 * Names the key that sends this sequence: in the classic encoding, in the kitty keyboard protocol (on any layout, with
 * any lock keys), or as xterm's modifyOtherKeys sends it. Returns null for anything else, such as a key's release.
 */
export function nameOfKey(sequence: string): string | null {
  if (/^.$/su.test(sequence)) {
    const code = sequence.codePointAt(0)!;
    return character(code) ?? `C-${String.fromCharCode(code + 64).toLowerCase()}`;
  }
  if (/^\x1b\P{Cc}$/u.test(sequence)) return `M-${sequence.slice(1)}`;
  const [, first, usLayout, modifiers, event, third, final] = SEQUENCE.exec(sequence) ?? [];
  const held = (Number(modifiers || 1) - 1) & ~LOCKS;
  if (!final || event === RELEASED || held > SHIFT + ALT + CTRL) return null;
  const code = Number(first);
  let key: string | undefined = BY_LETTER[final];
  if (final === "u") key = character(code > 127 && usLayout ? Number(usLayout) : code);
  if (final === "~") key = code === 27 ? character(Number(third)) : BY_NUMBER[code];
  return key ? `${held & CTRL ? "C-" : ""}${held & ALT ? "M-" : ""}${held & SHIFT ? "S-" : ""}${key}` : null;
}

/** Turns a label such as "Ctrl-G" into the key's name. Returns null unless every terminal can send that key. */
export function parseKey(label: string): string | null {
  if (/^[^\p{C}\p{Z}\p{M}]$/u.test(label)) return label;
  const [, modifier, key = ""] = /^(?:(ctrl|alt|shift)[-+])?(.+)$/.exec(label.toLowerCase()) ?? [];
  if (!modifier) return key === "space" ? " " : key !== " " && LABELS.has(key) ? key : null;
  const takesAny = [...FUNCTION_KEYS, ...MOVEMENT_KEYS].includes(LABELS.get(key) ?? "");
  if (modifier === "ctrl") return takesAny || WITH_CTRL.test(key) ? `C-${key}` : null;
  if (modifier === "alt") return takesAny || /^[a-z\d]$/.test(key) ? `M-${key}` : null;
  return takesAny ? `S-${key}` : null;
}

/** The reverse of `parseKey`. */
export function labelOfKey(name: string): string {
  const [, modifier, key = name] = /^([CMS])-(.+)$/.exec(name) ?? [];
  if (!modifier) return LABELS.get(key) ?? key;
  return `${MODIFIERS[modifier as keyof typeof MODIFIERS]}-${LABELS.get(key) ?? key.toUpperCase()}`;
}
