import type { Session } from "../core/session/session.ts";
import { branchHasWork } from "../core/session/worktree.ts";
import { nameList } from "../core/text/name_list.ts";
import type { Catalogue } from "../i18n/en/mod.ts";

const MAX_NAMES = 20;

const joinNames = (names: string[]): string => nameList(names, MAX_NAMES);

/** Returns lines that describe what happened to an ended session's worktree. */
export function savedWorktreeLines(
  { saved: words }: Pick<Catalogue, "saved">,
  { branch, worktree, saved }: Pick<Session, "branch" | "worktree" | "saved">,
): string[] {
  if (!saved) return [];
  const { path } = worktree!;
  const keptDir = path.replace(/worktree$/, "ignored");
  const left = saved.status === "left-in-place" ? saved.left : null;
  const whole = saved.status === "absent" ? words.treeWasGone : words.onBranch;
  return [
    saved.unchanged && words.unchanged,
    branch !== null && !saved.unchanged && (branchHasWork(saved) ? whole(branch) : words.notAllOnBranch(branch)),
    ...branch === null ? [] : saved.rescued.map(words.rescued),
    saved.elsewhere && words.elsewhere(joinNames(saved.elsewhere)),
    saved.switchedTo && words.switchedTo(saved.switchedTo),
    saved.committedSecrets && words.committedSecrets(joinNames(saved.committedSecrets)),
    saved.withheld && words.withheld(joinNames(saved.withheld), left ? path : keptDir),
    saved.unfiltered && words.unfiltered(joinNames(saved.unfiltered), keptDir),
    saved.movedIgnored.length > 0 && words.movedIgnored(saved.movedIgnored.length, keptDir),
    saved.deleted && words.deleted(joinNames(saved.deleted)),
    left &&
    words.leftInPlace(path, words.reasons[left.reason], [left.detail, ...left.paths].filter(Boolean).join(", ")),
    saved.usedBy && words.usedBy(joinNames(saved.usedBy)),
  ].filter((line) => typeof line === "string");
}
