import { isUtf8 } from "node:buffer";
import * as z from "zod";
import { sha256 } from "../../os/hash.ts";
import { placeholdersIn } from "../../secrets/hiding.ts";
import { MAX_FILE_BYTES, readFileBytes, realPath, writeAtomically } from "./files.ts";
import { absolutePath, defineTool, pathArgument, type PreparedCall, type ToolContext } from "./tool.ts";

/** Converts `text` to the line ending that most of `original` uses. */
function matchLineEndings(original: string, text: string): string {
  const count = (ending: string): number => original.split(ending).length - 1;
  const plain = text.replaceAll("\r\n", "\n");
  return count("\r\n") * 2 > count("\n") ? plain.replaceAll("\n", "\r\n") : plain;
}

/**
 * Returns new content for a whole file, with the original's BOM and line endings. The model sees files without their
 * BOM and carriage returns, so they have to be restored.
 */
function withOriginalFormat(original: string, content: string): string {
  const bom = original.startsWith("\ufeff") && !content.startsWith("\ufeff") ? "\ufeff" : "";
  return bom + (original.includes("\n") && !content.includes("\r\n") ? matchLineEndings(original, content) : content);
}

/** Replaces `old` in a file's text. Text outside the matches stays exactly as it is, even if line endings are mixed. */
export function replaceText(original: string, old: string, replacement: string, { all = false } = {}): string {
  const [plain, wanted] = [original.replaceAll("\r\n", "\n"), old.replaceAll("\r\n", "\n")];
  const first = plain.indexOf(wanted);
  if (first < 0) throw new Error("old_string is not in the file. It must match exactly, with its indentation.");
  if (!all && plain.includes(wanted, first + 1)) {
    throw new Error("old_string is in the file more than once. Add lines around it, or set replace_all.");
  }
  let at = 0;
  const take = (length: number): string => {
    const start = at;
    for (let taken = 0; taken < length; taken++) at += original.startsWith("\r\n", at) ? 2 : 1;
    return original.slice(start, at);
  };
  return plain.split(wanted).map((between) => {
    const kept = take(between.length);
    take(wanted.length);
    return kept;
  }).join(matchLineEndings(original, replacement));
}

/**
 * Prepares a change to a file, which the model must have read first. The exception is a file whose content equals
 * `known`, since writing that content again loses nothing.
 */
function prepareChange(
  input: { file_path: string },
  context: ToolContext,
  change: (before: string | null) => string,
  known?: string,
): PreparedCall {
  const { fileDigests, hide } = context;
  const path = absolutePath(input.file_path, context);
  const real = realPath(path);
  const bytes = readFileBytes(real);
  const digest = bytes && sha256(bytes);
  if (bytes && digest !== fileDigests.get(real) && (known === undefined || digest !== sha256(known))) {
    throw new Error(`${path} ${fileDigests.has(real) ? "has changed since you read it" : "exists"}. Read it first.`);
  }
  if (bytes && !isUtf8(bytes)) throw new Error(`${path} is not UTF-8, and writing it as text would damage it.`);
  const before = bytes && new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  const after = change(before);
  if (after.length > MAX_FILE_BYTES) throw new Error(`The file would be larger than ${MAX_FILE_BYTES} bytes.`);
  return {
    title: `${bytes ? "Edit" : "Create"} ${path}`,
    input: { ...input, file_path: path },
    change: { path, before: before && hide(before), after: hide(after) },
    action: { kind: "edit", paths: [path] },
    run() {
      const now = readFileBytes(real);
      if (realPath(path) !== real || (now && sha256(now)) !== digest) {
        throw new Error(`${path} changed while this edit waited, so nothing was written. Read it again.`);
      }
      writeAtomically(real, after);
      fileDigests.set(real, sha256(after));
      return `${bytes ? "Changed" : "Created"} ${path}.`;
    },
  };
}

export const write = defineTool({
  name: "Write",
  kind: "edit",
  description: "Creates a file, with its folders, or replaces one that you have read. Prefer Edit for a change.",
  input: { file_path: pathArgument, content: z.string() },
  prepare: (input, context) =>
    prepareChange(input, context, (before) => {
      const { secrets, hide } = context;
      const after = secrets.edit(before ?? "", [input.content], withOriginalFormat);
      const kept = new Set(placeholdersIn(hide(after)));
      const lost = placeholdersIn(hide(before ?? "")).find((mark) => !kept.has(mark) && !before!.includes(mark));
      if (lost) throw new Error(`The file holds ${lost}, which would be lost. Keep that mark in it, or use Edit.`);
      return after;
    }, input.content),
});

export const edit = defineTool({
  name: "Edit",
  kind: "edit",
  description:
    "Replaces exact text in a file that you have read. old_string must occur once, unless replace_all is set.",
  input: {
    file_path: pathArgument,
    old_string: z.string().min(1),
    new_string: z.string(),
    replace_all: z.boolean().default(false),
  },
  prepare: (input, context) =>
    prepareChange(input, context, (before) => {
      if (before === null) throw new Error(`${input.file_path} does not exist. Use Write to create it.`);
      if (input.old_string === input.new_string) throw new Error("old_string and new_string are the same.");
      const change = (text: string, old: string, replacement: string): string =>
        replaceText(text, old, replacement, { all: input.replace_all });
      return context.secrets.edit(before, [input.old_string, input.new_string], change);
    }),
});
