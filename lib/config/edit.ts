// Changes settings in a config file, and keeps its comments and its layout.
import * as jsonc from "jsonc-parser";
import { ifPresent, readUtf8File, replaceFile } from "../os/files.ts";
import { parseConfig } from "./parse.ts";

/** Sets a value, or adds an item to a list that does not have it yet. */
export type ConfigChange = { path: string[] } & ({ set: string | boolean } | { add: string });

function applyChange(text: string, change: ConfigChange): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  // A new key or item goes first. Put last, it would come between a line and that line's comment.
  const options = {
    formattingOptions: { insertSpaces: indent[0] === " ", tabSize: indent.length },
    getInsertionIndex: () => 0,
  };
  const edit = (path: jsonc.JSONPath, value: unknown, isArrayInsertion = false): string =>
    jsonc.applyEdits(text, jsonc.modify(text, path, value, { ...options, isArrayInsertion }));
  const present = jsonc.findNodeAtLocation(jsonc.parseTree(text)!, change.path);
  if ("set" in change) return present?.value === change.set ? text : edit(change.path, change.set);
  if (!present) return edit(change.path, [change.add]);
  return jsonc.getNodeValue(present).includes(change.add) ? text : edit([...change.path, 0], change.add, true);
}

/** Returns the text of a config file with these changes. Throws unless it is a valid config before and after. */
export function editedConfig(before: string, file: string, changes: ConfigChange[]): string {
  parseConfig(before, file);
  const start = jsonc.parseTree(before) ? before : `${before.trimEnd()}\n{}\n`.trimStart();
  const after = changes.toReversed().reduce(applyChange, start);
  parseConfig(after, file);
  return after;
}

/** Leaves the file untouched unless the result is a valid config. Afterwards only its owner can read it. */
export function editConfig(file: string, changes: ConfigChange[]): void {
  // The config may be a link into a dotfiles folder, and must stay one.
  const target = ifPresent(() => Deno.realPathSync(file)) ?? file;
  replaceFile(target, editedConfig(ifPresent(() => readUtf8File(target)) ?? "", file, changes), { durable: true });
}
