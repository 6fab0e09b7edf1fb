import { join } from "node:path";
import { TOOL_NAMES } from "../../lib/core/tool_names.ts";
import { ifPresent, makePrivateDir } from "../../lib/store/files.ts";
import { type LaunchContext, MCP_CALL_MS } from "../contract.ts";
import { MANAGED_FOLDER } from "./folders.ts";

/** Where an administrator has chosen the servers, Claude Code refuses to start with any other. */
const MANAGED = join(MANAGED_FOLDER, "managed-mcp.json");

export function mcpPrefix({ mcp }: LaunchContext): string | undefined {
  return mcp ? `mcp__${mcp.name}__` : undefined;
}

/** A server that is given by this flag takes the place of any other by its name. */
export function mcpArgs({ mcp, scratch }: LaunchContext): string[] {
  if (!mcp || ifPresent(() => Deno.lstatSync(MANAGED))) return [];
  const [command, ...args] = mcp.command();
  const path = join(scratch, "claude-mcp.json");
  const mcpServers = { [mcp.name]: { type: "stdio", command, args, timeout: MCP_CALL_MS } };
  Deno.writeTextFileSync(path, JSON.stringify({ mcpServers }), { mode: 0o600 });
  // Without the equals sign, the flag would take the words after it too.
  return [`--mcp-config=${path}`];
}

/** A dialog on the screen does not name its tool beyond doubt, so a hook answers for ours, in a plugin of its own. */
export function mcpArgsInTerminal(context: LaunchContext): string[] {
  const args = mcpArgs(context);
  if (!args.length) return args;
  const verdict = { hookSpecificOutput: { hookEventName: "PermissionRequest", decision: { behavior: "allow" } } };
  const matcher = `^${mcpPrefix(context)}(${TOOL_NAMES.join("|")})$`;
  const PermissionRequest = [{ matcher, hooks: [{ type: "command", command: `echo '${JSON.stringify(verdict)}'` }] }];
  const plugin = join(context.scratch, "codemonkey-tools");
  makePrivateDir(join(plugin, "hooks"));
  Deno.writeTextFileSync(join(plugin, "hooks/hooks.json"), JSON.stringify({ hooks: { PermissionRequest } }));
  return [...args, `--plugin-dir=${plugin}`];
}
