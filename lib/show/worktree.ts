import type { Session } from "../core/session.ts";
import type { Catalogue } from "../i18n/en.ts";

/** What became of an ended session's worktree. */
export function savedText(
  t: Catalogue,
  { branch, worktree, saved }: Pick<Session, "branch" | "worktree" | "saved">,
): string[] {
  if (!saved) return [];
  const { saved: words } = t;
  return [
    ...saved.status === "absent" ? [] : [words.onBranch(branch!)],
    ...saved.rescued.map(words.rescued),
    ...saved.switchedTo ? [words.switchedTo(saved.switchedTo)] : [],
    ...saved.movedIgnored.length
      ? [words.movedIgnored(saved.movedIgnored.length, worktree!.path.replace(/worktree$/, "ignored"))]
      : [],
    ...saved.status === "left-in-place"
      ? [
        words.leftInPlace(
          worktree!.path,
          words.reasons[saved.left.reason],
          [saved.left.detail, ...saved.left.paths].filter(Boolean).join(", "),
        ),
      ]
      : [],
  ];
}
