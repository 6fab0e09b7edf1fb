// A program that embeds the agent. The test copies it into a project of its own, type-checks it, and runs it there.
import { McpServer } from "@modelcontextprotocol/server";
import { Agent, AgentClient, type AgentEvent, ModelError, type RunResult, serveStdio } from "codemonkey/agent";
import { execFileSync } from "node:child_process";
import process from "node:process";

if (process.argv[2] === "serve") {
  await serveStdio();
  process.exit(0);
}

const seen: Record<string, unknown> = {};
const events: AgentEvent[] = [];
const shop = new McpServer({ name: "shop", version: "1.0.0" });
shop.registerTool("price", { description: "The price" }, () => ({ content: [{ type: "text", text: "42 euros" }] }));

const agent = await Agent.open({
  mcpServers: { shop: { server: shop } },
  approval: "approve-all",
  onEvent: (event) => events.push(event),
});
const use = async (tool: string, input = {}): Promise<string> => {
  const result: RunResult = await agent.run(`@@tool ${tool} ${JSON.stringify(input)}`);
  return result.text;
};
const file_path = `${process.cwd()}/notes/a.txt`;
seen.own = await use("mcp__shop__price");
seen.command = await use("Bash", { command: "echo out; echo err >/dev/stderr; exit 3" });
await use("Write", { file_path, content: "one two\n" });
await use("Edit", { file_path, old_string: "two", new_string: "three" });
seen.read = await use("Read", { file_path });
seen.missing = await use("Read", { file_path: `${file_path}.not` });
seen.grep = await use("Grep", { pattern: "thre+", path: "notes" });
seen.glob = await use("Glob", { pattern: "notes/*.txt" });
seen.dangerous = await use("Bash", { command: "git push --force" });

const stop = new AbortController();
const onStream = (event: AgentEvent) => event.type === "tool.started" && setTimeout(() => stop.abort(), 200);
seen.cancelled = (await agent.run("@@run sleep 600", { signal: stop.signal, onStream })).stopReason;
seen.failed = await agent.run("@@http 401").catch((error) => error instanceof ModelError && error.kind);

seen.locked = await Agent.open({ resume: agent.id }).catch((error: Error) => error.message);
const tryLock = 'flock -n "$HOME/.codemonkey/transcripts/$0.jsonl" echo free || echo held';
const lockState = (): string => execFileSync("sh", ["-c", tryLock, agent.id], { encoding: "utf8" });
const whileOpen = lockState();
await agent.close();
seen.lock = [whileOpen, lockState()];

const client = await AgentClient.spawn([...JSON.parse(process.argv[2]!), "serve"], { resume: agent.id });
seen.resumed = (await client.run("@@recall 42 euros")).text;
await client.close();

// @ts-expect-error The options are typed, down to the config's keys.
seen.badOption = await Agent.open({ maxTurns: "many", cwd: "/nowhere" }).catch((error: Error) => error.message);
seen.warnings = events.filter(({ type }) => type === "warning");
console.log(JSON.stringify(seen));
