// Works out how a person answered a dialog from the keys they pressed, because the screen alone does not show that. The
// functions here are pure.
import { nameOfKey } from "../../lib/core/terminal/key_names.ts";
import { encodeKey, isCtrlC } from "../../lib/core/terminal/keys.ts";
import type { Dialog } from "../screen/classify.ts";
import type { Option } from "../screen/rows.ts";

export interface Choice {
  decision: "allow" | "deny";
  label?: string;
  /** The choice also approves future actions, not only this one. */
  isPermanent?: boolean;
}

const DENY_LABEL = /^(\[\w\] )?(no|deny|always deny|reject|skip|cancel|quit|exit|back|don['’]t)\b/i;
const PERMANENT_LABEL = /always|don['’]t ask|session|allowlist|everything|switch to|all future|\btrust\b/i;
/** Matches arrow keys, and a terminal's mouse and focus reports. */
// deno-lint-ignore no-control-regex
const NAVIGATION_KEYS = /^(\x1b[[O][\d;:]*[A-DIO]|\x1b\[<(3[2-9]|[4-9]\d);\d+;\d+[Mm])+$/;
// deno-lint-ignore no-control-regex
const KITTY_KEY = /\x1b\[(\d{1,3})(?:;(1|65|129|193))?u/g;

/** Turns keys in the kitty keyboard protocol, with any lock keys, into the classic bytes that profiles name. */
export function decodeKittyKeys(bytes: string): string {
  if (isCtrlC(bytes)) return encodeKey("CtrlC");
  if (nameOfKey(bytes) === "S-tab") return encodeKey("ShiftTab");
  return bytes.replace(KITTY_KEY, (_, code) => String.fromCharCode(Number(code)));
}

export function isNavigationOnly(keys: string): boolean {
  return NAVIGATION_KEYS.test(keys);
}

/** Returns the shortcut keys that a label names, as in "Run (y)", "Skip (esc or n)" and "[a] Trust". */
function shortcutsOf({ label, description }: Option): string[] {
  const [, before, after] = /^\[(\w)\]|\(([^()]+)\)$/.exec(`${label} ${description}`.trim()) ?? [];
  const named: Record<string, string> = { tab: "\t", "shift+tab": encodeKey("ShiftTab") };
  return (before ?? after)?.split(" or ").map((key) => named[key] ?? key) ?? [];
}

/** Returns what the keys choose in the dialog, or null if their effect is unknown. */
export function choiceOf({ rule, options }: Dialog, keys: string): Choice | null {
  const option = options.find((option) =>
    keys === "\r" ? option.selected : keys === String(option.number) || shortcutsOf(option).includes(keys)
  );
  const isOnly = (listed: string[] = []): boolean => {
    const sent = listed.map((key) => encodeKey(key)).join("");
    return sent === keys || sent === `${keys}\r`;
  };
  if (!option) {
    if (isOnly(rule.allow)) return { decision: "allow" };
    return isOnly(rule.deny) || keys === "\x1b" || keys === "\x03" ? { decision: "deny" } : null;
  }
  const { label } = option;
  if (rule.kind !== "question" && DENY_LABEL.test(label)) return { decision: "deny", label };
  return { decision: "allow", label, isPermanent: rule.kind !== "trust" && PERMANENT_LABEL.test(label) };
}
