// This folder has the console's view of a session's work: its diff, the comments on it, and the steps that land it.
// This file lists what the diff page shows, in order. Rows are made only for the items that are on the screen.
import type { ChangeSet, LineComment } from "../../lib/protocol/repo_changes.ts";
import { type Hunk, parsePatch, type PatchFile, type PatchLine } from "../../lib/show/patch.ts";

export type Item =
  | { kind: "remark"; text: string; file?: PatchFile }
  /** An entry of the list of files at the top. */
  | { kind: "entry"; file: PatchFile }
  | { kind: "file"; file: PatchFile }
  | { kind: "hunk"; file: PatchFile; hunk: Hunk }
  | { kind: "line"; file: PatchFile; hunk: Hunk; line: PatchLine };

export function itemsOf(changes: Omit<ChangeSet, "status">, remarks: string[]): Item[] {
  const files = parsePatch(changes);
  return [
    ...remarks.map((text): Item => ({ kind: "remark", text })),
    ...files.map((file): Item => ({ kind: "entry", file })),
    ...files.flatMap((file): Item[] => [
      { kind: "file", file },
      ...file.remarks.map((text): Item => ({ kind: "remark", text, file })),
      ...file.hunks.flatMap((hunk): Item[] => [
        { kind: "hunk", file, hunk },
        ...hunk.lines.map((line): Item => ({ kind: "line", file, hunk, line })),
      ]),
    ]),
  ];
}

export function searchedTextOf(item: Item): string {
  return item.kind === "line" ? item.line.text : item.kind === "file" ? item.file.path : "";
}

/** Returns a comment on the item's line, without its text. */
export function placeOf({ file, line }: Item & { kind: "line" }): Omit<LineComment, "text"> {
  return { path: file.path, line: line.number, removed: line.kind === "removed", code: line.text };
}

export function commentOn(item: Item, comments: LineComment[]): LineComment | undefined {
  if (item.kind !== "line" || item.line.kind === "remark") return undefined;
  const { path, line, removed } = placeOf(item);
  return comments.find((comment) => comment.path === path && comment.line === line && comment.removed === removed);
}
