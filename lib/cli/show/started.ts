import { settlesWithin } from "../../core/async.ts";
import type { Session } from "../../core/session/session.ts";
import { callerEnv } from "../../os/self.ts";
import type { RunSpec } from "../../protocol/params.ts";
import { shortPath } from "../../show/session.ts";
import type { Cli } from "../cli.ts";

/** How long a session that is ready waits for its agent's version. */
const VERSION_WAIT_MS = 2000;

/**
 * Returns a function that tells a person at a terminal what has started. Call this before the start, so that the agent
 * is asked for its version in the meantime.
 */
export function startAnnouncer(cli: Cli, spec: RunSpec): (session: Session) => Promise<void> {
  const { agent, program, dir, machine } = spec;
  if (cli.json || !Deno.stderr.isTerminal()) return () => Promise.resolve();
  // The start itself reports whatever is wrong with the agent. Only an agent on this machine can be asked.
  const asked = agent === undefined || machine !== undefined
    ? Promise.resolve(null)
    : cli.client.call("agentVersion", { agent, program, cwd: dir, env: callerEnv() }).catch(() => null);
  return async ({ agent, mode, permissionMode, dir }) => {
    const answer = await settlesWithin(asked, VERSION_WAIT_MS) ? await asked : null;
    cli.note(cli.t.started([agent, answer?.version].filter(Boolean).join(" "), mode, permissionMode, shortPath(dir)));
  };
}
