// Decides whether a tool call may run.
import type { Config } from "../../config/schema.ts";
import { abortable } from "../../core/async.ts";
import { isWithin } from "../../core/paths.ts";
import { type Action, BLANK_ACTION } from "../../core/session/session.ts";
import { policyEn, wordReason } from "../../i18n/en/policy.ts";
import { judge } from "../../policy/judge.ts";
import { automaticDecision, canAutoApprove, policyContextOf, type PolicyLocation } from "../../policy/project.ts";
import type { PolicyContext } from "../../policy/types.ts";
import type { Home } from "../../store/home.ts";
import type { CallInfo, Mode } from "../events.ts";
import type { PreparedCall } from "../tools/tool.ts";
import { type Rule, ruleFor, strictestRule } from "./rules.ts";

export interface ApprovalRequest {
  call: CallInfo;
  /** The per-tool rule that matched. */
  rule?: Action["ownRule"];
  /** True if the call is dangerous, was not understood, or matches an "ask" rule. No program should approve it. */
  needsPerson: boolean;
  /** The policy's explanation of its verdict. */
  reason: string;
}

export type Decision = boolean | { allow: boolean; reason?: string };
export type Approver = (request: ApprovalRequest, signal: AbortSignal) => Decision | Promise<Decision>;
/** With one of the three named modes there is no person to ask, so a call that needs a person is refused. */
export type Approval = "approve-all" | "read-only" | "deny-all" | Approver;

/** A call that was refused before anyone could be asked. */
export type Refusal = NonNullable<Action["refusal"]>;
/** The result is awaited before the model is told of the refusal. */
export type OnRefusal = (call: CallInfo, refusal: Refusal, signal: AbortSignal) => unknown;

export interface PermissionOptions {
  home: Home;
  place: PolicyLocation;
  permission: Config["permission"];
  rules: Rule[];
  approval: Approval;
  alwaysAsk: boolean;
  onRefusal?: OnRefusal;
  mode(): Mode;
}

const PLAN_MODE_REFUSAL: Refusal = {
  by: "plan",
  reason: "Plan mode only allows reading. Present a plan with ExitPlanMode first.",
};

/** Only `true` approves. Anything else that an untyped caller returns is a denial. */
export function normaliseDecision(decision: Decision | undefined): Exclude<Decision, boolean> {
  const { allow, reason } = typeof decision === "object" ? decision : { allow: decision, reason: undefined };
  return { allow: allow === true, reason };
}

function onlyReads(action: Action, context: PolicyContext): boolean {
  return judge({ ...action, ownRule: undefined }, { ...context, allow: [], grants: [] }).basis === "read";
}

export class PermissionChecker {
  #options: PermissionOptions;

  constructor(options: PermissionOptions) {
    this.#options = options;
  }

  /**
   * Returns a test for the files and URLs that a tool comes across while it runs and must skip, because the approval of
   * its call did not cover them.
   */
  restrictionTest(): (action: NonNullable<PreparedCall["action"]>, tool: string) => boolean {
    const { home, place, rules } = this.#options;
    const [strict, context] = [
      rules.filter(({ decision }) => decision !== "allow"),
      policyContextOf(home, place, null),
    ];
    // A worktree is inside CodeMonkey's home folder, whose other files hold credentials and other projects'
    // conversations.
    const isHomeFile = (path: string): boolean =>
      isWithin(path, home.dir) && !(isWithin(path, place.workspace) && place.workspace.startsWith(`${home.dir}/`));
    return (action, tool) =>
      action.paths?.some(isHomeFile) || ruleFor(strict, { ...BLANK_ACTION, tool, ...action }, context) !== undefined;
  }

  /** Returns null if the call may run, and otherwise the reason to give the model. */
  async check(call: CallInfo, step: PreparedCall, signal: AbortSignal): Promise<string | null> {
    const { home, place, permission, rules, mode } = this.#options;
    const context = policyContextOf(home, place, permission);
    const defaultAction = { kind: "tool", command: JSON.stringify(call.input) } as const;
    const action: Action = { ...BLANK_ACTION, tool: call.tool, ...step.action ?? defaultAction };
    const rule = strictestRule(rules, action, call.input.command, context);
    if (rule?.decision === "deny") {
      return await this.refuse(call, { by: "rule", reason: `The user's rule "${rule.text}" denies this.` }, signal);
    }
    // Tools without an action, such as the task list, affect nothing outside the conversation.
    if (!step.action && rule?.decision !== "ask") return null;
    if (rule) action.ownRule = { decision: rule.decision, text: rule.text };

    const isBlockedByPlanMode = (): boolean => mode() === "plan" && !step.changesNothing && !onlyReads(action, context);
    if (isBlockedByPlanMode()) return await this.refuse(call, PLAN_MODE_REFUSAL, signal);
    const reason = await this.#decide(call, action, context, signal);
    // Check again, because the mode can change while a request is waiting.
    return reason ?? (isBlockedByPlanMode() ? await this.refuse(call, PLAN_MODE_REFUSAL, signal) : null);
  }

  /** Reports a refusal to `onRefusal`, and returns the reason to give the model. */
  async refuse(call: CallInfo, refusal: Refusal, signal: AbortSignal): Promise<string> {
    await abortable(this.#options.onRefusal?.(call, refusal, signal), signal);
    return refusal.reason;
  }

  async #decide(call: CallInfo, action: Action, context: PolicyContext, signal: AbortSignal): Promise<string | null> {
    const { approval, alwaysAsk, permission: { mode } } = this.#options;
    const judgement = judge(action, context, { readsAsk: typeof approval === "function" && mode === "ask" });
    const needsPerson = !canAutoApprove(judgement, action);
    const reason = wordReason(policyEn, judgement.reason);
    const noActions = "This session is not allowed to take actions.";

    if (approval === "deny-all") return noActions;
    if (typeof approval === "string") {
      if (needsPerson) return `Only a person can approve this, and there is none to ask: ${reason}`;
      return approval === "approve-all" || onlyReads(action, context)
        ? null
        : "This session may only read the workspace.";
    }
    const automatic = alwaysAsk ? null : automaticDecision(mode, judgement, action);
    if (automatic) return automatic.decision === "allow" ? null : noActions;
    const answer = await abortable(approval({ call, rule: action.ownRule, needsPerson, reason }, signal), signal);
    const { allow, reason: why } = normaliseDecision(answer);
    return allow ? null : `Permission was denied${why ? `: ${why}` : "."} Do not try to get round it.`;
  }
}
