import { type Bindings, DEFAULT_KEYS, KEY_COMMANDS } from "../lib/core/terminal/bindings.ts";
import { labelOfKey, parseKey } from "../lib/core/terminal/key_names.ts";
import type { ConsoleWords } from "./words/en.ts";

const ARROWS: Record<string, string> = { "←": "Left", "→": "Right" };
/** Where a message names a key of the console, in either language. */
const KEY_IN_MESSAGE = /(?<=[Pp]ress |按 )(?:[a-zA-Z]|Enter)\b|Ctrl-\]|\bEnd(?= returns| 返回)/g;

/** The user's keys, as a layer over the console's key table and its messages, which both use the default keys. */
export class Keymap {
  constructor(readonly bindings: Bindings) {}

  /** Returns the default key of the command that this key is bound to, or "" for a default key that was replaced. */
  toDefault(key: string): string {
    const command = KEY_COMMANDS.find((command) => this.bindings[command].includes(key));
    if (command) return DEFAULT_KEYS[command][0]!;
    return KEY_COMMANDS.some((command) => DEFAULT_KEYS[command].includes(key)) ? "" : key;
  }

  /** Returns the label of the key that does what this label's key does by default. */
  label(label: string): string {
    const key = parseKey(ARROWS[label] ?? label) ?? "";
    const command = KEY_COMMANDS.find((command) => DEFAULT_KEYS[command].includes(key));
    return !command || this.bindings[command].includes(key) ? label : labelOfKey(this.bindings[command][0]!);
  }

  /** Returns the messages with the user's keys in place of the default keys. */
  reword(words: ConsoleWords): ConsoleWords {
    const inMessage = (text: string): string => text.replace(KEY_IN_MESSAGE, (label) => this.label(label));
    const inList = (labels: string): string => labels.replace(/\S+/g, (label) => this.label(label));
    const messages = Object.entries(words).filter(([, text]) => typeof text === "string");
    return {
      ...words,
      ...Object.fromEntries(messages.map(([name, text]) => [name, inMessage(text as string)])),
      keyFor: (label) => this.label(label),
      scrolledBack: (rows) => inMessage(words.scrolledBack(rows)),
      help: { ...words.help, keys: words.help.keys.map(([labels, meaning]) => [inList(labels), inMessage(meaning)]) },
    };
  }
}
