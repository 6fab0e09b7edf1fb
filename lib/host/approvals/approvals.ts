import type { Agent, ReportOf } from "../../../adapters/contract.ts";
import { messageOf } from "../../core/async.ts";
import { newRequestId, randomHex } from "../../core/ids.ts";
import { MAX_DIFF, MAX_TOOL_OUTPUT } from "../../core/limits.ts";
import type { EventBody, Resolution } from "../../core/session/events.ts";
import { isWider, type PermissionMode } from "../../core/session/permission_mode.ts";
import type { Action, Actor, Judgement, Request, UnaskedAction } from "../../core/session/session.ts";
import { SYSTEM_ACTOR } from "../../core/session/view.ts";
import { clip } from "../../core/text/escape.ts";
import { failure } from "../../i18n/failure.ts";
import type { AuditedResolution, AuditLine } from "../../protocol/approvals.ts";
import type { Decision } from "../../protocol/host_methods.ts";
import { appendAudit, auditRecord } from "../../store/audit.ts";
import { type Journal, MAX_EVENT_TEXT } from "../../store/journal.ts";
import type { Assessment, PolicyDecision, SessionPolicy } from "./session_policy.ts";

/**
 * How many resolved requests are remembered, to detect an answer in the agent's terminal that raced with the host's.
 */
const MAX_RESOLVED_KEPT = 256;
/** How many paths are kept in the event for an action that was taken without a request. The audit log has them all. */
const PATHS_SHOWN = 20;
const DENIAL_REASONS: Record<string, string> = {
  "deny-all": "This session is not allowed to take actions.",
  "read-only": "This session may only read. Go on without this action.",
  unattended: "Nobody is here to approve this action. Go on without it, or stop and say what is needed.",
  "refused-always": "The user has refused actions of this kind.",
  "too-large": "This request is too large to be shown to a person. Do it in smaller steps.",
  timeout: "Nobody approved this action in time.",
};

interface PendingRequest {
  /** The adapter's key for this request. */
  key: string;
  request: Request;
  /** Whether the request came during an abort. No later rule, grant or mode decides it. */
  isHeld: boolean;
  /** The state of the rules' files when the request was last judged. */
  rulesStamp: string;
  timer?: ReturnType<typeof setTimeout>;
  /**
   * Set if the host itself would perform the action. The answer is then passed to this callback, and not to the agent.
   */
  onSettled?(resolution: Resolution): void;
}

interface AskOptions {
  /** If true, the policy approves nothing automatically. This is used during an abort. */
  hold: boolean;
  /** Aborting this signal withdraws the request. */
  signal: AbortSignal;
}

export interface ApprovalsOptions {
  auditPath: string;
  /** Resolves once the agent is ready. The agent can make requests before then. */
  agent(): Promise<Agent>;
  /** The actor that is recorded for an answer given on the agent's side, such as in its own terminal. */
  atAgent: Actor;
  onSettled(): void;
}

/**
 * Manages a session's requests. The first answer wins, and is written to the audit log before the agent receives it.
 */
export class Approvals {
  /** Must be set before the first request. */
  policy!: SessionPolicy;
  #journal: Journal;
  #options: ApprovalsOptions;
  #pending = new Map<string, PendingRequest>();
  #resolved = new Map<string, { request: Request; resolution: Resolution }>();

  constructor(journal: Journal, options: ApprovalsOptions) {
    this.#journal = journal;
    this.#options = options;
  }

  /** Handles a request from the agent. With `hold`, as during an abort, the policy approves nothing automatically. */
  onAsked({ key, action }: ReportOf<"permission.asked">, { hold }: { hold: boolean }): void {
    this.#ask(key, action, hold);
  }

  /** Resolves once the host is allowed to perform this action for the agent. Throws if it is not approved. */
  async requireApproval(action: Action, options: AskOptions): Promise<void> {
    const { decision, reason } = await this.ask(action, options);
    if (decision !== "allow") throw failure("failed", "notApproved", reason ?? "");
  }

  /** Asks the policy, and a person if necessary, about an action for which the agent made no request of its own. */
  async ask(action: Action, { hold, signal }: AskOptions): Promise<Resolution> {
    signal.throwIfAborted();
    const key = `host#${randomHex(8)}`;
    const settled = Promise.withResolvers<Resolution>();
    const withdraw = (): void => {
      const requests = [...this.#pending.values()].filter((open) => open.key === key);
      this.#recordOutcomes(requests, { decision: "cancelled", reason: "the caller stopped waiting", ...SYSTEM_ACTOR });
    };
    signal.addEventListener("abort", withdraw);
    this.#ask(key, action, hold, settled.resolve);
    return await settled.promise.finally(() => signal.removeEventListener("abort", withdraw));
  }

  /**
   * Records an action that the agent took without a request. The action is marked as forbidden if it is dangerous, or
   * if the session's permission mode denies it.
   */
  onSkipped(action: Action): UnaskedAction {
    const { judged, immediate } = this.policy.assess(action);
    const { agent, permissionMode } = this.#journal.view.session;
    const forbidden = judged.risk === "danger" || (immediate?.decision === "deny" && immediate.by === permissionMode);
    const request = this.#requestFor(action, judged);
    const { id, kind, tool, command, paths, risk } = request;
    this.#auditBestEffort(request, { requestId: id, decision: "unasked", by: agent, frontend: "agent" });
    const brief = { command: command && clip(command, MAX_TOOL_OUTPUT), paths: paths.slice(0, PATHS_SHOWN) };
    const unasked = { id, kind, tool, ...brief, risk, forbidden };
    this.#journal.record({ type: "permission.skipped", unasked });
    return unasked;
  }

  #requestFor(action: Action, judged: Judgement): Request {
    const sessionId = this.#journal.view.session.id;
    const diff = action.diff && clip(action.diff, MAX_DIFF);
    return {
      id: newRequestId(sessionId),
      sessionId,
      ...action,
      diff,
      ...judged,
      askedAt: new Date().toISOString(),
      workspace: this.#journal.view.session.dir,
    };
  }

  /** `isHosts` means that the host itself would perform the action. */
  #assess(action: Action, { isHosts }: { isHosts: boolean }): Assessment {
    const { permissionMode } = this.#journal.view.session;
    const assessment = this.policy.assess(action);
    // A read-only session may not start jobs, because even a job that only reads would outlast the turn.
    return isHosts && action.kind === "command" && permissionMode === "read-only"
      ? { ...assessment, immediate: { decision: "deny", by: permissionMode } }
      : assessment;
  }

  #ask(key: string, { refusal, ...action }: Action, hold: boolean, onSettled?: PendingRequest["onSettled"]): void {
    const rulesStamp = this.policy.ruleWatch.stamp();
    const { judged, immediate: now, onTimeout } = this.#assess(action, { isHosts: Boolean(onSettled) });
    const request = this.#requestFor(action, judged);
    const open: PendingRequest = { key, request, isHeld: hold, rulesStamp, onSettled };
    this.#pending.set(request.id, open);
    const asked: EventBody = { type: "permission.asked", request, automatic: true };
    // Deny a request that is too large. Nobody could be shown all of it, and the view would not fit in a socket
    // message.
    if (JSON.stringify([this.#journal.view.requests, request]).length > MAX_EVENT_TEXT) {
      request.command &&= clip(request.command, MAX_DIFF);
      return void this.#decideAutomatically(open, { decision: "deny", by: "too-large" }, [asked]);
    }
    if (refusal) return void this.#decideAutomatically(open, { decision: "deny", ...refusal }, [asked]);
    if (now && !hold && this.#decideAutomatically(open, now, [asked])) return;
    const importable = hold || request.risk !== "normal" ? undefined : this.policy.takeImportHint();
    this.policy.ruleWatch.start((stamp) => this.rejudge(({ rulesStamp }) => rulesStamp !== stamp));
    this.#journal.record({ type: "permission.asked", request: importable ? { ...request, importable } : request });
    if (onTimeout) open.timer = setTimeout(() => this.#onTimeout(open), onTimeout.afterMs);
  }

  onResolved({ key, decision, grants }: ReportOf<"permission.resolved">): void {
    const actor = decision === "cancelled" ? SYSTEM_ACTOR : this.#options.atAgent;
    const open = this.#pending.values().find((candidate) => candidate.key === key);
    if (open) return this.#recordOutcomes([open], { decision, agentGrants: grants, ...actor });

    const hostAnswer = this.#resolved.get(key);
    if (
      !hostAnswer || decision === "cancelled" || (decision === "allow") === (hostAnswer.resolution.decision === "allow")
    ) return;
    const reason = `the agent acted on "${decision}" from its own side, not on "${hostAnswer.resolution.decision}"`;
    this.#auditBestEffort(hostAnswer.request, { requestId: hostAnswer.request.id, decision, reason, ...actor });
    this.#warn(`${hostAnswer.request.id}: ${reason}`);
  }

  /** Applies a person's answer. Returns null if the request is not pending. */
  async decide({ always, ...answer }: Decision): Promise<Resolution | null> {
    const open = this.#pending.get(answer.requestId);
    if (!open) return null;
    const grants = always && answer.decision === "allow" ? this.policy.grantsFor(open.request, answer.by) : undefined;
    const judged = grants?.length === 0 ? this.policy.assess(open.request).judged : null;
    const resolution = { ...answer, grants, ...judged?.verdict === "allow" && { coveredBy: judged.rule! } };
    const delivered = this.#recordAndDeliver(open, resolution);
    if (always) {
      if (grants?.length) this.policy.storeGrants(grants);
      if (answer.decision === "deny") this.policy.denyAlways(open.request);
      this.rejudge();
    }
    await delivered;
    return resolution;
  }

  /** Judges the pending requests again, and answers those that the policy now decides. */
  rejudge(isDue: (open: PendingRequest) => boolean = () => true): void {
    for (const open of this.#pending.values()) {
      if (open.isHeld || !isDue(open)) continue;
      open.rulesStamp = this.policy.ruleWatch.stamp();
      const { judged, immediate } = this.#assess(open.request, { isHosts: Boolean(open.onSettled) });
      // A request that was shown as dangerous or not understood is only ever approved by a person.
      if (!immediate || (immediate.decision === "allow" && open.request.risk !== "normal")) continue;
      // The audit log names the rule that decided.
      open.request = { ...open.request, ...judged };
      this.#decideAutomatically(open, immediate);
    }
  }

  /** Changes the permission mode. Nothing is widened unless it can be recorded, but a full disk never stops narrowing. */
  setMode(permissionMode: PermissionMode, actor: Actor): void {
    const { id: sessionId, agent, permissionMode: previous } = this.#journal.view.session;
    if (permissionMode === previous) return;
    const change = { permissionMode, previous, ...actor };
    const line = { ts: new Date().toISOString(), agent, sessionId, decision: "mode", ...change } as const;
    if (isWider(permissionMode, previous)) this.#appendOrThrow(line);
    else this.#appendBestEffort(line);
    this.#journal.record({ type: "permission.changed", ...change });
    this.rejudge();
  }

  /** Records a denial of every pending request. The agent is not told here, because aborting its turn does that. */
  denyAll(actor: Actor, reason: string): number {
    const { size } = this.#pending;
    this.#recordOutcomes([...this.#pending.values()], { decision: "deny", reason, ...actor });
    return size;
  }

  cancelAll(reason: string): void {
    this.#recordOutcomes([...this.#pending.values()], { decision: "cancelled", reason, ...SYSTEM_ACTOR });
  }

  /** Judges the request again, because the rules may have changed while it waited. */
  #onTimeout(open: PendingRequest): void {
    const { onTimeout } = this.policy.assess(open.request);
    if (onTimeout) this.#decideAutomatically(open, onTimeout);
  }

  /**
   * Decides a request without a person. Returns false if the decision could not be recorded, in which case the request
   * is left for a person to answer.
   */
  #decideAutomatically(
    open: PendingRequest,
    answer: PolicyDecision,
    before: EventBody[] = [],
  ): boolean {
    const { decision, by, reason = decision === "deny" ? DENIAL_REASONS[by] : undefined } = answer;
    try {
      // A failed delivery has already been recorded, and there is no caller to report it to.
      this.#recordAndDeliver(open, { requestId: open.request.id, decision, reason, by, frontend: "policy" }, before)
        .catch(() => false);
    } catch (error) {
      this.#warn(messageOf(error));
      return false;
    }
    if (by === "timeout" && decision === "allow") {
      this.#warn(`${open.request.id} was approved because nobody answered in time`);
    }
    return true;
  }

  /**
   * Records an answer and sends it to the agent. Throws synchronously, with nothing changed, if an approval cannot be
   * recorded. The returned promise resolves when the answer has been delivered.
   */
  #recordAndDeliver(
    open: PendingRequest,
    resolution: Resolution & Pick<Decision, "decision">,
    before: EventBody[] = [],
  ): Promise<void> {
    const { requestId, decision, reason } = resolution;
    const line = auditRecord(this.#journal.view.session.agent, open.request, resolution);
    if (decision === "allow") this.#appendOrThrow(line);
    else this.#appendBestEffort(line);
    this.#journal.record(...before, this.#markResolved(open, resolution));
    if (open.onSettled) return Promise.resolve().then(this.#options.onSettled);
    return this.#options.agent().then((agent) => agent.decide?.(open.key, decision, reason)).catch((error) => {
      const undelivered = failure("failed", "answerNotDelivered", requestId, messageOf(error));
      this.#warn(undelivered.message);
      throw undelivered;
    }).finally(this.#options.onSettled);
  }

  /** Records outcomes that have already happened, and that therefore stand even if the audit log cannot be written. */
  #recordOutcomes(requests: PendingRequest[], answer: Omit<Resolution, "requestId">): void {
    if (!requests.length) return;
    this.#journal.record(...requests.map((open) => {
      const resolution = { requestId: open.request.id, ...answer };
      this.#auditBestEffort(open.request, resolution);
      return this.#markResolved(open, resolution);
    }));
    queueMicrotask(this.#options.onSettled);
  }

  #markResolved({ key, request, timer, onSettled }: PendingRequest, resolution: Resolution): EventBody {
    clearTimeout(timer);
    onSettled?.(resolution);
    this.#pending.delete(request.id);
    if (!this.#pending.size) this.policy.ruleWatch.stop();
    this.#resolved.set(key, { request: { ...request, diff: null }, resolution });
    if (this.#resolved.size > MAX_RESOLVED_KEPT) this.#resolved.delete(this.#resolved.keys().next().value!);
    return { type: "permission.resolved", ...resolution };
  }

  /** Appends a line to the audit log. Throws if that log or the session's own cannot be written. */
  #appendOrThrow(line: AuditLine): void {
    const { auditPath } = this.#options;
    this.#journal.assertWritable();
    try {
      appendAudit(auditPath, line);
    } catch (error) {
      throw failure("failed", "cannotRecord", auditPath, messageOf(error));
    }
  }

  #auditBestEffort(request: Request, resolution: AuditedResolution): void {
    this.#appendBestEffort(auditRecord(this.#journal.view.session.agent, request, resolution));
  }

  #appendBestEffort(line: AuditLine): void {
    const { auditPath } = this.#options;
    this.#journal.otherFiles.add(
      () => appendAudit(auditPath, line),
      (error) => this.#warn(failure("failed", "cannotRecord", auditPath, messageOf(error)).message),
    );
  }

  #warn(message: string): void {
    this.#journal.record({ type: "session.error", message, fatal: false });
  }
}
