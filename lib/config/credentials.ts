import { isFolderVariable, maskSecret } from "../secrets/detect.ts";
import { type NamedValue, secretsAmong } from "../secrets/hiding.ts";
import { botSecrets } from "./bots.ts";
import type { Config } from "./schema.ts";

/** Returns the settings that are secrets by definition. */
function secretSettingsOf({ summarizer, bots, auth, builtin }: Config): [name: string, value: string][] {
  const keys = { "summarizer.apiKey": summarizer.apiKey ?? "", "builtin.apiKey": builtin.apiKey ?? "", ...auth };
  return [...Object.entries(keys), ...botSecrets(bots).map((value): [string, string] => ["bots", value])];
}

/**
 * Returns the variables of an environment, and the variables and headers in the config. Any of them may be a secret.
 */
function variablesOf(
  { env, agents, builtin }: Config,
  callerEnv: Record<string, string>,
): [name: string, value: string][] {
  const servers = Object.values(builtin.mcpServers).flatMap(({ env = {}, headers = {} }) => [env, headers]);
  const all = [callerEnv, env, ...servers, ...Object.values(agents).map((agent) => agent.env ?? {})];
  return all.flatMap(Object.entries<string>).filter(([name]) => !isFolderVariable(name));
}

/** Returns the known secrets of the config and an environment, to be passed to `redact`. */
export function secretsToRedact(config: Config, callerEnv: Record<string, string>): string[] {
  const masked = variablesOf(config, callerEnv).filter(([name, value]) => maskSecret(name, value) !== value);
  return [...secretSettingsOf(config), ...masked].map(([, value]) => value);
}

export function secretsToHide(config: Config, env: Record<string, string>): NamedValue[] {
  const addresses = Object.entries(config.builtin.mcpServers).map((
    [name, { url, args = [] }],
  ): NamedValue => [`mcpServers.${name}`, [url, ...args].join(" ")]);
  return [...secretsAmong([...variablesOf(config, env), ...addresses]), ...secretSettingsOf(config)];
}
