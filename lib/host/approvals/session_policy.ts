import { resolveConfig } from "../../config/resolve.ts";
import type { Config } from "../../config/schema.ts";
import { messageOf, settlesWithin } from "../../core/async.ts";
import { type Action, BLANK_ACTION, type Judgement } from "../../core/session/session.ts";
import { UNATTENDED_ACTOR } from "../../core/session/view.ts";
import { policyEn, wordReason } from "../../i18n/en/policy.ts";
import { pathExists } from "../../os/files.ts";
import { suggestGrants } from "../../policy/grant_suggestions.ts";
import { judge } from "../../policy/judge.ts";
import {
  automaticDecision,
  canAutoApprove,
  judgeOptionsFor,
  policyContextOf,
  type PolicyLocation,
  projectOf,
  toProjectGrant,
} from "../../policy/project.ts";
import { type AgentRule, countImportable, readAgentRules } from "../../policy/rule_import.ts";
import type { ConfinementFacts, PolicyContext } from "../../policy/types.ts";
import type { StoredGrant } from "../../protocol/approvals.ts";
import type { HostSpec } from "../../rpc/specs.ts";
import { addGrants, newGrant } from "../../store/grants.ts";
import type { Home } from "../../store/home.ts";
import type { Journal } from "../../store/journal.ts";
import { RuleWatch } from "./rule_watch.ts";

/** The agents' own rules are only needed for a hint, so the first request waits no longer than this for them. */
const AGENT_RULES_MS = 250;

export interface PolicyDecision {
  decision: "allow" | "deny";
  by: string;
  /** What the agent is told, if not the usual reason for `by`. */
  reason?: string;
}

export interface Assessment {
  judged: Judgement;
  /** The decision that applies immediately, if there is one. */
  immediate: PolicyDecision | null;
  /** The decision that applies if nobody answers in time, if there is one. */
  onTimeout: (PolicyDecision & { afterMs: number }) | null;
}

/**
 * Returns keys that identify actions similar to this one. The keys match whatever the action's grants would cover, or
 * only the identical action if it has no grants.
 */
function similarityKeysOf(action: Action, context: PolicyContext): string[] {
  const grants = suggestGrants(action, context, { readsAsk: false }).map(({ kind, pattern }) => `${kind} ${pattern}`);
  return grants.length ? grants : [JSON.stringify([action.kind, action.command, action.paths])];
}

/**
 * An agent's own tools see the machine's /tmp, and its confined commands their own. Returns what to tell an agent that
 * has mixed them up.
 */
function misplacedTemporaryFile({ kind, paths: [path] }: Action, { tmp }: ConfinementFacts): string | null {
  const [, top, below] = /^\/tmp\/([^/]+)(.*)$/s.exec(path ?? "") ?? [];
  if (kind !== "edit" && kind !== "read" || !top || Deno.build.os !== "linux" || pathExists(`/tmp/${top}`)) return null;
  return `Your commands are confined, and their /tmp is ${tmp}. Use ${tmp}/${top}${below}, which they see too.`;
}

/** One session's policy. Its permission mode, rules and grants are reread for every request. */
export class SessionPolicy {
  readonly ruleWatch: RuleWatch;
  #home: Home;
  #journal: Journal;
  #place: PolicyLocation;
  #unattended: boolean;
  /** The similarity keys of the actions that a person has denied with "always". */
  #alwaysDenied = new Set<string>();
  #lastConfigError = "";
  /** The allow rules in the agents' own settings, until a request has pointed to them. */
  #agentRules: AgentRule[] = [];

  private constructor(home: Home, journal: Journal, place: PolicyLocation, unattended: boolean) {
    this.#unattended = unattended;
    this.#home = home;
    this.#journal = journal;
    this.#place = place;
    this.ruleWatch = new RuleWatch(home, journal.view.session.project);
  }

  static async open(
    home: Home,
    journal: Journal,
    { env, run }: HostSpec,
    confinement?: ConfinementFacts,
  ): Promise<SessionPolicy> {
    const { project, dir, agent, permissionMode } = journal.view.session;
    const place = { project: await projectOf(project, env), workspace: dir, env, agent, confinement };
    const policy = new SessionPolicy(home, journal, place, run?.unattended ?? false);
    // The first judgement takes ten times as long as later ones, because its code has yet to be compiled.
    judge(
      { ...BLANK_ACTION, kind: "command", tool: "bash", command: "ls x" },
      policyContextOf(home, place, null),
      judgeOptionsFor(permissionMode),
    );
    // In the other modes, no imported rule would spare a person a request.
    const mayHelp = !run?.unattended && ["ask", "approve-reads", "approve-edits"].includes(permissionMode);
    if (mayHelp) await settlesWithin(policy.#readAgentRules(), AGENT_RULES_MS);
    return policy;
  }

  assess(action: Action): Assessment {
    const { permissionMode: mode, allow = [] } = this.#journal.view.session;
    const { context, permission } = this.#loadRules();
    const judgement = judge(action, { ...context, allow: [...context.allow, ...allow] }, judgeOptionsFor(mode));
    const isPlanForPerson = action.plan !== undefined && !this.#unattended;
    const approvable = canAutoApprove(judgement, action) && !isPlanForPerson;
    const asksWhy = isPlanForPerson && judgement.verdict !== "danger"
      ? "plan"
      : action.incomplete && judgement.verdict === "allow" && "incomplete";
    const { verdict, rule, reason: why }: Pick<typeof judgement, "verdict" | "rule" | "reason"> = asksWhy
      ? { verdict: "ask", rule: null, reason: { key: asksWhy, args: [] } }
      : judgement;
    const risk = verdict === "danger" ? "danger" : judgement.understood && !action.incomplete ? "normal" : "unknown";
    const { confined } = judgement;
    const judged: Judgement = { verdict, risk, rule, reason: wordReason(policyEn, why, confined), why, confined };

    const automatic = automaticDecision(mode, judgement, action);
    // Nothing is approved automatically while the rules cannot be read, because they might contain a denial.
    const now = ((permission && !isPlanForPerson) || automatic?.decision === "deny" ? automatic : null) ??
      this.#automaticDenial(action, context);
    if (!permission) return { judged, immediate: now, onTimeout: null };
    const { timeoutPolicy, timeoutMs: afterMs } = permission;
    const decidesOnTimeout = timeoutPolicy === "reject" || (timeoutPolicy === "allow" && approvable);
    return {
      judged,
      immediate: now,
      onTimeout: decidesOnTimeout
        ? { decision: timeoutPolicy === "allow" ? "allow" : "deny", by: "timeout", afterMs }
        : null,
    };
  }

  /**
   * Returns the grants that would cover this action and closely similar ones. An action that is dangerous or not
   * understood gets none.
   */
  grantsFor(action: Action, by: string): StoredGrant[] {
    const { project } = this.#place;
    const { context, permission } = this.#loadRules();
    if (action.incomplete || action.plan !== undefined || !permission) return [];
    const grants = suggestGrants(action, context, { readsAsk: this.#journal.view.session.permissionMode === "ask" });
    return grants.map((grant) => newGrant(toProjectGrant(project, grant), project.root, by));
  }

  storeGrants(grants: StoredGrant[]): void {
    addGrants(this.#home.grants, grants);
  }

  denyAlways(action: Action): void {
    for (const key of similarityKeysOf(action, this.#loadRules().context)) this.#alwaysDenied.add(key);
  }

  /** Returns how many of the agents' own rules have not been imported. It does so only once, and never returns 0. */
  takeImportHint(): number | undefined {
    const rules = this.#agentRules.splice(0);
    try {
      return rules.length && countImportable(this.#home, rules, this.#place.project) || undefined;
    } catch {
      // An unreadable file of grants is reported when a request is judged.
      return undefined;
    }
  }

  async #readAgentRules(): Promise<void> {
    const place = { dir: this.#journal.view.session.project, env: this.#place.env };
    // A broken config is reported when a request is judged.
    this.#agentRules = await readAgentRules(this.#home, place).then(({ rules }) => rules, () => []);
  }

  #automaticDenial(action: Action, context: PolicyContext): PolicyDecision | null {
    const misplaced = context.confinement && misplacedTemporaryFile(action, context.confinement);
    if (misplaced) return { decision: "deny", by: "confinement", reason: misplaced };
    if (this.#unattended) return { decision: "deny", by: UNATTENDED_ACTOR.by };
    const refused = this.#alwaysDenied.size &&
      similarityKeysOf(action, context).some((key) => this.#alwaysDenied.has(key));
    return refused ? { decision: "deny", by: "refused-always" } : null;
  }

  #loadRules(): { context: PolicyContext; permission: Config["permission"] | null } {
    try {
      const { project, allowHosts = [] } = this.#journal.view.session;
      const { permission, confine } = resolveConfig(this.#home, project).config;
      const context = policyContextOf(this.#home, this.#place, permission);
      context.attachments = this.#journal.paths.attachments;
      context.confinement &&= { ...context.confinement, hosts: [...confine.hosts, ...allowHosts] };
      this.#lastConfigError = "";
      return { context, permission };
    } catch (error) {
      const message = `Every request needs approval until this is fixed: ${messageOf(error)}`;
      if (message !== this.#lastConfigError) this.#journal.record({ type: "session.error", message, fatal: false });
      this.#lastConfigError = message;
      return { context: policyContextOf(this.#home, this.#place, null), permission: null };
    }
  }
}
