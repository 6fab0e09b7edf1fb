// The adapter for Qwen Code, over ACP or in its terminal. This folder holds its ACP dialect and terminal profile, and
// the code that reads its settings, makes it ask for approval, and stops it from loading untrusted project config.
import { acpAgent, UNJUDGED_CONFIGURED_PROGRAMS } from "../acp/adapter.ts";
import type { Dialect } from "../acp/dialects.ts";
import type { KnownAgent } from "../known_agent.ts";
import { profile } from "./profile.ts";
import { workingFolders } from "./working_folders.ts";

const dialect: Dialect = {
  name: "qwen",
  costModes: [],
  programs: ["qwen"],
  agentInfoName: "qwen-code",
  envMarkers: ["QWEN_CODE"],
  fixes: { install: "npm install -g @qwen-code/qwen-code", login: "set OPENAI_API_KEY, or run qwen and use /auth" },
  argsBefore: ["--acp"],
  modeFlag: { flag: "--approval-mode", asking: ["default", "plan"] },
  modelFlag: "--model",
  // With `--bare` or `--safe-mode`, qwen reads no settings, including the ones that make it ask.
  noApprovalFlags: /^(-[a-z]*y[a-z]*|--allowed-?tools|--bare|--safe-?mode)$/i,
  reservedFlags: /^(-[pi]|--prompt(-?interactive)?|--worktree)$/i,
  refusedCommands: ["approval-mode", "permissions", "config", "import-config"],
  terminalOnlyCommands: ["clear", "new", "reset", "resume", "continue", "branch"],
  acceptedText: async (...args) => (await import("./answer.ts")).qwenAcceptedText(...args),
  projectConfig: async (place) => (await import("./project.ts")).qwenProjectConfig(place),
  configBlockingEnv: async (context) => (await import("./trust.ts")).qwenBlockingEnv(context),
  prepareProjectRestore: async (context) => (await import("./trust.ts")).prepareSettingsRestore(context),
  mentions: async (context, text) => (await import("./mentions.ts")).qwenMentions(context, text),
  attachesPastedPaths: true,
  // `authenticate` would make qwen delete its cached OAuth login, and write the method into the user's settings.
  keyVariables: { openai: "OPENAI_API_KEY" },
  useKeyArgs: ["--auth-type", "openai"],
  // Every qwen tool that reads or writes is made to ask, so our file methods would only repeat each request.
  withheldFileMethods: ["read", "write"],
  forceApprovals: async (context) => (await import("./force_approvals.ts")).forceQwenApprovals(context),
  askRules: async (context) => (await import("./rules.ts")).qwenAskRules(context),
  denials: async (context) => (await import("./settings.ts")).qwenDenials(context),
  extensions: async () => [(await import("./extension.ts")).extension],
  capabilities: ["questions", "usage", "audio", "auto", "verified"],
  unjudged: [UNJUDGED_CONFIGURED_PROGRAMS, "its own to-do lists, plans and skills"],
};

export const qwen: KnownAgent = {
  ...acpAgent(dialect),
  terminal: {
    profile,
    verified: true,
    createConversationFinder: async (launched) => (await import("./conversation.ts")).qwenConversationFinder(launched),
  },
  protectedPaths: { names: [".qwen/"], places: ["~/.qwen"] },
  workingFolders,
  allowRules: async (place) => (await import("./rules.ts")).qwenAllowRules(place),
};
