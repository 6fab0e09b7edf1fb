import { type Capability, modeWith } from "../capabilities.ts";
import type { Adapter, Agent, LaunchContext } from "../contract.ts";
import { readArgs } from "./args.ts";

const BOTH: Capability[] = ["events", "approvals", "questions", "usage", "model", "images", "resume", "verified"];
const UNJUDGED = [
  "hooks, plugins and MCP servers that Claude Code's own settings start",
  "what a PermissionRequest hook in those settings approves first; the audit log records it",
  "files that a message names with @",
  "starting a subagent or loading a skill; what they then do is judged",
];

function withDenials(context: LaunchContext, agent: Agent): Agent {
  return Object.assign(agent, { ownDenials: async () => (await import("./denials.ts")).claudeDenials(context) });
}

export const claude: Adapter = {
  name: "claude",
  defaultMode: "native",
  modes: {
    native: modeWith(["commands", ...BOTH], UNJUDGED),
    hybrid: modeWith(["terminal", ...BOTH], [...UNJUDGED, "a !command that a person types in its terminal"]),
  },
  programs: () => ["claude"],
  fixes: { install: "npm install -g @anthropic-ai/claude-code", login: "claude auth login" },
  marks: ["CLAUDECODE"],
  command({ program, args }) {
    readArgs(args);
    return [program, ...args];
  },
  async launch(context) {
    const agent = context.mode === "hybrid"
      ? (await import("./hybrid.ts")).launchHybrid(context)
      : (await import("./native.ts")).launchNative(context);
    return withDenials(context, await agent);
  },
  async launchInTerminal(context, launch) {
    const { inTerminal } = await import("./in_terminal.ts");
    return withDenials(context, await launch(inTerminal(context)));
  },
  check: async (context) => (await import("./login.ts")).check(context),
  conversations: async (context) => (await import("./conversations.ts")).conversations(context),
};
