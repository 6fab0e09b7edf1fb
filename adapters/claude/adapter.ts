// This folder is the adapter for Claude Code. `native/` drives it over its stream-json protocol, `hybrid/` runs its
// terminal program and follows it through hooks and its transcript, and `pty/` drives it from its screen. `project/`
// keeps it from running untrusted project config or reading files without a request. The files at this level are shared
// by the modes.
import type { Capability } from "../../lib/protocol/agents.ts";
import { modeWith } from "../capabilities.ts";
import type { Agent, LaunchContext } from "../contract.ts";
import type { KnownAgent } from "../known_agent.ts";
import { readArgs } from "./args.ts";
import { profile } from "./pty/profile.ts";
import type { ClaudeContext } from "./rules.ts";
import { workingFolders } from "./working_folders.ts";

const COMMON_CAPABILITIES: Capability[] = [
  "events",
  "approvals",
  "questions",
  "usage",
  "model",
  "images",
  "resume",
  "auto",
  "verified",
];
const UNJUDGED = [
  "hooks, plugins and MCP servers that your own settings, or a trusted project's, start",
  "what a PermissionRequest hook in those settings approves first; it is recorded as unasked",
  "a plugin that has arrived in the project since the start, if a person runs /reload-plugins",
  "starting a subagent or loading a skill; what they then do is judged",
];

/** Launches Claude Code, and adds what the host needs to know about the rules in its settings. */
async function launchWithRules(
  context: LaunchContext,
  launch: (context: ClaudeContext) => Promise<Agent>,
): Promise<Agent> {
  const [{ AskRules }, { launchWithAskRules }] = await Promise.all([
    import("./rules.ts"),
    import("../rules/ask_rules.ts"),
  ]);
  const askRules = new AskRules(context);
  const agent = await launchWithAskRules(
    context,
    (action) => askRules.find(action),
    (marking) => launch({ ...marking, askRules }),
  );
  let config: Promise<string> | undefined;
  const ownDenials = async (): Promise<string[]> => {
    config ??= import("./folders.ts").then(({ configFolder }) => configFolder(context));
    return (await import("./project/denials.ts")).claudeDenials(context, await config);
  };
  return Object.assign(agent, { ownDenials });
}

export const claude: KnownAgent = {
  name: "claude",
  costModes: ["native"],
  defaultMode: "native",
  modes: {
    native: modeWith(["commands", ...COMMON_CAPABILITIES], UNJUDGED),
    hybrid: modeWith(["terminal", ...COMMON_CAPABILITIES], [
      ...UNJUDGED,
      "a !command that a person types in its terminal",
    ]),
  },
  programs: () => ["claude"],
  fixes: { install: "npm install -g @anthropic-ai/claude-code", login: "claude auth login" },
  shellWrapper: { folderFile: /(?<=pwd -P >\| )'?\/[^\s]*\/claude-[\da-f]+-cwd'?$/ },
  envMarkers: ["CLAUDECODE"],
  terminal: { profile, verified: true },
  protectedPaths: {
    names: [".claude/", ".claude.json", ".mcp.json", "managed-settings.json"],
    places: ["~/.claude", "~/.claude.json", "$XDG/claude", "$CLAUDE_CONFIG_DIR"],
  },
  asCustomAgent: {
    names: /^claude([ -]code|[ -]agent)?[ -]acp$|^claude[ -](code|agent)$/i,
    async askRules(context) {
      // The command line is a wrapper's, so it has no `--settings` of Claude Code's.
      const rules = new (await import("./rules.ts")).AskRules({ ...context, command: [] });
      return (action) => rules.find(action);
    },
  },
  command({ program, args }) {
    readArgs(args);
    return [program, ...args];
  },
  projectConfig: async (place) => (await import("./project/project_config.ts")).projectConfig(place),
  workingFolders,
  allowRules: async (place) => (await import("./rules.ts")).allowRules(place),
  async launch(context) {
    const launch = context.mode === "hybrid"
      ? (await import("./hybrid/launch.ts")).launchHybrid
      : (await import("./native/launch.ts")).launchNative;
    return await launchWithRules(context, launch);
  },
  async launchInTerminal(context, launch) {
    const { launchInTerminal } = await import("./pty/launch.ts");
    return await launchWithRules(context, (own) => launchInTerminal(own, launch));
  },
  check: async (context) => (await import("./login.ts")).check(context),
  conversations: async (context) => (await import("./conversations.ts")).conversations(context),
  messages: async (context, id) => (await import("./earlier_messages.ts")).messages(context, id),
};
