// Describes how ACP agents differ from each other. Differences that can be detected from the shape of a message are not
// listed here, but handled where that message is read.
import type { Capability } from "../../lib/protocol/agents.ts";
import type { Adapter, LaunchContext, Mention, ProgramContext } from "../contract.ts";
import type { AskRuleFinder } from "../rules/ask_rules.ts";
import type { Extension } from "./extension.ts";
import type { ScratchContext } from "./project/folder_trust.ts";

/** The command and environment with which an agent is started. */
export interface PreparedLaunch extends Pick<LaunchContext, "command" | "env"> {
  /**
   * The project's instructions, if the agent will not read them itself. Native mode sends them with the first message.
   */
  instructions?: string;
}

export interface Dialect
  extends Pick<Adapter, "name" | "aliases" | "fixes" | "version" | "envMarkers" | "costModes" | "projectConfig"> {
  programs: string[];
  /**
   * The name that the agent gives in `initialize`. It also identifies the agent when a user runs it as a custom agent.
   */
  agentInfoName?: string;
  /** The arguments that make the agent serve ACP. They go before and after the user's arguments. */
  argsBefore?: string[];
  argsAfter?: string[];
  /** The flag that selects the agent's mode, and the modes in which it asks for approval. The first is the default. */
  modeFlag?: { flag: string; asking: string[] };
  /** The flag that selects the model. Without it, the model is selected over the protocol. */
  modelFlag?: string;
  /** The agent's own flags that stop it asking for approval, besides the flags that many agents share. */
  noApprovalFlags?: RegExp;
  /** Flags that the user may not pass, because they control something that CodeMonkey decides. */
  reservedFlags?: RegExp;
  /** Slash commands that are refused because they change what the agent asks approval for. */
  refusedCommands?: string[];
  /** Slash commands that switch to another conversation without telling us, so a resume would restore the wrong one. */
  terminalOnlyCommands?: string[];
  /**
   * Set for an agent that must not be sent `authenticate`. Maps each authentication method to the environment variable
   * from which the agent reads that method's credential.
   */
  keyVariables?: Record<string, string>;
  /** Arguments that make the agent use the key from `keyVariables` when it has no login of its own. */
  useKeyArgs?: string[];
  /** The client-side file methods that are not offered to the agent. */
  withheldFileMethods?: ("read" | "write")[];
  /**
   * A missing file reads as empty. When this agent reads files through us, it reads a file before creating it, and
   * gives up on any error.
   */
  missingReadsEmpty?: true;
  /**
   * Returns environment variables that stop the agent from loading a project's config. An agent without this method is
   * not started until that config is trusted.
   */
  configBlockingEnv?(context: ScratchContext): Promise<Record<string, string>>;
  /**
   * Called before the agent starts. The returned function is called after startup, and undoes what the agent wrote into
   * the project in between.
   */
  prepareProjectRestore?(context: LaunchContext): Promise<() => void>;
  /** Returns the mentions in this text for which the agent would attach something to the message by itself. */
  mentions?(context: LaunchContext, text: string): Promise<Mention[]>;
  /** In its terminal, the agent attaches files when a paste consists only of their paths. */
  attachesPastedPaths?: true;
  /** How long after marking a tool call "in progress" the agent may still ask about it, if shorter than the default. */
  asksWithinMs?: number;
  /** The title of a command's tool call is exactly the command. */
  titleIsCommand?: true;
  /** Returns the environment for the agent's program: the caller's environment plus whatever the program needs. */
  environment?(env: Record<string, string>): Record<string, string>;
  /**
   * The agent asks about every call, and reports which of the user's rules matched so that the policy can consider it.
   */
  reportsOwnRules?: true;
  /** Sets the agent up to ask for approval even for what the user's and the project's settings allow. */
  forceApprovals?(context: LaunchContext): Promise<PreparedLaunch>;
  /** For an agent that retries without telling us. Returns the turn's last message without the discarded attempts. */
  acceptedText?(context: LaunchContext, sessionId: string, streamed: string): Promise<string>;
  /** Returns what the agent's own settings forbid. */
  denials?(context: ProgramContext): Promise<string[]>;
  /** Returns a function that finds the "ask" rule in the agent's own settings that covers an action. */
  askRules?(context: ProgramContext): Promise<AskRuleFinder>;
  /** Loads the agent's extensions to the protocol. */
  extensions?(): Promise<Extension[]>;
  /** For a custom agent: the dialects of the known agents that it may turn out to be. */
  candidateDialects?: Dialect[];
  /** The separator between "mcp", the server and the tool in an MCP tool's name. The default is two underscores. */
  mcpSeparator?: string;
  capabilities: Capability[];
  unjudged: string[];
}

/** Finds which known agent a custom agent really is, from the name that it gives in `initialize`. */
export function identifyDialect({ candidateDialects = [] }: Dialect, name: string | undefined): Dialect | undefined {
  return candidateDialects.find(({ agentInfoName }) => agentInfoName && agentInfoName === name);
}
