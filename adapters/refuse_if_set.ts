import { failure } from "../lib/i18n/failure.ts";
import type { ProgramContext } from "./contract.ts";

/** For variables that, when switched on, would stop the agent asking. */
export function refuseIfSet({ agent, env }: ProgramContext, names: string[]): void {
  const set = names.find((name) => /^(1|true|yes|on)$/i.test(env[name]?.trim() ?? ""));
  if (set) throw failure("usage", "argStopsAsking", agent, set);
}
