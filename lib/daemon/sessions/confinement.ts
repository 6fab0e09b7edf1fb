// Checks that a session can be confined, and tells its host how.
import type { Adapter } from "../../../adapters/contract.ts";
import type { Config } from "../../config/schema.ts";
import { isHostPattern } from "../../core/host_pattern.ts";
import type { LaunchSpec, Mode, SessionOrigin } from "../../core/session/session.ts";
import { clip } from "../../core/text/escape.ts";
import { failure } from "../../i18n/failure.ts";
import type { ConfinementSpec } from "../../rpc/specs.ts";
import type { Sessions } from "../hosts/sessions.ts";

const HOST_SHOWN = 200;

export function checkedHosts(given: string[] = []): string[] {
  const bad = given.find((host) => !isHostPattern(host));
  if (bad !== undefined) throw failure("usage", "badHost", clip(bad, HOST_SHOWN));
  return [...new Set(given)];
}

/** Throws unless the agent's commands are known to go through the launcher in this mode. */
export function requireConfinable({ name, modes }: Adapter, mode: Mode, { line, usesBash }: LaunchSpec): void {
  if (modes[mode]?.auto || line !== null && usesBash) return;
  const others = Object.entries(modes).filter(([, { auto }]) => auto).map(([other]) => other);
  throw failure("usage", "cannotConfineAgent", name, mode, others.join(", "));
}

export async function confinementSpec(
  sessions: Sessions,
  session: Pick<SessionOrigin, "worktree" | "parent" | "allowHosts">,
  { confine }: Config,
): Promise<ConfinementSpec> {
  let { worktree, parent } = session;
  while (!worktree && parent) ({ worktree, parent } = (await sessions.find(parent)).view.session);
  if (!worktree) throw failure("usage", "autoHasNoWorktree");
  return { ...confine, worktree, hosts: [...confine.hosts, ...session.allowHosts ?? []] };
}
