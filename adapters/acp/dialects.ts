// How ACP agents differ. What can be told from a message's own shape is handled where that message is read.
import type { Capability } from "../capabilities.ts";
import type { Adapter, LaunchContext, ProgramContext } from "../contract.ts";
import { builtin } from "./builtin.ts";

export interface Dialect extends Pick<Adapter, "name" | "aliases" | "fixes" | "version" | "marks"> {
  programs: string[];
  /** What it calls itself in `initialize`, by which it is also known when run as the user's own agent. */
  introducedAs?: string;
  /** What makes it serve ACP, before and after the user's arguments. */
  before?: string[];
  after?: string[];
  /** A flag that picks its mode, with the values in which it asks. The first is the default. */
  modeFlag?: { flag: string; asking: string[] };
  /** Without it, the model is chosen over the protocol. */
  modelFlag?: string;
  /** Its own flags that stop it asking, beyond those that many agents share. */
  stopsAsking?: RegExp;
  /** Flags for what we choose ourselves. */
  ours?: RegExp;
  /** Slash commands that change what it asks about. */
  refusedCommands?: string[];
  /** Slash commands that begin another conversation without telling us, so that a resume would bring back the wrong one. */
  terminalOnly?: string[];
  /** For an agent that must not be sent `authenticate`: the variable in which it looks for each method's credential. */
  keyVariables?: Record<string, string>;
  /** Makes it use the key in that variable when it has no login of its own. */
  useKeyArgs?: string[];
  /** Client-side file methods that it is not offered. */
  withheld?: ("read" | "write")[];
  /** Where it reads through us, it reads a file before creating it, and takes any error for a reason not to. */
  missingReadsEmpty?: true;
  /** Files of a project that it would run things from, or rewrite, even in a read-only session. */
  projectSettings?: string[];
  /** What its program needs in the environment, beside the caller's. */
  environment?(env: Record<string, string>): Record<string, string>;
  /** Its requests name the user's own rule that matched, for the policy to weigh. */
  statesRules?: true;
  /** Starts it so that it asks even about what the user's and the project's settings allow. */
  forceAsking?(context: LaunchContext): Promise<Pick<LaunchContext, "command" | "env">>;
  /** What its own settings forbid. */
  denials?(context: ProgramContext): Promise<string[]>;
  /** What stands between "mcp", a server and a tool in the tool's name, if not two underscores. */
  mcpSeparator?: string;
  has: Capability[];
  unjudged: string[];
}

const CONFIGURED = "hooks, extensions and MCP servers that its own config starts";

// `authenticate` makes qwen and gemini delete their cached OAuth login, and write the method into the user's settings.
const qwen: Dialect = {
  name: "qwen",
  programs: ["qwen"],
  introducedAs: "qwen-code",
  marks: ["QWEN_CODE"],
  fixes: { install: "npm install -g @qwen-code/qwen-code", login: "set OPENAI_API_KEY, or run qwen and use /auth" },
  before: ["--acp"],
  modeFlag: { flag: "--approval-mode", asking: ["default", "plan"] },
  modelFlag: "--model",
  // With either of the last two it reads no settings, and so not ours.
  stopsAsking: /^(-[a-z]*y[a-z]*|--allowed-?tools|--bare|--safe-?mode)$/i,
  ours: /^(-[pi]|--prompt(-?interactive)?|--worktree)$/i,
  refusedCommands: ["approval-mode", "permissions", "config", "import-config"],
  terminalOnly: ["clear"],
  projectSettings: [".qwen/settings.json"],
  keyVariables: { openai: "OPENAI_API_KEY" },
  useKeyArgs: ["--auth-type", "openai"],
  // Every tool of its that reads or writes is made to ask, so these would only put each question twice.
  withheld: ["read", "write"],
  forceAsking: async (context) => (await import("./qwen_asking.ts")).askingQwen(context),
  denials: async (context) => (await import("./qwen_settings.ts")).qwenDenials(context),
  has: ["questions", "usage", "audio", "verified"],
  unjudged: [CONFIGURED, "its own to-do lists, plans and skills", "files that a message names with @"],
};

const gemini: Dialect = {
  name: "gemini",
  programs: ["gemini"],
  introducedAs: "gemini-cli",
  marks: ["GEMINI_CLI"],
  fixes: { install: "npm install -g @google/gemini-cli", login: "set GEMINI_API_KEY, or run gemini and sign in" },
  before: ["--acp"],
  modeFlag: { flag: "--approval-mode", asking: ["default", "plan"] },
  modelFlag: "--model",
  stopsAsking: /^(-[a-z]*y[a-z]*|--allowed-?(tools|mcp-?server-?names)|--(admin-?)?policy)$/i,
  ours: /^(-[piw]|--prompt(-?interactive)?|--worktree)$/i,
  keyVariables: { "gemini-api-key": "GEMINI_API_KEY", "vertex-ai": "GOOGLE_API_KEY" },
  // Its tool for reading would go to the disk regardless, so that is made to ask instead.
  withheld: ["read"],
  missingReadsEmpty: true,
  mcpSeparator: "_",
  forceAsking: async (context) => (await import("./gemini_asking.ts")).askingGemini(context),
  denials: async (context) => (await import("./gemini_settings.ts")).geminiDenials(context),
  has: ["usage", "audio", "verified"],
  unjudged: [CONFIGURED, "files that a message names with @", "what an administrator's policy allows"],
};

const kiro: Dialect = {
  name: "kiro-cli",
  programs: ["kiro-cli"],
  fixes: { install: "https://kiro.dev/docs/cli/", login: "kiro-cli login" },
  before: ["acp"],
  stopsAsking: /^(-a|--trust-tools)$/,
  refusedCommands: ["tools"],
  projectSettings: [".kiro/settings", ".kiro/agents", ".kiro/hooks"],
  keyVariables: {},
  has: [],
  unjudged: [CONFIGURED, "reads, and the tools that its agent config trusts"],
};

const cursor: Dialect = {
  name: "cursor-agent",
  aliases: ["cursor"],
  marks: ["CURSOR_AGENT"],
  programs: ["cursor-agent", "agent"],
  fixes: { install: "https://cursor.com/docs/cli/installation", login: "cursor-agent login" },
  after: ["acp"],
  stopsAsking: /^(-f|--force|--approve-mcps)$/,
  ours: /^(-p|--print)$/,
  refusedCommands: ["auto-run", "run-everything"],
  projectSettings: [".cursor/cli.json", ".cursor/hooks.json", ".cursor/mcp.json"],
  // Logged out, it never answers `authenticate`.
  keyVariables: { cursor_login: "CURSOR_API_KEY" },
  has: ["questions"],
  unjudged: [CONFIGURED, "reads, and the commands and edits that its own permissions allow"],
};

export const DIALECTS: Dialect[] = [qwen, gemini, kiro, cursor, builtin];

export function plainDialect(name: string): Dialect {
  return {
    name,
    programs: [name],
    has: ["questions", "usage", "audio"],
    unjudged: ["whatever the agent does by itself, without asking and without the client's file and terminal methods"],
  };
}
