import { escapeLine } from "../../core/escape.ts";
import type { Params } from "../../rpc/connection.ts";
import type { DaemonApi } from "../../rpc/daemon_api.ts";
import type { Cli, Context } from "../cli.ts";

async function decide(cli: Cli, answer: Omit<Params<DaemonApi, "decide">, "actor" | "callId">): Promise<void> {
  const { t } = cli;
  const result = await cli.client.call("decide", { ...answer, ...cli.signed() });
  const { requestId, alreadyHandled, grants } = result;
  const decision = t.decisions[result.decision];
  const lines = [
    escapeLine(
      alreadyHandled ? t.alreadyHandled(requestId, t.actor(result), decision) : t.decided(requestId, decision),
    ),
  ];
  if (grants?.length) lines.push(t.nowCovered, (await import("../show/grants.ts")).showGrants(cli, grants));
  else if (grants) lines.push(t.noGrant);
  cli.print(result, () => lines.join("\n"));
}

export function allow(this: Context, { always }: { always?: boolean }, request: string): Promise<void> {
  return decide(this.cli, { request, decision: "allow", always });
}

export function deny(this: Context, { reason }: { reason?: string }, request: string): Promise<void> {
  return decide(this.cli, { request, decision: "deny", reason });
}
