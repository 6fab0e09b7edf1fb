// This folder is the adapter for opencode, which is driven over its HTTP server in every mode. `terminal/` attaches its
// terminal program for hybrid and pty mode, `approvals/` forces it to ask and handles its requests and questions,
// `rules/` reads the user's own rules, and `project/` keeps it from running untrusted project config.
import type { Capability } from "../../lib/protocol/agents.ts";
import { modeWith } from "../capabilities.ts";
import type { KnownAgent } from "../known_agent.ts";
import { readArgs } from "./args.ts";
import { workingFolders } from "./working_folders.ts";

const COMMON_CAPABILITIES: Capability[] = [
  "events",
  "approvals",
  "questions",
  "usage",
  "model",
  "images",
  "resume",
  "verified",
];
const UNJUDGED_EXTENSIONS =
  "plugins, custom tools, formatters, language servers and MCP servers that your own or a trusted config starts";
const terminalMode = modeWith(["terminal", ...COMMON_CAPABILITIES], [
  UNJUDGED_EXTENSIONS,
  "a !command that a person types in its terminal, and a file that they attach there",
  'edits, reads and fetches that "Allow always" in its terminal covers; status lists them',
]);

export const opencode: KnownAgent = {
  name: "opencode",
  defaultMode: "hybrid",
  modes: {
    hybrid: { ...terminalMode, auto: true },
    native: modeWith(["commands", "auto", ...COMMON_CAPABILITIES], [UNJUDGED_EXTENSIONS]),
    pty: terminalMode,
  },
  programs: () => ["opencode"],
  fixes: { install: "npm install -g opencode-ai", login: "opencode auth login" },
  envMarkers: ["OPENCODE"],
  protectedPaths: {
    names: [".opencode/", "opencode.json", "opencode.jsonc"],
    places: ["~/.opencode", "$XDG/opencode", "$OPENCODE_CONFIG", "$OPENCODE_CONFIG_DIR"],
  },
  asCustomAgent: {
    names: /^opencode(-ai)?$/i,
    env: { OPENCODE_DISABLE_PROJECT_CONFIG: "1" },
    askRules: async (context) => (await import("./rules/config_rules.ts")).askRulesInFiles(context),
  },
  command({ program, args }) {
    readArgs(args);
    return [program, ...args];
  },
  projectConfig: async (
    place,
  ) => [...new (await import("./project/project_config.ts")).ProjectConfig(place).filesNeedingTrust],
  workingFolders,
  allowRules: async (place) => (await import("./rules/config_rules.ts")).allowRules(place),
  launch: async (context) => (await import("./launch.ts")).launchOpencode(context),
  check: async (context) => (await import("./inspect.ts")).check(context),
  conversations: async (context) => (await import("./inspect.ts")).conversations(context),
  messages: async (context, id) => (await import("./inspect.ts")).messages(context, id),
};
