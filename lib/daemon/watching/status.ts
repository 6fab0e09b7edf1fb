import { messageOf } from "../../core/async.ts";
import { hasEnded } from "../../core/session/session.ts";
import type { Params } from "../../protocol/method.ts";
import type { DaemonApi } from "../../protocol/mod.ts";
import type { SessionStatus } from "../../protocol/results.ts";
import { unlessHostGone } from "../hosts/forward.ts";
import type { Sessions } from "../hosts/sessions.ts";
import { withCurrentBranch } from "../work/find_work.ts";

const FORGE_TIMEOUT_MS = 10_000;

export async function status(
  sessions: Sessions,
  { session: selector, env }: Params<DaemonApi, "status">,
  signal: AbortSignal,
): Promise<SessionStatus> {
  const place = { env: env ?? Deno.env.toObject(), signal };
  const { view: { session }, link } = await withCurrentBranch(sessions, await sessions.find(selector), place);
  const result: SessionStatus = { ...session };
  if (session.confined && !hasEnded(session)) {
    result.servers = await unlessHostGone(link, (host) => host.call("servers", {}, signal)) ?? [];
  }
  const { pullRequest, worktree } = session;
  if (pullRequest && env) {
    const { forgeFor } = await import("../../landing/pull_request/forges.ts");
    const asking = {
      dir: worktree!.repo,
      env,
      signal: AbortSignal.any([signal, AbortSignal.timeout(FORGE_TIMEOUT_MS)]),
    };
    const answer = await forgeFor(pullRequest.url, env).status(pullRequest.url, asking)
      .catch((error) => ({ error: messageOf(error) }));
    result.pullRequest = { ...pullRequest, ...answer };
  }
  return result;
}
