// Makes the commits that hold a session's uncommitted work. They can reach the user's branch, so they are named after the
// task.
import { basename } from "node:path";
import { clip } from "../../core/text/escape.ts";
import type { RunOptions } from "../../os/git.ts";
import { maskSpans, spansOfDefiniteSecrets } from "../../secrets/wrapped_text.ts";
import { decodeName, records } from "../git/names.ts";
import { makeCommit } from "../git/refs.ts";
import type { Worktree } from "../types.ts";
import { recordMadeCommit } from "./own_commits.ts";

const FILES_NAMED = 3;
const MAX_NAMES_CHARS = 60;

/** Returns a commit's subject: the task's title, or for a session that had no message, the files that changed. */
export async function subjectFor(
  dir: string,
  { title, from, to }: { title: string | undefined; from: string; to: string },
  options: RunOptions,
): Promise<string> {
  if (title) return maskSpans(title, spansOfDefiniteSecrets(title));
  const paths = await records(dir, ["diff-tree", "-r", "-z", "--name-only", "--no-renames", from, to], options);
  const names = paths.slice(0, FILES_NAMED).map((path) => basename(decodeName(path)).replace(/\s+/g, " ")).join(", ");
  const more = paths.length > FILES_NAMED ? ` and ${paths.length - FILES_NAMED} more` : "";
  return `Update ${clip(names, MAX_NAMES_CHARS) || "no files"}${more}`;
}

export interface WorkCommit {
  tree: string;
  parents: string[];
  title: string | undefined;
  /** Replaces the title. */
  message?: string;
  /** Follows the subject, in brackets. */
  remark?: string;
}

/** Creates a commit without updating any ref, and records it as the session's own. */
export async function commitWork(
  worktree: Worktree,
  { tree, parents, title, message, remark }: WorkCommit,
  options: RunOptions,
): Promise<string> {
  const { gitDir } = worktree;
  const inRepository = { ...options, variables: { ...options.variables, GIT_DIR: gitDir } };
  message ??= await subjectFor(gitDir, { title, from: parents[0]!, to: tree }, inRepository);
  if (remark) message += ` (${remark})`;
  const commit = await makeCommit(gitDir, { tree, parents, message }, inRepository);
  recordMadeCommit(worktree, commit);
  return commit;
}
