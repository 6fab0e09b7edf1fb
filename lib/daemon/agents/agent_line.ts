import { BUILT_IN_NAMES } from "../../../adapters/registry.ts";
import { failure } from "../../i18n/failure.ts";
import { which } from "../../os/which.ts";
import type { AgentLookupContext } from "./configured_agent.ts";

/**
 * Throws if an agent's name was given where a shell line that serves ACP belongs. Without arguments, no built-in
 * agent's program serves ACP. One of the user's own agents may be named after a program that does.
 */
export function checkAgentLine(
  { line, args = [] }: { line?: string; args?: string[] },
  { config, dir, env }: AgentLookupContext,
): void {
  const name = line?.trim();
  if (!name || args.length) return;
  const isOwnAgent = Object.hasOwn(config.agents, name) && !which(name, { ...env, ...config.env }, dir);
  if (isOwnAgent || BUILT_IN_NAMES.includes(name)) throw failure("usage", "lineIsAgent", name);
}
