// Ends a session's confinement, once all its processes have ended. The host does this, or the daemon if the host died.
import { join } from "node:path";
import { messageOf } from "../core/async.ts";
import type { EventBody } from "../core/session/events.ts";
import { localExecutor } from "../executor/mod.ts";
import { failure } from "../i18n/failure.ts";
import { ifPresent, pathExists, replaceFile } from "../os/files.ts";
import type { SessionPaths } from "../store/home.ts";
import { type Folders, foldersOf, removeFolders } from "./folders.ts";
import { PrivateRepository } from "./git/private_repository.ts";
import { type GuardedFilesState, removePlaceholders, undoChanges } from "./view/guarded_files.ts";

export function saveGuard({ root }: Folders, guard: GuardedFilesState): void {
  replaceFile(join(root, "guard.json"), JSON.stringify(guard));
}

export function undoneEvents(undone: string[], { blocked }: Folders): EventBody[] {
  const { message } = failure("failed", "settingsMovedAway", undone.join(", "), blocked);
  return undone.length ? [{ type: "session.error", message, fatal: false }] : [];
}

/** Carries the last commits over and removes the private folders. Returns events about what a person should know. */
export async function closeConfinement(paths: SessionPaths, env: Record<string, string>): Promise<EventBody[]> {
  const folders = foldersOf(paths);
  const events: EventBody[] = [];
  try {
    const guard: GuardedFilesState | null = JSON.parse(
      ifPresent(() => Deno.readTextFileSync(join(folders.root, "guard.json"))) ?? "null",
    );
    // The tree may have been deleted by hand.
    if (guard && pathExists(guard.tree)) {
      events.push(...undoneEvents(undoChanges(guard, folders.blocked), folders));
      removePlaceholders(guard);
    }
    await PrivateRepository.reopen({ folders, env, executor: localExecutor })?.export();
  } catch (error) {
    const kept = `${paths.dir}/unsaved-${Date.now()}.git`;
    ifPresent(() => Deno.renameSync(folders.git, kept));
    const { message } = failure("failed", "commitsLeftIn", messageOf(error), kept);
    events.push({ type: "session.error", message, fatal: false });
  }
  await removeFolders(folders).catch((error) => {
    events.push({ type: "session.error", message: messageOf(error), fatal: false });
  });
  return events;
}
