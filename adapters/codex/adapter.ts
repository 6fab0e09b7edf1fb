// This folder is the adapter for Codex. `server/` talks to its app server, which native and hybrid mode use, and
// `terminal/` runs its terminal program for hybrid and pty mode. `approvals/` forces it to ask and handles its
// requests, `rules/` reads the user's own rules, and `project/` keeps it from running untrusted project config.
import type { Capability } from "../../lib/protocol/agents.ts";
import { modeWith } from "../capabilities.ts";
import type { Agent, Launch, LaunchContext } from "../contract.ts";
import type { KnownAgent } from "../known_agent.ts";
import { readArgs } from "./args.ts";
import { profile } from "./terminal/profile.ts";

const OLDEST_VERSION = "0.157.0";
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
  "web searches and image generation, which its provider runs, and loading a skill",
  "hooks, notify programs and MCP servers from your own config or a trusted one, and plugins' tools unless codex asks",
  "commands that codex's rules allow, if an administrator turns hooks off; the session warns, and audits each",
];

async function launchWithRules(context: LaunchContext, launch: Launch): Promise<Agent> {
  const [{ codexAskRules }, { launchWithAskRules }] = await Promise.all([
    import("./rules/match.ts"),
    import("../rules/ask_rules.ts"),
  ]);
  return await launchWithAskRules(context, codexAskRules(context), launch);
}

export const codex: KnownAgent = {
  name: "codex",
  costModes: [],
  defaultMode: "native",
  // Once codex knows the background, it shades its input box and leaves out the borders that the profile looks for.
  needsUnknownColours: true,
  modes: {
    native: modeWith(["commands", ...COMMON_CAPABILITIES], UNJUDGED),
    hybrid: modeWith(["terminal", ...COMMON_CAPABILITIES], [
      ...UNJUDGED,
      "a !command that a person types in its terminal",
      `edits and tools that "don't ask again" in its terminal covers; status lists them`,
    ]),
  },
  oldestVersions: { native: OLDEST_VERSION, hybrid: OLDEST_VERSION, pty: OLDEST_VERSION },
  programs: () => ["codex"],
  fixes: { install: "npm install -g @openai/codex", login: "codex login" },
  envMarkers: ["CODEX_THREAD_ID", "CODEX_SANDBOX"],
  reviewCommand: (base) => base === null ? "/review" : `/review branch ${base}`,
  terminal: { profile, verified: true },
  protectedPaths: { names: [".codex/"], places: ["~/.codex", "$CODEX_HOME"] },
  asCustomAgent: {
    names: /^codex[ -]acp$/i,
    askRules: async (context) => (await import("./rules/match.ts")).codexAskRules(context),
  },
  command({ program, args }) {
    readArgs(args);
    return [program, ...args];
  },
  projectConfig: async (place) => (await import("./project/project_config.ts")).projectConfig(place),
  allowRules: async (place) => (await import("./rules/match.ts")).codexAllowRules(place),
  launch: async (context) => launchWithRules(context, (await import("./launch.ts")).launchCodex),
  async launchInTerminal(context, launch) {
    const { launchInTerminal } = await import("./terminal/pty.ts");
    return await launchWithRules(context, (marking) => launchInTerminal(marking, launch));
  },
  check: async (context) => (await import("./inspect.ts")).check(context),
  conversations: async (context) => (await import("./inspect.ts")).conversations(context),
  messages: async (context, id) => (await import("./inspect.ts")).messages(context, id),
};
