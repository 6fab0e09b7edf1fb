import { describeExit, spawn } from "../../adapters/program.ts";
import type { ProgramContext } from "../../adapters/contract.ts";
import { messageOf } from "../core/async.ts";
import type { EventBody } from "../core/events.ts";
import { Failure, failure } from "../i18n/failure.ts";
import type { HostSpec } from "../rpc/host_api.ts";
import type { Journal } from "../store/journal.ts";
import { hasRoom, type RoomWait } from "../store/room.ts";
import { createWorktree, reopenWorktree } from "../worktree/create.ts";
import type { GitOptions } from "../worktree/types.ts";
import { closeWorkspace, markStart } from "../worktree/workspace.ts";

export { discardWorktree } from "../worktree/create.ts";

/** Makes the session's folder ready for its agent. The setup command has no time limit: `kill` ends it. */
export async function openWorkspace(journal: Journal, spec: HostSpec, context: ProgramContext): Promise<void> {
  const { paths, view: { session: { worktree, dir } } } = journal;
  const git = { env: context.env };
  if (!worktree) return journal.record(...await markStart(paths, dir, git));

  const making = spec.resumes
    ? reopenWorktree(worktree, { dir, keptDir: paths.ignored }, git)
    : createWorktree(worktree, dir, git);
  const fresh = await making.catch((error) => {
    throw error instanceof Failure ? error : failure("failed", "worktreeFailed", messageOf(error));
  });
  if (!fresh || !spec.setup) return;
  const env = { ...context.env, PWD: worktree.path, CODEMONKEY_CHECKOUT: worktree.repo };
  const setup = spawn({ ...context, command: ["/bin/sh"], dir: worktree.path }, ["-c", spec.setup], { env });
  const exit = await setup.exited;
  if (exit.exitCode !== 0) throw failure("failed", "setupFailed", describeExit(exit), await setup.lastWords());
}

/** It is tried on a full disk too, since the repository can be on another, and removing the tree makes room. */
export async function saveWorkspace(journal: Journal, room: RoomWait, git: GitOptions): Promise<EventBody[]> {
  const { paths, view: { session } } = journal;
  const first = await closeWorkspace(paths, session, git);
  const before = first.find((event) => event.type === "worktree.saved")?.saved;
  if (before?.status !== "left-in-place" || hasRoom(paths.dir)) return first;
  await room.until(() => hasRoom(paths.dir));
  return (await saveWorkspace(journal, room, git)).map((event) => {
    if (event.type !== "worktree.saved") return event;
    const { saved } = event;
    const [commit, switchedTo] = [saved.commit ?? before.commit, saved.switchedTo ?? before.switchedTo];
    const movedIgnored = [...before.movedIgnored, ...saved.movedIgnored];
    return { ...event, saved: { ...saved, commit, switchedTo, movedIgnored } };
  });
}
