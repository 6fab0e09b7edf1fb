// The type that each agent's folder exports to the registry: its adapter, plus extra facts about the agent.
import type { Grant } from "../lib/protocol/approvals.ts";
import type { Dialect } from "./acp/dialects.ts";
import type { Adapter, LaunchContext, Place } from "./contract.ts";
import type { AskRuleFinder } from "./rules/ask_rules.ts";
import type { Profile } from "./screen/profile.ts";
import type { ConversationFinderFactory } from "./terminal/conversations/finder.ts";

/** How an agent is driven in pty mode. */
export interface TerminalSupport {
  profile: Profile;
  /** Whether the profile has been run against the real program. */
  verified: boolean;
  /** Set for an agent whose files show which conversation it is in. */
  createConversationFinder?: ConversationFinderFactory;
}

/** A rule in an agent's own settings that approves something. */
export interface AllowRule {
  /** The rule as the settings word it. */
  text: string;
  /** The absolute path of the settings file. */
  file: string;
  /** Whether the file belongs to the project. Such a rule can be imported only once that file is trusted. */
  inProject: boolean;
  /** Grants that approve no more than the rule does. The list is empty if the rule cannot be translated. */
  grants: Grant[];
}

export interface KnownAgent extends Adapter {
  terminal?: TerminalSupport;
  /** Set for an agent that speaks ACP. */
  dialect?: Dialect;
  /** Where the agent keeps its settings. Only a person may approve a change to these paths. */
  protectedPaths?: {
    /** Files and folders that are protected wherever they are. A folder's name ends in a slash. */
    names: string[];
    /**
     * Locations that begin with `/`, `~` or a variable. `$XDG` stands for every folder that may hold the user's
     * settings.
     */
    places?: string[];
  };
  /**
   * Returns the absolute paths of the folders in which the agent keeps its working notes and the output of its tasks,
   * such as its plans. They are not settings, and the agent needs no approval to read or write in them.
   */
  workingFolders?(place: Place): string[];
  /** Reads the allow rules in the agent's own settings, the user's and the project's, for `policy import`. */
  allowRules?(place: Place): Promise<AllowRule[]>;
  /**
   * How to recognise the agent when a user runs it as a custom ACP agent. Set for agents that cannot be stopped from
   * loading a project's config when run that way.
   */
  asCustomAgent?: {
    /** Matches a word of the agent's command, or the name that the agent gives itself. */
    names: RegExp;
    /** Variables that stop the agent from loading a project's config until it has identified itself. */
    env?: Record<string, string>;
    /** Loads the search for the user's own ask rules, which the agent still has when it is run that way. */
    askRules?(context: LaunchContext): Promise<AskRuleFinder>;
  };
}
