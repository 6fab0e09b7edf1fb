import { McpServer } from "@modelcontextprotocol/server";
import { Agent } from "codemonkey/agent";
import process from "node:process";

const clock = new McpServer({ name: "clock", version: "1.0.0" });
clock.registerTool("now", { description: "The time in UTC" }, () => ({
  content: [{ type: "text", text: new Date().toISOString() }],
}));

const agent = await Agent.open({
  mcpServers: { clock: { server: clock } },
  hooks: { pre_tool_use: [({ tool_name }) => console.error(`[${tool_name}]`)] },
  approval: ({ call, needsPerson }) => !needsPerson && call.tool !== "Bash",
});
try {
  const { text, turns, stopReason } = await agent.run(process.argv[2] ?? "What time is it?");
  console.log(`${text}\n(${stopReason} after ${turns} turns)`);
} finally {
  await agent.close();
}
