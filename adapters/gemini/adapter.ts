// The adapter for Gemini CLI, over ACP or in its terminal. This folder holds its ACP dialect and terminal profile, and
// the code that reads its settings, makes it ask for approval, and stops it from loading untrusted project config.
import { acpAgent, UNJUDGED_CONFIGURED_PROGRAMS } from "../acp/adapter.ts";
import type { Dialect } from "../acp/dialects.ts";
import type { KnownAgent } from "../known_agent.ts";
import { profile } from "./profile.ts";
import { workingFolders } from "./working_folders.ts";

const dialect: Dialect = {
  name: "gemini",
  costModes: [],
  programs: ["gemini"],
  agentInfoName: "gemini-cli",
  envMarkers: ["GEMINI_CLI"],
  fixes: { install: "npm install -g @google/gemini-cli", login: "set GEMINI_API_KEY, or run gemini and sign in" },
  argsBefore: ["--acp"],
  modeFlag: { flag: "--approval-mode", asking: ["default", "plan"] },
  modelFlag: "--model",
  noApprovalFlags: /^(-[a-z]*y[a-z]*|--allowed-?(tools|mcp-?server-?names)|--(admin-?)?policy)$/i,
  reservedFlags: /^(-[piw]|--prompt(-?interactive)?|--worktree)$/i,
  // `authenticate` would make gemini delete its cached OAuth login, and write the method into the user's settings.
  keyVariables: { "gemini-api-key": "GEMINI_API_KEY", "vertex-ai": "GOOGLE_API_KEY" },
  // gemini's read tool would read the disk directly anyway, so that tool is made to ask instead.
  withheldFileMethods: ["read"],
  missingReadsEmpty: true,
  mcpSeparator: "_",
  projectConfig: async (place) => (await import("./project.ts")).geminiProjectConfig(place),
  configBlockingEnv: async (context) => (await import("./trust.ts")).geminiBlockingEnv(context),
  mentions: async (context, text) => (await import("./mentions.ts")).geminiMentions(context, text),
  attachesPastedPaths: true,
  forceApprovals: async (context) => (await import("./force_approvals.ts")).forceGeminiApprovals(context),
  askRules: async (context) => (await import("./rules/match.ts")).geminiAskRules(context),
  denials: async (context) => (await import("./settings.ts")).geminiDenials(context),
  capabilities: ["usage", "audio", "auto", "verified"],
  unjudged: [UNJUDGED_CONFIGURED_PROGRAMS, "what an administrator's policy allows"],
};

export const gemini: KnownAgent = {
  ...acpAgent(dialect),
  terminal: {
    profile,
    verified: true,
    createConversationFinder: async (launched) =>
      (await import("./conversation.ts")).geminiConversationFinder(launched),
  },
  // The file would have the ids of background processes, which mean other processes outside the box.
  shellWrapper: { unusedFile: /(?<=^shopt [^\n]*; _bgpids_file=).*/ },
  protectedPaths: { names: [".gemini/"], places: ["~/.gemini"] },
  workingFolders,
  allowRules: async (place) => (await import("./rules/match.ts")).geminiAllowRules(place),
};
