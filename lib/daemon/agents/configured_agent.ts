// Resolves an agent's name to the program, arguments and environment that it is run with.
import { resolve } from "node:path";
import type { Adapter } from "../../../adapters/contract.ts";
import { type AgentDefinition, BUILT_IN_NAMES, findAdapter } from "../../../adapters/registry.ts";
import type { Config } from "../../config/schema.ts";
import type { LaunchSpec, Mode } from "../../core/session/session.ts";
import { withoutPaneVariables } from "../../core/terminal/pane_variables.ts";
import { failure } from "../../i18n/failure.ts";
import { ifPresent } from "../../os/files.ts";
import { which } from "../../os/which.ts";
import type { ProgramSpec } from "../../rpc/specs.ts";

const AUTH_PREFIX = "CODEMONKEY_AUTH_";
export const DEFAULT_LAUNCH: LaunchSpec = { program: null, line: null, args: [] };

export interface ConfiguredAgent {
  adapter: Adapter;
  definition: AgentDefinition;
  /** The mode that is used when a session is started without `--mode`. */
  defaultMode: Mode;
}

export interface AgentLookupContext {
  config: Config;
  dir: string;
  env: Record<string, string>;
}

export interface LocatedProgram extends Omit<ProgramSpec, "id"> {
  /** False when the program in `command` was not found. */
  installed: boolean;
}

function variableName(name: string): string {
  return name.toUpperCase().replace(/[^A-Z0-9]/g, "_");
}

/**
 * Returns the agent's entry in the config. An agent given as a command line with `--agent` is defined by that line
 * alone, and ignores a config entry of the same name.
 */
function settingsOf(config: Config, name: string, { line }: LaunchSpec): Config["agents"][string] {
  return line === null && Object.hasOwn(config.agents, name) ? config.agents[name]! : {};
}

export function agentNames(config: Config): string[] {
  return [...new Set([...BUILT_IN_NAMES, ...Object.keys(config.agents)])];
}

export function resolveAgent(config: Config, name: string, launch = DEFAULT_LAUNCH): ConfiguredAgent {
  const own = settingsOf(config, name, launch);
  const definition: AgentDefinition = {
    hasCommand: own.command !== undefined,
    isLine: launch.line !== null,
    profile: own.profile,
  };
  const adapter = findAdapter(name, definition);
  if (!adapter) throw failure("usage", "noSuchAgent", name, agentNames(config).join(", "));
  return { adapter, definition, defaultMode: own.mode ?? adapter.defaultMode };
}

/** Returns the mode for a run or a probe. Both need only the agent's protocol, and nobody looks at their terminal. */
export function headlessMode({ adapter, defaultMode }: ConfiguredAgent): Mode {
  return adapter.modes.native ? "native" : defaultMode;
}

/**
 * Builds the agent's environment. Later sources override earlier ones: the config's variables, the config's
 * credentials, the caller's environment, the agent's own config entry, and credentials given as `CODEMONKEY_AUTH_*`.
 */
function environmentOf({ config, env }: AgentLookupContext, own?: Record<string, string>): Record<string, string> {
  const configured = Object.entries(config.auth).map(([method, secret]) => [variableName(method), secret]);
  const authOverrides = Object.entries(env).filter(([name, secret]) => name.startsWith(AUTH_PREFIX) && secret);
  return {
    ...config.env,
    ...Object.fromEntries(configured),
    ...withoutPaneVariables(env),
    ...own,
    ...Object.fromEntries(authOverrides.map(([name, secret]) => [name.slice(AUTH_PREFIX.length), secret])),
  };
}

/**
 * Finds the agent's program and builds its command line. The program comes from `--agent-bin`, or else
 * CODEMONKEY_<AGENT>, or else the config's `command`, or else it is the adapter's first candidate that is on the PATH.
 */
export function locateProgram(
  { adapter, definition }: ConfiguredAgent,
  mode: Mode,
  launch: LaunchSpec,
  context: AgentLookupContext,
): LocatedProgram {
  const { config, dir } = context;
  const own = settingsOf(config, adapter.name, launch);
  const env = environmentOf(context, own.env);
  const variables = [adapter.name, ...adapter.aliases ?? []].map((name) => env[`CODEMONKEY_${variableName(name)}`]);
  const named = launch.program ?? variables.find(Boolean) ?? own.command;
  const candidates = named ? [named.replace(/^~(?=\/)/, env.HOME ?? "~")] : adapter.programs(env);
  const program = candidates.find((name) => which(name, env, dir)) ?? candidates[0]!;
  const [first, ...args] = launch.line === null
    ? adapter.command({ program, args: [...own.args ?? [], ...launch.args], mode })
    : ["/bin/sh", "-c", `${launch.line} "$@"`, adapter.name, ...launch.args];
  const path = which(first!, env, dir);
  return {
    agent: adapter.name,
    definition,
    dir,
    command: [path ?? first!, ...args],
    env,
    authPolicy: config.authPolicy,
    installed: path !== null,
  };
}

export function requireInstalled(
  { adapter }: ConfiguredAgent,
  { installed, ...spec }: LocatedProgram,
): Omit<ProgramSpec, "id"> {
  if (installed) return spec;
  const [program] = spec.command as [string];
  if (program.includes("/") && ifPresent(() => Deno.statSync(resolve(spec.dir, program)))) {
    throw failure("agent_unavailable", "notExecutable", program);
  }
  throw failure("agent_unavailable", "programMissing", program, adapter.name, adapter.fixes?.install ?? "");
}
