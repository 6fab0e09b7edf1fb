// lib/agent is CodeMonkey's built-in coding agent, which knows nothing of the daemon. loop/ runs its turns, model/
// talks to the providers, tools/ has its tools, permissions/ decides which calls may run, mcp/ connects to MCP servers,
// memory/ keeps facts between sessions, acp/ serves it over the Agent Client Protocol (ACP), node/ lets it run
// under Node, and words/ has its messages.
// This file exports what another program needs to embed the agent. See docs/embedding.md.
export { AgentClient, type ClientOptions } from "./acp/client.ts";
export { serve, type ServeOptions } from "./acp/server.ts";
export { serveStdio } from "./acp/stdio.ts";
export { Agent, type RunOptions } from "./agent.ts";
export type { AgentEvent, CallInfo, Mode, RunResult, StopReason, Todo, Tokens } from "./events.ts";
export type { Approval, ApprovalRequest, Approver, Decision, Refusal } from "./permissions/permission_check.ts";
export type { Hook, HookInput, HookOutput } from "./hooks.ts";
export type { McpServerSpec } from "./mcp/types.ts";
export type { Image } from "./messages.ts";
export { ModelError } from "./model/errors.ts";
export type { AgentOptions } from "./options.ts";
export type { Asker, Question } from "./tools/tool.ts";
