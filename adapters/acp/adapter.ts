// This folder is the client for agents that speak the Agent Client Protocol (ACP). Each agent's own folder describes
// how that agent differs, in a `Dialect`. `startup/` launches an agent, `client/` handles its requests, `translate/`
// turns its updates into reports, `prompt/` checks outgoing messages, and `project/` finds its config in a project.
import { failure } from "../../lib/i18n/failure.ts";
import type { Capability } from "../../lib/protocol/agents.ts";
import { modeWith } from "../capabilities.ts";
import type { Adapter, Invocation } from "../contract.ts";
import type { KnownAgent } from "../known_agent.ts";
import type { Dialect } from "./dialects.ts";
import type { Extension } from "./extension.ts";

const BASE_CAPABILITIES: Capability[] = ["events", "approvals", "model", "images", "resume", "commands"];
export const UNJUDGED_CONFIGURED_PROGRAMS =
  "hooks, extensions and MCP servers that the user's config, or a trusted project's, starts";

const NO_APPROVAL_FLAGS = /^--(yolo|dangerously-.*|trust-?all-?tools|allow-?all(-?tools)?|auto-?approve|full-?auto)$/i;

/** Compares two flags the way yargs does, which accepts `--approvalMode` for `--approval-mode`. */
function isSameFlag(one: string, other: string): boolean {
  return one.startsWith("--") && one.replaceAll("-", "").toLowerCase() === other.replaceAll("-", "");
}

function commandLine(dialect: Dialect, { program, args }: Invocation): string[] {
  const { name, argsBefore = [], argsAfter = [], modeFlag, noApprovalFlags, reservedFlags } = dialect;
  let mode = modeFlag ? [modeFlag.flag, modeFlag.asking[0]!] : [];
  for (const [index, word] of args.entries()) {
    const [, flag = word, value = args[index + 1]] = /^(-[^=]+)=(.*)$/s.exec(word) ?? [];
    if (NO_APPROVAL_FLAGS.test(flag) || noApprovalFlags?.test(flag)) {
      throw failure("usage", "argStopsAsking", name, flag);
    }
    if (reservedFlags?.test(flag)) throw failure("usage", "argIsOurs", flag);
    if (!modeFlag || !isSameFlag(flag, modeFlag.flag)) continue;
    if (!value) throw failure("usage", "argNeedsValue", flag);
    if (!modeFlag.asking.includes(value)) throw failure("usage", "argStopsAsking", name, `${flag} ${value}`);
    mode = [];
  }
  return [program, ...argsBefore, ...mode, ...args, ...argsAfter];
}

/**
 * Builds the adapter of an ACP agent. `known` is given only for a custom agent (one that the user defines), and lists
 * the known agents that it may turn out to be.
 */
export function acpAgent(dialect: Dialect, known?: KnownAgent[]): KnownAgent {
  const { name, aliases, programs, fixes, envMarkers, capabilities, unjudged, projectConfig } = dialect;
  const agent: KnownAgent = {
    dialect,
    name,
    aliases,
    fixes,
    version: dialect.version,
    costModes: dialect.costModes,
    envMarkers,
    defaultMode: "native",
    modes: { native: modeWith([...BASE_CAPABILITIES, ...capabilities], unjudged) },
    programs: () => programs,
    command: (invocation) => commandLine(dialect, invocation),
    projectConfig,
    async launch(context) {
      const { launch, launchCustom } = await import("./startup/launch.ts");
      return known ? launchCustom(dialect, context, known) : launch(dialect, context);
    },
    launchInTerminal: async (context, launch) =>
      (await import("./startup/launch.ts")).launchInTerminal(dialect, context, launch),
    check: async (context) => (await import("./startup/inspect.ts")).check(dialect, context),
    conversations: async (context) =>
      (await import("./startup/inspect.ts")).conversations(dialect, context, {
        known: known ?? [agent],
        isOwn: Boolean(known),
      }),
  };
  return agent;
}

/** Returns a `projectConfig` function for an agent whose project config consists of these files and folders. */
export function projectConfigFinder(...names: string[]): Adapter["projectConfig"] {
  return async (place) => {
    const { existingPaths, projectFolders } = await import("./project/project_files.ts");
    return existingPaths(projectFolders(place), names);
  };
}

export const generalMentions: Dialect["mentions"] = async (context, text) =>
  (await import("./prompt/mentions.ts")).generalMentions(context, text);

/** The dialect that is assumed for an agent until it identifies itself at startup. */
export function defaultDialect(name: string): Dialect {
  return {
    name,
    programs: [name],
    mentions: generalMentions,
    capabilities: ["questions", "usage", "audio"],
    unjudged: ["whatever the agent does by itself, without asking and without the client's file and terminal methods"],
  };
}

/**
 * Builds the adapter of a custom agent, which the user defines. It may be any known agent under another name, so it
 * gets the protocol extensions of all of them.
 */
export function customAcpAgent(name: string, known: KnownAgent[]): KnownAgent {
  const mayBe = known.flatMap(({ dialect }) => dialect ?? []);
  const extensions = async (): Promise<Extension[]> =>
    (await Promise.all(mayBe.map(({ extensions }) => extensions?.() ?? []))).flat();
  return acpAgent({ ...defaultDialect(name), candidateDialects: mayBe, extensions }, known);
}
