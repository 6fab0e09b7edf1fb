// Claude Code in pty mode.
import type { LaunchContext } from "../contract.ts";
import { withOurs } from "../with_ours.ts";
import { withoutNesting } from "./invocation.ts";
import { mcpArgsInTerminal } from "./mcp.ts";
import { denialsWithoutProject } from "./project_settings.ts";

export function inTerminal(context: LaunchContext): LaunchContext {
  const denials = denialsWithoutProject(context)?.map((rule) => `--disallowed-tools=${rule}`);
  const distrust = denials ? ["--setting-sources=user", "--strict-mcp-config", ...denials] : [];
  const command = withOurs(context.command, [...distrust, ...mcpArgsInTerminal(context)]);
  return { ...context, command, env: withoutNesting(context.env) };
}
