import type { ProgramContext } from "../../adapters/contract.ts";
import { selfCommand, SERVICE_MARK, serviceEnv, SESSION_MARK } from "../os/self.ts";
import type { ProgramSpec } from "../rpc/host_api.ts";
import type { Home } from "../store/home.ts";
import type { Log } from "../store/log.ts";

export function programContext(
  { id, agent, dir, command, env, authPolicy }: ProgramSpec,
  signal: AbortSignal,
  log: Log,
): ProgramContext {
  return { agent, dir, command, env: { ...env, PWD: dir, [SESSION_MARK]: id }, authPolicy, signal, log };
}

/** The command by which an agent reaches its host. It is the session's own process, and ends with it. */
export function hookCommand(home: Home, id: string): string[] {
  const { [SERVICE_MARK]: _, ...env } = serviceEnv(home.dir);
  const assignments = Object.entries({ ...env, [SESSION_MARK]: id }).map(([name, value]) => `${name}=${value}`);
  return ["/usr/bin/env", "-i", ...assignments, ...selfCommand("hook"), home.session(id).socket];
}
