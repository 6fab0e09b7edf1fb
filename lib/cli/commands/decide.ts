import { escapeLine } from "../../core/escape.ts";
import type { Cli, Context, NoFlags } from "../cli.ts";
import { actorText } from "../show/event.ts";

async function decide(
  cli: Cli,
  answer: { request: string; decision: "allow" | "deny"; reason?: string },
): Promise<void> {
  const { t } = cli;
  const result = await cli.client.call("decide", { ...answer, ...cli.signed() });
  const { requestId, alreadyHandled } = result;
  const decision = t.decisions[result.decision];
  cli.print(
    result,
    () =>
      escapeLine(
        alreadyHandled ? t.alreadyHandled(requestId, actorText(result), decision) : t.decided(requestId, decision),
      ),
  );
}

export function allow(this: Context, _: NoFlags, request: string): Promise<void> {
  return decide(this.cli, { request, decision: "allow" });
}

export function deny(this: Context, { reason }: { reason?: string }, request: string): Promise<void> {
  return decide(this.cli, { request, decision: "deny", reason });
}
