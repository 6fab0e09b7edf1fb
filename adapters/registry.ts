// The list of agents that CodeMonkey knows. Everything specific to an agent is in its folder, with one entry here.
import { customAcpAgent } from "./acp/adapter.ts";
import { builtin } from "./builtin/adapter.ts";
import { claude } from "./claude/adapter.ts";
import { codex } from "./codex/adapter.ts";
import type { Adapter, Place } from "./contract.ts";
import { cursor } from "./cursor/adapter.ts";
import { gemini } from "./gemini/adapter.ts";
import { kiro } from "./kiro/adapter.ts";
import type { KnownAgent } from "./known_agent.ts";
import { opencode } from "./opencode/adapter.ts";
import { pi } from "./pi/adapter.ts";
import { qwen } from "./qwen/adapter.ts";
import type { Profile } from "./screen/profile.ts";
import { terminalAdapter } from "./terminal/adapter.ts";
import { shell } from "./terminal/shell.ts";
import { mergeProfile, type UserProfile } from "./terminal/user_profile.ts";

/** How the user's config or command line defines an agent. */
export interface AgentDefinition {
  /** Whether the definition names a program to run. An agent with an unknown name needs one. */
  hasCommand: boolean;
  /** The agent was given to `--agent` as a shell line, so its name is only a label. */
  isLine: boolean;
  /** Overrides a built-in agent's terminal profile, or makes a custom agent run in a terminal. */
  profile?: UserProfile;
}

const BUILT_IN: KnownAgent[] = [opencode, codex, claude, qwen, gemini, kiro, cursor, builtin, shell];
/** The built-in agents, plus the agents that are only recognised when a user runs them as a custom ACP agent. */
export const KNOWN_AGENTS: KnownAgent[] = [...BUILT_IN, pi];

export const BUILT_IN_NAMES: string[] = BUILT_IN.map(({ name }) => name);

/** The name of CodeMonkey's own agent. It is always installed, so a run picks it only if no other agent is. */
export const BUILTIN_AGENT_NAME = "builtin";
/** The agents that `--fallback auto` tries. */
export const FALLBACK_ORDER = ["codex", "claude", "cursor-agent"];

/** Resolves an alias to the agent's name. Any other name is returned unchanged. */
export function canonicalName(name: string): string {
  return BUILT_IN.find(({ aliases }) => aliases?.includes(name))?.name ?? name;
}

/** Combines an agent's protocol modes with the pty mode from its terminal profile. */
function withTerminal(protocol: Adapter, pty: Adapter): Adapter {
  return {
    ...protocol,
    modes: { ...protocol.modes, ...pty.modes },
    command: (invocation) => (invocation.mode === "pty" ? pty : protocol).command(invocation),
    launch(context) {
      if (context.mode !== "pty") return protocol.launch(context);
      return protocol.launchInTerminal?.(context, pty.launch) ?? pty.launch(context);
    },
  };
}

/** Returns the project files that would make any known agent run something. */
export async function projectConfigOfAll(place: Place): Promise<string[]> {
  const found = await Promise.all(KNOWN_AGENTS.map((agent) => agent.projectConfig?.(place) ?? []));
  return [...new Set(found.flat())];
}

/** Returns an agent's terminal profile: the built-in one, the user's, or the user's merged over the built-in one. */
export function profileOf(name: string, own?: UserProfile): Profile {
  return mergeProfile(BUILT_IN.find((agent) => agent.name === name)?.terminal?.profile, own);
}

export function findAdapter(name: string, { hasCommand, isLine, profile }: AgentDefinition): Adapter | undefined {
  const customAgent = (): Adapter => ({ ...customAcpAgent(name, KNOWN_AGENTS), projectConfig: projectConfigOfAll });
  if (isLine) return customAgent();
  const builtIn = BUILT_IN.find((adapter) => adapter.name === name);
  if (builtIn?.modes.pty) return builtIn;
  const { terminal } = builtIn ?? {};
  if (!terminal && !profile) return builtIn ?? (hasCommand ? customAgent() : undefined);
  const pty = terminalAdapter(name, {
    ...terminal,
    profile: profileOf(name, profile),
    verified: !profile && terminal!.verified,
  });
  return builtIn ? withTerminal(builtIn, pty) : pty;
}
