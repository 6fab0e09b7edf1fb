/** The MCP server that hosted agents are given. Its tools' names have no underscore, so a prefixed one splits one way. */
export const MCP_SERVER = "codemonkey";

export const TOOL_NAMES = [
  "Monitor",
  "Background",
  "MonitorList",
  "MonitorStop",
  "SessionStart",
  "SessionSend",
  "SessionRead",
  "SessionList",
  "SessionStop",
] as const;

export type ToolName = (typeof TOOL_NAMES)[number];
