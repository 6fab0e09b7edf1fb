// The adapter for CodeMonkey's built-in agent, which is this same executable serving ACP. The agent itself is in
// `lib/agent/`. This folder holds only its ACP dialect.
import manifest from "../../deno.json" with { type: "json" };
import { selfCommand, selfEnv } from "../../lib/os/self.ts";
import { acpAgent } from "../acp/adapter.ts";
import type { KnownAgent } from "../known_agent.ts";

const [program, ...launcher] = selfCommand();

export const builtin: KnownAgent = acpAgent({
  name: "builtin",
  costModes: [],
  programs: [program!],
  version: manifest.version,
  fixes: { install: "deno task install", login: "set ANTHROPIC_API_KEY or OPENAI_API_KEY" },
  argsBefore: [...launcher, "agent"],
  modelFlag: "--model",
  reservedFlags: /^--(project|always-?ask|(no-?)?skip-?project-?programs)$/i,
  environment: selfEnv,
  reportsOwnRules: true,
  // In a worktree, the config and its trust still come from the project's own folder.
  forceApprovals: ({ command, env, project, readOnly, confinement }) => {
    const flags = ["--always-ask", "--project", project, ...readOnly || confinement ? ["--skip-project-programs"] : []];
    return Promise.resolve({ command: [...command, ...flags], env });
  },
  capabilities: ["questions", "usage", "auto", "verified"],
  unjudged: [
    "hooks and MCP servers that the user's config, or a trusted project's, starts",
    "reading AGENTS.md, and its own task list and memory",
  ],
});
