// Prepares a session's folder or worktree before the agent starts, and saves it when the session ends.
import type { ProgramContext } from "../../adapters/contract.ts";
import { describeExit, spawn } from "../../adapters/program.ts";
import { messageOf } from "../core/async.ts";
import type { EventBody } from "../core/session/events.ts";
import { shellFor } from "../executor/mod.ts";
import { Failure, failure } from "../i18n/failure.ts";
import { GitError } from "../os/git.ts";
import type { Journal } from "../store/journal.ts";
import { createWorktree, type OpenedWorktree, reopenWorktree } from "../worktree/create/create.ts";
import { runAndRecordSetup } from "../worktree/create/provided.ts";
import { lstatOrNull } from "../worktree/git/disk.ts";
import { withFolderLock } from "../worktree/git/folder_lock.ts";
import { enclosingSessionId, homeOf } from "../worktree/save/in_use.ts";
import { combineSaves } from "../worktree/save/save.ts";
import type { GitOptions, Worktree } from "../worktree/types.ts";
import { closeWorkspace, takeStartSnapshot } from "../worktree/workspace.ts";
import type { SessionContext } from "./session_context.ts";
import { Checkpoints } from "./work/checkpoints.ts";

export { discardWorktree } from "../worktree/create/create.ts";
export { Checkpoints };

/**
 * Prepares the session's folder for its agent. The setup command has no time limit, but `kill` ends it. `confine` is
 * called for a session whose commands are confined.
 */
export async function openWorkspace(
  { journal, spec }: SessionContext,
  context: ProgramContext,
  { checkpoints, confine }: { checkpoints: Checkpoints; confine(): Promise<void> },
): Promise<void> {
  const { paths, view: { session: { worktree, dir } } } = journal;
  const git = { env: context.env };
  if (!worktree) {
    await waitForOwnerSave(journal);
    journal.record(...await takeStartSnapshot(paths, () => checkpoints.take()));
    return spec.confinement && await confine();
  }

  const reopen = async (): Promise<OpenedWorktree> => {
    const opened = await reopenWorktree(worktree, { dir, keptDir: paths.ignored }, git);
    if (opened.branch !== journal.view.session.branch) {
      journal.record({ type: "worktree.branch", branch: opened.branch });
    }
    if (spec.confinement) spec.confinement.worktree = journal.view.session.worktree!;
    return opened;
  };
  // An undo or a sync may have the worktree of the ended session open.
  const making = spec.resumes ? withFolderLock(paths.dir, reopen) : createWorktree(worktree, dir, git);
  const { fresh, failedSubmodules } = await making.catch((error) => {
    if (error instanceof GitError) throw failure("failed", "gitStopsWorktree", ...error.why);
    throw error instanceof Failure ? error : failure("failed", "worktreeFailed", messageOf(error));
  });
  for (const { path, reason } of failedSubmodules) {
    journal.record({ type: "session.error", message: `The submodule ${path} is empty: ${reason}`, fatal: false });
  }
  const { setup, confinement, resumes } = spec;
  const setUp = async (shell: string): Promise<void> => {
    if (fresh && setup) await runAndRecordSetup(worktree, () => runSetup([shell, setup], worktree, context), git);
  };
  // The setup command runs the project's scripts. Those are the user's own only until an agent has worked on them.
  if (!confinement || !resumes && !worktree.start) {
    await setUp("/bin/sh");
    return confinement && await confine();
  }
  await confine();
  // It may need what only exists outside, and the agent can do without or ask.
  await setUp(shellFor(context.env)).catch((error) =>
    journal.record({ type: "session.error", message: messageOf(error), fatal: false })
  );
}

async function runSetup(
  [shell, line]: [string, string],
  { path, repo }: Worktree,
  context: ProgramContext,
): Promise<void> {
  const env = { ...context.env, PWD: path, CODEMONKEY_CHECKOUT: repo };
  const setup = spawn({ ...context, command: [shell], dir: path }, ["-c", line], { env });
  const exit = await setup.exited;
  if (exit.exitCode !== 0) throw failure("failed", "setupFailed", describeExit(exit), await setup.lastOutput());
}

/**
 * Waits for any save of another session's worktree that this session was started in. A save that began before this
 * session was recorded does not know about it, and may be removing its folder.
 */
async function waitForOwnerSave({ paths, view: { session } }: Journal): Promise<void> {
  const home = await homeOf(paths);
  const owner = enclosingSessionId(home, session);
  if (!owner) return;
  await withFolderLock(home.session(owner).dir, () => Promise.resolve());
  if (!lstatOrNull(session.dir)) throw failure("usage", "noSuchDir", session.dir);
}

/**
 * Saves the session's work. This is tried even on a full disk, because the repository may be on another disk, and
 * removing the worktree frees space.
 */
export async function saveWorkspace(
  journal: Journal,
  git: GitOptions,
  checkpoints: Checkpoints | null = null,
): Promise<EventBody[]> {
  const { paths, view: { session } } = journal;
  // The save reports whatever keeps git from reading the worktree.
  if (session.worktree) await checkpoints?.close().catch(() => null);
  const first = await closeWorkspace(paths, session, git, {
    take: checkpoints ? () => checkpoints.close() : undefined,
  });
  const before = first.find((event) => event.type === "worktree.saved")?.saved;
  if (before?.status !== "left-in-place" || !await journal.waitForSpace()) return first;
  return (await saveWorkspace(journal, git)).map((event) =>
    event.type === "worktree.saved" ? { ...event, saved: combineSaves(before, event.saved) } : event
  );
}
