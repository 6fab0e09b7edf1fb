// Builds the environment and context that an agent is launched with.
import type { ProgramContext } from "../../../adapters/contract.ts";
import type { Executor } from "../../executor/mod.ts";
import { SESSION_MARK } from "../../os/self.ts";
import type { ProgramSpec } from "../../rpc/specs.ts";
import type { Log } from "../../store/log.ts";

export function sessionEnv({ id, dir, env }: ProgramSpec): Record<string, string> {
  return { ...env, PWD: dir, [SESSION_MARK]: id };
}

export function programContext(
  spec: ProgramSpec,
  executor: Executor,
  signal: AbortSignal,
  log: Log,
): ProgramContext {
  const { agent, dir, command, authPolicy } = spec;
  return { agent, dir, command, env: sessionEnv(spec), authPolicy, executor, signal, log };
}
