import { join } from "node:path";
import { ROOT, Sandbox } from "../support/sandbox.ts";
import { installProgram } from "../support/stand_in.ts";

export const call = (tool: string, input = {}) => `call ${tool} ${JSON.stringify(input)}`;

/** A sandbox whose agent `fake` takes the MCP server. */
export function withMcpAgent(config = {}) {
  const cm = new Sandbox({ config: { agents: { fake: { command: "mcp-agent" } }, ...config } });
  const options = `-A --no-lock --cached-only --node-modules-dir=manual --config '${join(ROOT, "deno.json")}'`;
  installProgram(cm, "mcp-agent", `exec '${Deno.execPath()}' run ${options} '${join(ROOT, "tests/mcp/agent.ts")}'`);
  return cm;
}

/** Has the agent call a tool, and returns the reply. */
export function use(cm: Sandbox, id: string, tool: string, input = {}) {
  return cm.ok("say", id, call(tool, input), "--wait");
}
