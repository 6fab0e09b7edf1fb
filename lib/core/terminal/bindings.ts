// The commands whose keys the `keys` setting can change.
import { parseKey } from "./key_names.ts";

/** Each command's default keys. `detach` and `history` also work while a person types into a session. */
export const DEFAULT_KEYS = {
  detach: ["C-]"],
  history: ["S-pageup"],
  previous: ["left", "["],
  next: ["right", "]"],
  nextWaiting: ["tab"],
  up: ["k"],
  down: ["j"],
  find: ["/"],
  palette: [":", "C-p"],
  allow: ["y"],
  always: ["a"],
  deny: ["n"],
  denyWhy: ["N"],
  message: ["i"],
  queued: ["w"],
  mode: ["p"],
  shell: ["!"],
  interrupt: ["b"],
  type: ["enter"],
  start: ["c"],
  stop: ["x"],
  summary: ["s"],
  diff: ["d"],
  check: ["K"],
  merge: ["M"],
  undo: ["U"],
  sync: ["S"],
  pullRequest: ["P"],
  discard: ["D"],
  compare: ["="],
  jobs: ["m"],
  overview: ["o"],
  latest: ["end", "escape"],
  redraw: ["r", "C-l"],
  help: ["?"],
  quit: ["q"],
};

/** The console's keys that select a tab by number, scroll, and always quit. No command can take them. */
export const FIXED_KEYS = [..."123456789", "up", "down", "pageup", "pagedown", "C-c"];

export type KeyCommand = keyof typeof DEFAULT_KEYS;
export type Bindings = Record<KeyCommand, string[]>;
/** The `keys` setting, in which keys are written as labels such as "Ctrl-G". */
export type KeysSetting = Partial<Record<KeyCommand, string | string[]>>;

export const KEY_COMMANDS = Object.keys(DEFAULT_KEYS) as KeyCommand[];

/** Returns every command's keys. The keys in the setting replace that command's defaults. */
export function bindingsOf(setting: KeysSetting): Bindings {
  const changed = Object.entries(setting).map(([command, labels]) => [command, [labels].flat().map(parseKey)]);
  return { ...DEFAULT_KEYS, ...Object.fromEntries(changed) };
}
