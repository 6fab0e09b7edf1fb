// Removes the folders that other versions have unpacked into the cache, once nothing runs from them.
import { delay } from "../core/async.ts";
import { ifPresent, namesIn } from "./files.ts";
import { commandLines } from "./process/processes.ts";
import { PACKED_VARIABLE, PROGRAM_DIR } from "./unpacked.ts";

/** The command that started the daemon has been answered by then. */
const FIRST_TRY_MS = 3000;
const RETRY_MS = 60_000;
/** Matches a build's folder, and the drafts and the marker that its launcher makes beside it. */
const BUILD_ENTRY = /^([0-9a-f]{16})(\.\w+)?$/;

const CACHE = PROGRAM_DIR.slice(0, PROGRAM_DIR.lastIndexOf("/"));
const buildOf = (name: string): string | undefined => BUILD_ENTRY.exec(name)?.[1];

/** Removes a build, unless one of its processes holds the lock. Returns whether the build is gone. */
async function removeBuild(build: string): Promise<boolean> {
  {
    using folder = ifPresent(() => Deno.openSync(`${CACHE}/${build}`));
    if (folder && !folder.tryLockSync(true)) return false;
    // The folder goes in one step, so that its launcher never starts a program that is half removed.
    if (folder) Deno.renameSync(`${CACHE}/${build}`, `${CACHE}/${build}.${Date.now()}`);
  }
  for (const name of namesIn(CACHE).filter((name) => name !== build && buildOf(name) === build)) {
    await Deno.remove(`${CACHE}/${name}`, { recursive: true }).catch((error) => {
      // Another home's daemon may be removing the same build.
      if (!(error instanceof Deno.errors.NotFound)) throw error;
    });
  }
  return true;
}

/**
 * Removes the other builds that are in the cache now, each as soon as it is unused, for as long as this process lives.
 * A build is in use while a command line names it, which covers shells such as the guardian, or while its folder is
 * locked, which covers processes that this one cannot see, such as those of a container.
 */
export async function removeOldVersions(log: (line: string) => void): Promise<void> {
  const own = buildOf(PROGRAM_DIR.slice(CACHE.length + 1));
  if (!own || !Deno.env.has(PACKED_VARIABLE)) return;
  const builds = new Set(namesIn(CACHE).flatMap((name) => buildOf(name) ?? []).filter((build) => build !== own));
  for (let wait = FIRST_TRY_MS; builds.size; wait = RETRY_MS) {
    await delay(wait);
    for (const build of builds) {
      const running = (await commandLines()).join("\n");
      // A list that lacks this very process is incomplete.
      if (!running.includes(`/${own}`) || running.includes(`/${build}`) || !await removeBuild(build)) continue;
      builds.delete(build);
      log(`Removed ${CACHE}/${build}, from which nothing runs any more`);
    }
  }
}
