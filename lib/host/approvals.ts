import type { Agent, ReportOf } from "../../adapters/contract.ts";
import { messageOf } from "../core/async.ts";
import { clip } from "../core/escape.ts";
import type { EventBody, Resolution } from "../core/events.ts";
import { newRequestId } from "../core/ids.ts";
import { MAX_DIFF } from "../core/limits.ts";
import type { Actor, Request } from "../core/session.ts";
import { NOBODY } from "../core/view.ts";
import { failure } from "../i18n/failure.ts";
import type { Journal } from "../store/journal.ts";

/** How many settled requests are remembered, for an answer in the agent's terminal that crosses ours. */
const REMEMBERED = 256;

/** A session's requests. The first answer wins, and is on record before the agent hears it. */
export class Approvals {
  #journal: Journal;
  #agent: () => Agent;
  #atAgent: Actor;
  /** The adapter's key for each pending request. */
  #keys = new Map<string, string>();
  #settled = new Map<string, Resolution>();

  constructor(journal: Journal, agent: () => Agent, atAgent: Actor) {
    this.#journal = journal;
    this.#agent = agent;
    this.#atAgent = atAgent;
  }

  onAsked({ key, action }: ReportOf<"permission.asked">): void {
    const sessionId = this.#journal.view.session.id;
    const request: Request = {
      id: newRequestId(sessionId),
      sessionId,
      ...action,
      diff: action.diff && clip(action.diff, MAX_DIFF),
      risk: "normal",
      rule: null,
      askedAt: new Date().toISOString(),
    };
    this.#keys.set(request.id, key);
    this.#journal.record({ type: "permission.asked", request });
  }

  onResolved({ key, decision, grants }: ReportOf<"permission.resolved">): void {
    const requestId = this.#keys.entries().find(([, candidate]) => candidate === key)?.[0];
    const actor = decision === "cancelled" ? NOBODY : this.#atAgent;
    if (requestId) return this.#journal.record(this.#settle({ requestId, decision, ...actor }, grants));
    const ours = this.#settled.get(key);
    if (!ours || decision === "cancelled" || (decision === "allow") === (ours.decision === "allow")) return;
    const message = `${ours.requestId}: the agent acted on "${decision}" from its own side, not on "${ours.decision}"`;
    this.#journal.record({ type: "session.error", message, fatal: false });
  }

  /** Returns null when the request is not pending. */
  async decide(resolution: Resolution & { decision: "allow" | "deny" }): Promise<Resolution | null> {
    const key = this.#keys.get(resolution.requestId);
    if (key === undefined) return null;
    if (resolution.decision === "allow") this.#journal.assertWritable();
    this.#journal.record(this.#settle(resolution));
    try {
      await this.#agent().decide?.(key, resolution.decision, resolution.reason);
    } catch (error) {
      const undelivered = failure("failed", "answerNotDelivered", resolution.requestId, messageOf(error));
      this.#journal.record({ type: "session.error", message: undelivered.message, fatal: false });
      throw undelivered;
    }
    return resolution;
  }

  /** Records a refusal of every pending request. Telling the agent is part of its abort. */
  denyAll(actor: Actor, reason: string): number {
    return this.#settleAll({ decision: "deny", reason, ...actor });
  }

  cancelAll(reason: string): void {
    this.#settleAll({ decision: "cancelled", reason, ...NOBODY });
  }

  #settleAll(answer: Omit<Resolution, "requestId">): number {
    const events = [...this.#keys.keys()].map((requestId) => this.#settle({ requestId, ...answer }));
    if (events.length) this.#journal.record(...events);
    return events.length;
  }

  #settle(resolution: Resolution, agentGrants?: string[]): EventBody {
    this.#settled.set(this.#keys.get(resolution.requestId)!, resolution);
    if (this.#settled.size > REMEMBERED) this.#settled.delete(this.#settled.keys().next().value!);
    this.#keys.delete(resolution.requestId);
    return { type: "permission.resolved", ...resolution, agentGrants };
  }
}
