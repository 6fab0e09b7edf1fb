// Probes the agents' programs for their version, their login state and their stored conversations.
import type { EarlierMessage } from "../../../adapters/contract.ts";
import { canonicalName } from "../../../adapters/registry.ts";
import { isAllTrusted } from "../../config/agent_trust.ts";
import { resolveConfig } from "../../config/resolve.ts";
import { newSessionId } from "../../core/ids.ts";
import { unmetVersions } from "../../core/versions.ts";
import { failure } from "../../i18n/failure.ts";
import { makePrivateDir } from "../../os/files.ts";
import { startService } from "../../os/self.ts";
import type { AgentHealth } from "../../protocol/agents.ts";
import type { Params, Result } from "../../protocol/method.ts";
import type { DaemonApi } from "../../protocol/mod.ts";
import type { ProbeResult, ProbeSpec } from "../../rpc/specs.ts";
import type { Home } from "../../store/home.ts";
import {
  agentNames,
  type ConfiguredAgent,
  DEFAULT_LAUNCH,
  headlessMode,
  type LocatedProgram,
  locateProgram,
  requireInstalled,
  resolveAgent,
} from "./configured_agent.ts";

const VERSION_TIMEOUT_MS = 15_000;
const CONVERSATIONS_TIMEOUT_MS = 60_000;

async function probe(home: Home, spec: Omit<ProbeSpec, "id">): Promise<ProbeResult> {
  const input = JSON.stringify({ id: newSessionId(), ...spec });
  const line = await startService("probe", { home: home.dir, log: home.daemon.log, input });
  return line ? JSON.parse(line) : { error: `the probe ended without an answer; see ${home.daemon.log}` };
}

/**
 * Returns the folder in which to probe the agent. An agent would start the programs that the project's config names, so
 * it is probed in an empty folder unless that config is trusted.
 */
async function probeFolder(
  home: Home,
  { adapter }: ConfiguredAgent,
  place: Pick<LocatedProgram, "dir" | "env">,
): Promise<string> {
  if (isAllTrusted(home, await adapter.projectConfig?.(place) ?? [], null)) return place.dir;
  const empty = `${home.run}/doctor`;
  makePrivateDir(empty);
  return empty;
}

async function checkAgentHealth(
  home: Home,
  known: ConfiguredAgent,
  { installed, ...program }: LocatedProgram,
  deadlineMs: number,
): Promise<AgentHealth> {
  const { name, fixes, oldestVersions } = known.adapter;
  const blank = { name, path: null, version: null, loggedIn: null, detail: null, needs: {} };
  if (!installed) return { ...blank, status: "missing", detail: program.command[0]!, fix: fixes?.install ?? null };
  const { version = null, readiness, error, hung } = await probe(home, {
    ...program,
    dir: await probeFolder(home, known, program),
    question: "readiness",
    deadlineMs,
  });
  // A plain program needs no login.
  const loggedIn = readiness?.loggedIn ?? (known.adapter.runsItsArguments || null);
  const needs = unmetVersions(version ?? "", oldestVersions);
  const probeStatus = hung ? "hung" : loggedIn === false ? "logged-out" : error === undefined ? "ready" : "broken";
  const status = needs[known.defaultMode] ? "outdated" : probeStatus;
  const upgrade = Object.keys(needs).length ? fixes?.install : undefined;
  const fix = (status === "logged-out" ? readiness?.fix ?? fixes?.login : upgrade) ?? null;
  return {
    name,
    path: program.command[0]!,
    version,
    loggedIn,
    status,
    detail: error || readiness?.detail || null,
    fix,
    needs,
  };
}

/** Checks the health of one agent, or of all of them. The probes run in parallel. */
export function checkAgentsHealth(
  home: Home,
  { agent, program, cwd: dir, env, deadlineMs }: Params<DaemonApi, "doctor">,
): Promise<AgentHealth[]> {
  const { config } = resolveConfig(home, dir);
  const launch = { ...DEFAULT_LAUNCH, program: program ?? null };
  const agents = (agent === undefined ? agentNames(config) : [canonicalName(agent)]).map((name) =>
    resolveAgent(config, name)
  );
  return Promise.all(
    agents.map((known) =>
      checkAgentHealth(home, known, locateProgram(known, headlessMode(known), launch, { config, dir, env }), deadlineMs)
    ),
  );
}

export async function versionOf(
  home: Home,
  { agent, program, cwd: dir, env }: Params<DaemonApi, "agentVersion">,
): Promise<Result<DaemonApi, "agentVersion">> {
  const { config } = resolveConfig(home, dir);
  const known = resolveAgent(config, canonicalName(agent));
  const launch = { ...DEFAULT_LAUNCH, program: program ?? null };
  const { installed, ...located } = locateProgram(known, headlessMode(known), launch, { config, dir, env });
  if (!installed || known.adapter.runsItsArguments) return { version: null };
  const place = { ...located, dir: await probeFolder(home, known, located) };
  const { version = null } = await probe(home, { ...place, question: "version", deadlineMs: VERSION_TIMEOUT_MS });
  return { version };
}

export async function conversationsOf(
  home: Home,
  { agent, cwd: dir, env }: Params<DaemonApi, "conversations">,
): Promise<Result<DaemonApi, "conversations">> {
  const { config } = resolveConfig(home, dir);
  const known = resolveAgent(config, canonicalName(agent));
  const { name } = known.adapter;
  if (!known.adapter.conversations) return { agent: name, conversations: null };
  const program = requireInstalled(
    known,
    locateProgram(known, headlessMode(known), DEFAULT_LAUNCH, { config, dir, env }),
  );
  const { conversations = null, error, hung } = await probe(home, {
    ...program,
    question: "conversations",
    deadlineMs: CONVERSATIONS_TIMEOUT_MS,
  });
  if (hung || error !== undefined) {
    throw failure(hung ? "timeout" : "failed", "agentRefused", name, "history", error || "no answer");
  }
  return { agent: name, conversations };
}

/** Reads one of an agent's own conversations. Returns undefined for an agent that replays it instead. */
export async function messagesOf(
  home: Home,
  { agent, cwd: dir, env }: Params<DaemonApi, "conversations">,
  conversation: string,
): Promise<EarlierMessage[] | undefined> {
  const { config } = resolveConfig(home, dir);
  const known = resolveAgent(config, agent);
  if (!known.adapter.messages) return undefined;
  const program = locateProgram(known, headlessMode(known), DEFAULT_LAUNCH, { config, dir, env });
  const { messages, error, hung } = await probe(home, {
    ...requireInstalled(known, program),
    question: "messages",
    conversation,
    deadlineMs: CONVERSATIONS_TIMEOUT_MS,
  });
  if (!messages) throw failure(hung ? "timeout" : "failed", "agentRefused", agent, "history", error || "no answer");
  return messages;
}
