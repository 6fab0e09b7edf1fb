// Makes the commit that a session starts from when it carries on the present work of another.
import { join } from "node:path";
import { failure } from "../../i18n/failure.ts";
import { commitWork } from "../branch/commit_work.ts";
import { capture } from "../diff/capture.ts";
import type { StoredSession } from "../diff/session_diff.ts";
import { withTempDir } from "../git/disk.ts";
import { withFolderLock } from "../git/folder_lock.ts";
import { commitAt, currentBranch, treeOf } from "../git/refs.ts";
import { checkoutAt, hasRepository, repositoryOptions } from "../git/repository.ts";
import { presentWorkOf } from "../merge/present_work.ts";
import type { GitOptions, Worktree } from "../types.ts";

interface Source {
  worktree: Worktree;
  tips: string[];
  tree: string;
}

/** A session without a worktree has left its work in the user's checkout, so all that is uncommitted there is taken. */
async function sourceInPlace({ paths, session }: StoredSession, options: GitOptions): Promise<Source> {
  const checkout = await checkoutAt(session.dir, options);
  const base = checkout && await commitAt(checkout.root, "HEAD", options);
  if (!checkout || !base) throw failure("usage", "needsRepository", "--from", session.dir);
  const { root: repo, gitDir } = checkout;
  const from = await currentBranch(repo, options) ?? undefined;
  const { tree } = await withTempDir((dir) => capture(checkout, { index: join(dir, "index") }, options));
  return { worktree: { repo, gitDir, path: paths.worktree, branch: from ?? "HEAD", base, from }, tips: [base], tree };
}

async function sourceInWorktree(dir: string, worktree: Worktree, options: GitOptions): Promise<Source> {
  if (!hasRepository(worktree)) throw failure("failed", "repositoryGone", worktree.repo);
  const work = await withFolderLock(dir, () => presentWorkOf(worktree, options));
  if (!work) throw failure("failed", "branchGone", worktree.branch);
  return { worktree, ...work };
}

/** Changes no file, index or branch of the other session. */
export async function forkPointOf(
  stored: StoredSession,
  options: GitOptions,
): Promise<{ worktree: Worktree; commit: string }> {
  const { paths, session } = stored;
  const { worktree, tips, tree } =
    await (session.worktree ? sourceInWorktree(paths.dir, session.worktree, options) : sourceInPlace(stored, options));
  const inRepository = repositoryOptions(worktree, options);
  const isCommitted = tips.length === 1 && tree === await treeOf(worktree.gitDir, tips[0]!, inRepository);
  const commit = isCommitted
    ? tips[0]!
    : await commitWork(worktree, { tree, parents: tips, title: session.title }, options);
  return { worktree, commit };
}
