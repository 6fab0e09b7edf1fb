import { MCP_CALL_MS, type McpServer } from "../contract.ts";

/** The settings that add our server. codex lays them over those of any other by its name. */
export function mcpSettings(mcp: McpServer | null): Record<string, unknown> {
  if (!mcp) return {};
  const [command, ...args] = mcp.command();
  const server = { command, args, tool_timeout_sec: MCP_CALL_MS / 1000, default_tools_approval_mode: "approve" };
  return Object.fromEntries(Object.entries(server).map(([key, value]) => [`mcp_servers.${mcp.name}.${key}`, value]));
}

/** These values are the same in JSON and in TOML. */
export function mcpArgs(mcp: McpServer | null): string[] {
  return Object.entries(mcpSettings(mcp)).flatMap(([key, value]) => ["-c", `${key}=${JSON.stringify(value)}`]);
}
