import { DEFAULT_KEYS } from "./bindings.ts";
import { nameOfKey } from "./key_names.ts";
import { inputSplitter } from "./split_input.ts";

/**
 * Returns a function that finds the position of a detach key in each chunk of input, or -1. Pasted text is ignored.
 */
export function detachKeyFinder(keys: string[] = DEFAULT_KEYS.detach): (input: string) => number {
  const split = inputSplitter();
  return (input) => split(input).find(({ text, pasted }) => !pasted && keys.includes(nameOfKey(text)!))?.index ?? -1;
}
