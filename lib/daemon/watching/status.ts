import { hasEnded } from "../../core/session/session.ts";
import type { Params } from "../../protocol/method.ts";
import type { DaemonApi } from "../../protocol/mod.ts";
import type { SessionStatus } from "../../protocol/results.ts";
import { unlessHostGone } from "../hosts/forward.ts";
import type { Sessions } from "../hosts/sessions.ts";
import { withCurrentBranch } from "../work/find_work.ts";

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
    const { withForgeStatus } = await import("../../landing/pull_request/forges.ts");
    result.pullRequest = await withForgeStatus(pullRequest, { dir: worktree!.repo, env, signal });
  }
  return result;
}
