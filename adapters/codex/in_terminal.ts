// codex in pty mode. Its dialogs are read off the screen, and our hook brings the rest of what it does to a request.
import { randomHex } from "../../lib/core/ids.ts";
import type { Agent, Launch, LaunchContext } from "../contract.ts";
import { stop, whileRunning } from "../program.ts";
import { withOurs } from "../with_ours.ts";
import { readArgs } from "./args.ts";
import { ASKING, askingFor, distrusting, flagsFor, hookLine, hookSetting, warnWithoutHook } from "./asking.ts";
import { codexDenials } from "./denials.ts";
import { Gate } from "./gate.ts";
import { mcpPrefix, mcpSettings, usableMcp } from "./mcp.ts";
import { startServer } from "./server.ts";

const PROFILE_FLAG = /^(-p|--profile(=|$))/;

export async function launchInTerminal(context: LaunchContext, launch: Launch): Promise<Agent> {
  const { command, dir, report } = context;
  // It refuses the flags that would turn our hook off. Here `resume` may stand without a thread.
  readArgs(command.slice(1).filter((word) => word !== "resume"));
  const line = hookLine(context.hookCommand(({ input }, signal) => gate.admit(input, signal)));

  // Only codex's server can tell what its config comes to, and by which hash our hook is trusted.
  const server = await startServer(context, [...distrusting(dir), ...flagsFor(hookSetting(line))]);
  const asking = await whileRunning(server, askingFor(server, dir, line));
  await stop(server);
  warnWithoutHook(context, asking);
  const gate: Gate = new Gate(report, {
    // The dialog offers to allow the no-op for good. Such a rule must not hold in another session.
    noOp: `: ${randomHex(6)}; `,
    holdsCommands: (server.config.approval_policy ?? ASKING.approvalPolicy) !== ASKING.approvalPolicy ||
      command.some((word) => PROFILE_FLAG.test(word)),
    holdsTools: true,
  });

  const mcp = usableMcp(context, server.config);
  const ours = flagsFor({ ...asking.hook && { ...hookSetting(line), ...asking.trust }, ...mcpSettings(mcp) });
  const agent = await launch({ ...context, command: withOurs(command, ours) });
  return {
    ...agent,
    mcpPrefix: mcpPrefix(mcp),
    ownDenials: () => codexDenials(context),
    abort: () => agent.abort().finally(() => gate.refuseAll()),
    async decide(key, decision, reason) {
      if (!gate.decide(key, decision, reason)) await agent.decide?.(key, decision, reason);
    },
  };
}
