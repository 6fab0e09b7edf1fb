// Says which machine a session is on, and whether its state is only the last that was seen.
import type { Session } from "../core/session/session.ts";
import type { Catalogue } from "../i18n/en/mod.ts";

/** Names the agent, as in `claude@big` if it is on another machine. */
export function agentText({ agent, machine }: { agent: string; machine?: string }): string {
  return machine ? `${agent}@${machine}` : agent;
}

export function stateText(t: Catalogue, { state, unreachable }: Pick<Session, "state" | "unreachable">): string {
  return unreachable ? t.machines.lastSeen(t.states[state]) : t.states[state];
}
