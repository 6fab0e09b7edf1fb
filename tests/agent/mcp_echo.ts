// An MCP server on stdio with one tool.
import { McpServer } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import * as z from "zod";

const server = new McpServer({ name: "echo", version: "1.0.0" });
server.registerTool("echo", { inputSchema: z.object({ text: z.string() }) }, ({ text }) => ({
  content: [{ type: "text", text: `echoed ${text} ${Deno.env.get("ANTHROPIC_API_KEY") ? "with" : "without"} the key` }],
}));
await server.connect(new StdioServerTransport());
