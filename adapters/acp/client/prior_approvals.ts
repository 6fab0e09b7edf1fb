// An agent often asks permission for a tool call, and then asks us to carry it out through a client-side method. That
// is a single action, so the first approval is remembered here and covers the second step.
import type { Diff } from "@agentclientprotocol/sdk";
import type { Action } from "../../../lib/core/session/session.ts";
import { type FileSnapshot, snapshot } from "../snapshot.ts";
import { absolutePath, diffsOf, type ToolCallState } from "../translate/tool_call.ts";

type PriorApproval =
  | { type: "run"; line: string; cwd: string }
  | { type: "read"; path: string; stamp: string }
  /** `after` is the file's approved new content, or null if the approved edit did not say what it would write. */
  | { type: "write"; path: string; stamp: string; after: string | null };

/**
 * Drops a BOM and turns CRLF into LF. Agents show diffs with LF line ends, but write the file with its own line ends.
 */
function normalizeText(text: string): string {
  return text.replace(/^\ufeff/, "").replaceAll("\r\n", "\n");
}

/**
 * Applies a diff, which holds either the whole file or a piece of it. Returns null if the diff does not match the file.
 */
function applyDiff(text: string | null, { oldText, newText }: Diff): string | null {
  if (!oldText) return normalizeText(newText);
  const pieces = text?.split(normalizeText(oldText));
  return pieces?.length === 2 ? pieces.join(normalizeText(newText)) : null;
}

function editApprovals(path: string, diffs: Diff[]): PriorApproval[] {
  const { stamp, text } = snapshot(path);
  if (!diffs.length) return [{ type: "write", path, stamp, after: null }];
  const before = text === null ? null : normalizeText(text);
  const after = diffs.reduce(applyDiff, before);
  // Approving an edit does not approve a read, unless the agent's diff shows that it already knows the whole file.
  const knowsAll = normalizeText(diffs[0]!.oldText ?? "") === (before ?? "");
  return [
    ...after === null ? [] : [{ type: "write", path, stamp, after } as const],
    ...knowsAll ? [{ type: "read", path, stamp } as const] : [],
  ];
}

/**
 * Returns what approving the call would cover. It is called when the request is made, so it sees the files as they are
 * then.
 */
export function approvalsFor(call: ToolCallState, { kind, command, cwd, paths }: Action, dir: string): PriorApproval[] {
  if (kind === "command") return command ? [{ type: "run", line: command, cwd: cwd ?? dir }] : [];
  if (call.kind === "read") return paths.map((path) => ({ type: "read", path, stamp: snapshot(path).stamp }));
  if (kind !== "edit" || call.kind === "delete" || call.kind === "move") return [];
  const diffs = diffsOf(call);
  const edited = diffs.length ? [...new Set(diffs.map(({ path }) => absolutePath(path, dir)))] : paths;
  return edited.flatMap((path) => editApprovals(path, diffs.filter((diff) => absolutePath(diff.path, dir) === path)));
}

/** Approvals that have not been used yet. They expire when their tool call ends. */
export class PriorApprovals {
  #byCall = new Map<string, PriorApproval[]>();

  add(callId: string, approvals: PriorApproval[]): void {
    this.#byCall.set(callId, approvals);
  }

  revoke(callId: string): void {
    this.#byCall.delete(callId);
  }

  revokeAll(): void {
    this.#byCall.clear();
  }

  coversRead(path: string): boolean {
    const approvals = [...this.#byCall.values()].flat();
    return approvals.some((one) => one.type === "read" && one.path === path && one.stamp === snapshot(path).stamp);
  }

  takeWrite(path: string, { stamp }: FileSnapshot, content: string): boolean {
    return this.#take((one) =>
      one.type === "write" && one.path === path && one.stamp === stamp &&
      [null, normalizeText(content)].includes(one.after)
    );
  }

  /** Uses up the approval for a command, if there is one. `lines` are alternative spellings of that command. */
  takeRun(lines: string[], cwd: string): boolean {
    return this.#take((one) => one.type === "run" && lines.includes(one.line) && one.cwd === cwd);
  }

  #take(fits: (approval: PriorApproval) => boolean): boolean {
    for (const approvals of this.#byCall.values()) {
      const index = approvals.findIndex(fits);
      if (index >= 0) return Boolean(approvals.splice(index, 1));
    }
    return false;
  }
}
