import { join, relative } from "node:path";
import { findGit, runGit } from "../os/git.ts";
import { BRANCH_PREFIX, commitAt, currentBranch, tipOf } from "./refs.ts";
import { checkoutAt } from "./repository.ts";
import type { GitOptions, Plan, Worktree } from "./types.ts";

/** Changes nothing, so that the plan can be recorded before there is anything to lose track of. */
export async function planWorktree(
  dir: string,
  { sessionId, path, after }: { sessionId: string; path: string; after?: Worktree | null },
  options: GitOptions,
): Promise<Plan> {
  if (!findGit(options.env)) return { kind: "fallback", reason: "no-git" };
  const checkout = await checkoutAt(dir, options);
  if (!checkout) return { kind: "fallback", reason: "no-repository" };
  const { root, gitDir } = checkout;
  const base = await commitAt(root, "HEAD", options);
  if (!base) return { kind: "fallback", reason: "no-commits" };
  const status = await runGit(root, ["status", "--porcelain", "--untracked-files=normal"], { ...options, maxBytes: 1 });
  const start = after?.gitDir === gitDir ? await tipOf(after, after.branch, options) : null;
  const from = await currentBranch(root, options);
  return {
    kind: "worktree",
    worktree: {
      repo: root,
      gitDir,
      path,
      branch: BRANCH_PREFIX + sessionId,
      ...start ? { base: after!.base, start } : { base },
      ...from && { from },
    },
    dir: join(path, relative(root, Deno.realPathSync(dir))),
    dirty: status.stdout.length > 0,
  };
}
