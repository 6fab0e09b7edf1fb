// deno run -A examples/embed.ts "Fix the typo in README.md"
import { McpServer } from "@modelcontextprotocol/server";
import { Agent } from "../lib/agent/mod.ts";

const clock = new McpServer({ name: "clock", version: "1.0.0" });
clock.registerTool("now", { description: "The time in UTC" }, () => ({
  content: [{ type: "text", text: new Date().toISOString() }],
}));

await using agent = await Agent.open({
  mcpServers: { clock: { server: clock } },
  hooks: { pre_tool_use: [({ tool_name }) => console.error(`[${tool_name}]`)] },
  approval: ({ call, needsPerson }) => !needsPerson && call.tool !== "Bash",
});
const { text, turns, stopReason } = await agent.run(Deno.args[0] ?? "What time is it?", {
  onStream: (event) => event.type === "warning" && console.error(event.message),
});
console.log(`${text}\n(${stopReason} after ${turns} turns)`);
