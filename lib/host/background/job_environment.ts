import { BUILTIN_AGENT_NAME } from "../../../adapters/registry.ts";
import { endpointOf } from "../../agent/model/endpoint.ts";
import { secretsToHide } from "../../config/credentials.ts";
import { resolveConfig } from "../../config/resolve.ts";
import { API_KEY, envWithoutKey, Secrets, secretsAmong } from "../../secrets/hiding.ts";
import { sessionEnv } from "../launch/launch_context.ts";
import type { SessionContext } from "../session_context.ts";

export interface JobEnvironment {
  env: Record<string, string>;
  /** The values that were removed from the environment. */
  withheld: string[];
  secrets: Secrets;
}

/** A job or a check gets the same environment as the agent's own commands. The built-in agent removes its API key from that. */
export function jobEnvironment({ spec, home, journal, confinement }: SessionContext): JobEnvironment {
  const env = confinement?.agentEnv ?? sessionEnv(spec);
  if (spec.agent !== BUILTIN_AGENT_NAME) {
    return { env, withheld: [], secrets: new Secrets(secretsAmong(Object.entries(env))) };
  }
  const { config } = resolveConfig(home, journal.view.session.project);
  const { apiKey, keyVariable } = endpointOf(config.builtin, env, home.config);
  return {
    env: envWithoutKey(env, apiKey, keyVariable),
    withheld: [apiKey],
    secrets: new Secrets([[API_KEY, apiKey], ...secretsToHide(config, env)]),
  };
}
