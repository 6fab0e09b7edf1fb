// Gives an operation a session's checkout. If the session has ended, its worktree is brought back for the time being.
import { hasEnded } from "../core/session/session.ts";
import type { WorkEvent } from "../core/session/work.ts";
import { failure } from "../i18n/failure.ts";
import { reopenWorktree } from "../worktree/create/create.ts";
import { runAndRecordSetup } from "../worktree/create/provided.ts";
import { lstatOrNull } from "../worktree/git/disk.ts";
import { withFolderLock } from "../worktree/git/folder_lock.ts";
import { type Checkout, checkoutAt, hasRepository, sessionCheckoutOf } from "../worktree/git/repository.ts";
import type { Worktree } from "../worktree/types.ts";
import { closeWorkspace } from "../worktree/workspace.ts";
import type { Landing } from "./context.ts";

/** Returns the worktree, and whether its files had to be checked out. The caller holds the lock of the session's folder. */
async function reopen(landing: Landing): Promise<{ worktree: Worktree; fresh: boolean }> {
  const { paths, git } = landing;
  const { session } = landing.view;
  const worktree = session.worktree!;
  if (!hasRepository(worktree)) throw failure("failed", "repositoryGone", worktree.repo);
  if (!hasEnded(session)) return { worktree, fresh: false };
  if (session.discarded) throw failure("failed", "wasDiscarded", session.id);
  const { fresh, branch } = await reopenWorktree(worktree, { dir: session.dir, keptDir: paths.ignored }, git);
  if (branch !== session.branch) landing.note([{ type: "worktree.branch", branch }]);
  return { worktree: { ...worktree, branch }, fresh };
}

/** Saves the worktree of a session that has ended, if it is there. */
export async function closeTree(landing: Landing): Promise<null> {
  const { paths, git } = landing;
  const { session } = landing.view;
  if (!session.worktree || !hasEnded(session) || !lstatOrNull(session.worktree.path)) return null;
  const isResumed = (): boolean => lstatOrNull(paths.lock) !== null && !hasEnded(landing.view.session);
  const events = await closeWorkspace(paths, session, git, { isResumed });
  if (!isResumed()) landing.note(events as WorkEvent[]);
  return null;
}

export async function openTree(landing: Landing): Promise<null> {
  const { worktree, fresh } = await withFolderLock(landing.paths.dir, () => reopen(landing));
  if (!fresh || !landing.spec.setup) return null;
  const { setUp, withCommands } = await import("./check/commands.ts");
  await runAndRecordSetup(
    worktree,
    () => withCommands(landing, worktree, (run) => setUp(landing, worktree, run)),
    landing.git,
  );
  return null;
}

/** Runs an action on the session's files while no turn can start. `keepsTree` says if a person still needs them. */
export async function withCheckout<T>(
  landing: Landing,
  { command, keepsTree }: { command: string; keepsTree?(result: T): boolean },
  action: (checkout: Checkout, worktree: Worktree | undefined) => Promise<T>,
): Promise<T> {
  const { paths, session, git } = landing;
  let wasReopened = false;
  try {
    return await withFolderLock(paths.dir, async () => {
      landing.assertIdle(command);
      landing.signal.throwIfAborted();
      const { worktree, fresh = false } = session.worktree ? await reopen(landing) : {};
      wasReopened = fresh;
      const checkout = await (worktree ? sessionCheckoutOf(worktree, git) : checkoutAt(session.dir, git));
      if (!checkout) throw failure("usage", "needsRepository", command, session.dir);
      const result = await action(checkout, worktree);
      wasReopened &&= !keepsTree?.(result);
      return result;
    });
  } finally {
    if (wasReopened) await closeTree(landing);
  }
}
