import { maskSecret } from "../core/secrets.ts";
import { botSecrets } from "./bots.ts";
import type { Config } from "./schema.ts";

/** The secrets that the config and an environment are known to hold, for `redact`. */
export function secretsIn(
  { summarizer, bots, auth, env, agents }: Config,
  callerEnv: Record<string, string>,
): string[] {
  const variables = [env, callerEnv, ...Object.values(agents).map((agent) => agent.env ?? {})].flatMap(
    Object.entries<string>,
  );
  const masked = variables.filter(([name, value]) => !/^(OLD)?PWD$/.test(name) && maskSecret(name, value) !== value);
  return [summarizer.apiKey ?? "", ...botSecrets(bots), ...Object.values(auth), ...masked.map(([, value]) => value)];
}
