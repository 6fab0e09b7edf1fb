import { maskSecret } from "../core/secrets.ts";
import { botSecrets } from "./bots.ts";
import type { Config } from "./schema.ts";

/** The secrets that the config and an environment are known to hold, for `redact`. */
export function secretsIn(
  { summarizer, bots, auth, env, agents, builtin }: Config,
  callerEnv: Record<string, string>,
): string[] {
  const servers = Object.values(builtin.mcpServers).flatMap(({ env = {}, headers = {} }) => [env, headers]);
  const variables = [env, callerEnv, ...servers, ...Object.values(agents).map((agent) => agent.env ?? {})].flatMap(
    Object.entries<string>,
  );
  const masked = variables.filter(([name, value]) => !/^(OLD)?PWD$/.test(name) && maskSecret(name, value) !== value);
  return [
    summarizer.apiKey ?? "",
    builtin.apiKey ?? "",
    ...botSecrets(bots),
    ...Object.values(auth),
    ...masked.map(([, value]) => value),
  ];
}
