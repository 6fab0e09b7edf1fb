import { killTree, ORPHAN_GRACE_MS } from "../../os/process/process_tree.ts";
import type { Landing } from "../context.ts";

/** The session mark of the commands that the landing process runs. They do not end with the session's own processes. */
export function markOf({ session }: Landing): string {
  return `check_${session.id}`;
}

/** Ends whatever those commands have left running, also if an earlier landing process was killed. */
export async function endLeftovers(landing: Landing): Promise<void> {
  await killTree({ sessionId: markOf(landing), home: landing.home.dir, ancestors: [] }, ORPHAN_GRACE_MS);
}
