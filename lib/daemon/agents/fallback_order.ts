// Decides which agents a run tries, and in what order.
import { BUILTIN_AGENT_NAME, canonicalName, FALLBACK_ORDER } from "../../../adapters/registry.ts";
import { resolveConfig } from "../../config/resolve.ts";
import { failure } from "../../i18n/failure.ts";
import type { Params, Result } from "../../protocol/method.ts";
import type { DaemonApi } from "../../protocol/mod.ts";
import type { Home } from "../../store/home.ts";
import { requireDir } from "../sessions/launch.ts";
import { agentNames, DEFAULT_LAUNCH, locateProgram, resolveAgent } from "./configured_agent.ts";

export function fallbackOrder(home: Home, params: Params<DaemonApi, "lineup">): Result<DaemonApi, "lineup"> {
  const { env, line } = params;
  const dir = requireDir(params.dir);
  const { config } = resolveConfig(home, dir);
  const isInstalled = (name: string): boolean => {
    const known = resolveAgent(config, name);
    return !known.adapter.runsItsArguments &&
      locateProgram(known, known.defaultMode, DEFAULT_LAUNCH, { config, dir, env }).installed;
  };
  const runnableName = (given: string): string => {
    const { name, runsItsArguments } = resolveAgent(config, canonicalName(given)).adapter;
    if (runsItsArguments) throw failure("usage", "cannotRun", name);
    return name;
  };
  const isCaller = (name: string): boolean =>
    resolveAgent(config, name).adapter.envMarkers?.some((mark) => env[mark]) ?? false;

  const firstInstalled = (): string =>
    agentNames(config).find((name) => name !== BUILTIN_AGENT_NAME && isInstalled(name)) ?? BUILTIN_AGENT_NAME;
  const first = line === undefined
    ? runnableName(params.agent ?? (env.CODEMONKEY_AGENT || config.defaultAgent) ?? firstInstalled())
    : null;
  const unknown = params.fallback
    ? undefined
    : config.fallback.find((name) => name !== "auto" && !agentNames(config).includes(canonicalName(name)));
  if (unknown) throw failure("config", "noSuchFallback", unknown, agentNames(config).join(", "));
  const others = (params.fallback ?? config.fallback).flatMap((name) =>
    name === "auto" ? FALLBACK_ORDER.filter(isInstalled) : runnableName(name)
  );
  return { first, others: [...new Set(others)].filter((name) => name !== first && !isCaller(name)) };
}
