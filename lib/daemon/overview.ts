import { sha256 } from "../os/hash.ts";
import type { Params, Result } from "../rpc/connection.ts";
import type { DaemonApi } from "../rpc/daemon_api.ts";
import type { Sessions } from "./sessions.ts";

/** Every running session and pending request, as soon as they differ from what the caller has. */
export async function overview(
  sessions: Sessions,
  { known }: Params<DaemonApi, "overview">,
  signal: AbortSignal,
): Promise<Result<DaemonApi, "overview">> {
  while (true) {
    const seen = sessions.version;
    const views = await sessions.live();
    const live = views.map(({ session }) => session);
    const requests = views.flatMap((view) => view.requests);
    // A digest means the same to the next daemon, where a counter would not.
    const digest = sha256(JSON.stringify([live, requests.map(({ id }) => id)]));
    if (digest !== known) return { digest, sessions: live, requests };
    await sessions.changes.until(() => sessions.version !== seen, signal);
  }
}
