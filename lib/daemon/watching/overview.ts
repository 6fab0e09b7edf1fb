// Reports all running sessions and pending requests in one call, for the console and the bots.
import type { Request } from "../../core/session/session.ts";
import { sha256 } from "../../os/hash.ts";
import type { Call, Params, Result } from "../../protocol/method.ts";
import type { DaemonApi } from "../../protocol/mod.ts";
import type { OverviewUpdate } from "../../protocol/results.ts";
import { Sessions } from "../hosts/sessions.ts";
import { requestsOf } from "../sessions/requests.ts";

/** Returns the current overview with a digest of it. Unlike a counter, a digest stays valid across daemon restarts. */
async function snapshot(sessions: Sessions): Promise<Result<DaemonApi, "overview">> {
  const views = await sessions.live();
  const live = [...views.map(({ session }) => session), ...sessions.elsewhere.sessions];
  const requests = [...requestsOf(sessions.home, views), ...sessions.elsewhere.requests];
  return { digest: sha256(JSON.stringify([live, requests.map(({ id }) => id)])), sessions: live, requests };
}

export async function overview(
  sessions: Sessions,
  { known }: Params<DaemonApi, "overview">,
  signal: AbortSignal,
): Promise<Result<DaemonApi, "overview">> {
  while (true) {
    const seen = sessions.version;
    const now = await snapshot(sessions);
    if (now.digest !== known) return now;
    await sessions.changes.until(() => sessions.version !== seen, signal);
  }
}

/** Waits for `ms`, unless a request arrives that is not among the `known` ones of the sessions' `version`. */
async function pause(
  sessions: Sessions,
  ms: number,
  { version, known }: { version: number; known: Request[] },
): Promise<void> {
  const end = performance.now() + ms;
  const isNew = ({ id }: Request): boolean => !known.some((request) => request.id === id);
  while (
    performance.now() < end &&
    await sessions.changes.within(end - performance.now(), () => sessions.version !== version)
  ) {
    version = sessions.version;
    const views = await sessions.live();
    if (sessions.elsewhere.requests.some(isNew) || views.some(({ requests }) => requests.some(isNew))) return;
  }
}

export async function streamChanges(
  sessions: Sessions,
  { pauseMs }: Params<DaemonApi, "changes">,
  { signal, send }: Call<OverviewUpdate>,
): Promise<never> {
  const unsentStarts: string[] = [];
  using _starts = sessions.listenForStarts((id) => unsentStarts.push(id));
  for (let sent = "";;) {
    const { version, runsEnded } = sessions;
    // These are taken before the snapshot, so that one that is missing from it has ended.
    const started = unsentStarts.splice(0);
    const { digest, ...now } = await snapshot(sessions);
    const state = `${digest} ${runsEnded}`;
    if (state !== sent || started.length) {
      sent = state;
      await send({ ...now, runsEnded, started });
      if (pauseMs) await pause(sessions, pauseMs, { version, known: now.requests });
    }
    signal.throwIfAborted();
    await sessions.changes.until(() => sessions.version !== version, signal);
  }
}
