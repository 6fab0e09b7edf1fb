// Takes a git patch apart for a viewer: its files, hunks and numbered lines, and the words that a line changes.
import { diffWordsWithSpace } from "diff";
import type { ChangeSet, FileChange } from "../protocol/repo_changes.ts";

/** Longer lines are not compared word by word, because the time for that grows with the square of the length. */
const MAX_COMPARED_CHARS = 1000;

export interface PatchLine {
  kind: "added" | "removed" | "context" | "remark";
  text: string;
  /** Its number in the new file, or for a removed line in the old one. */
  number: number;
  /** The line that it replaces, or that replaces it. */
  counterpart?: PatchLine;
}

export interface Hunk {
  header: string;
  lines: PatchLine[];
}

export interface PatchFile extends FileChange {
  /** What git says about the file besides its lines, such as a change of mode. */
  remarks: string[];
  hunks: Hunk[];
}

const KINDS: Record<string, PatchLine["kind"]> = { "+": "added", "-": "removed", "\\": "remark" };

/** Pairs each run of removed lines with the added lines that follow it, if there are as many. */
function pairLines(lines: PatchLine[]): void {
  const changed = lines.filter(({ kind }) => kind !== "remark");
  for (const { 0: run, index } of changed.map(({ kind }) => kind[0]).join("").matchAll(/r+a*/g)) {
    const count = run.indexOf("a");
    if (count * 2 !== run.length) continue;
    for (let at = index; at < index + count; at++) {
      [changed[at]!.counterpart, changed[at + count]!.counterpart] = [changed[at + count], changed[at]];
    }
  }
}

/** The patch has its files in the order of `files`. One that was cut at its limit lacks the last of them. */
export function parsePatch({ patch, files: changes }: Pick<ChangeSet, "patch" | "files">): PatchFile[] {
  const files = changes.map((change): PatchFile => ({ ...change, remarks: [], hunks: [] }));
  let [at, header, before, after] = [-1, "", 0, 0];
  let hunk: Hunk | null = null;
  for (const line of patch.replace(/\n$/, "").split("\n")) {
    const numbers = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    if (line.startsWith("diff --git ")) {
      // A file that becomes a link has two parts with the same header.
      if (line !== header) at++;
      [header, hunk] = [line, null];
    } else if (numbers) {
      [before, after] = [Number(numbers[1]), Number(numbers[2])];
      files[at]?.hunks.push(hunk = { header: line, lines: [] });
    } else if (hunk) {
      const kind = KINDS[line[0]!] ?? "context";
      hunk.lines.push({ kind, text: line.slice(1), number: kind === "removed" ? before : after });
      if (kind === "removed" || kind === "context") before++;
      if (kind === "added" || kind === "context") after++;
    } else if (/^(Binary|old mode|new mode|(new|deleted) file mode (?!100644))/.test(line)) {
      files[at]?.remarks.push(line);
    }
  }
  for (const { lines } of files.flatMap(({ hunks }) => hunks)) pairLines(lines);
  return files;
}

/** Returns the ranges of a line that differ from its counterpart. There are none if most of the line is new. */
export function changedWords({ kind, text, counterpart }: PatchLine): [start: number, end: number][] {
  if (!counterpart || text.length + counterpart.text.length > 2 * MAX_COMPARED_CHARS) return [];
  const [before, after] = kind === "added" ? [counterpart.text, text] : [text, counterpart.text];
  const ranges: [number, number][] = [];
  let [offset, shared] = [0, 0];
  for (const { value, added, removed } of diffWordsWithSpace(before, after)) {
    if (kind === "added" ? removed : added) continue;
    if (added || removed) ranges.push([offset, offset + value.length]);
    else shared += value.trim().length;
    offset += value.length;
  }
  return shared * 4 < Math.max(before.trim().length, after.trim().length) ? [] : ranges;
}
