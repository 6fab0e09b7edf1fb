import { resolveConfig } from "../config/resolve.ts";
import type { Config } from "../config/schema.ts";
import { messageOf } from "../core/async.ts";
import type { Action, Judged } from "../core/session.ts";
import { policyEn, wordReason } from "../i18n/policy_en.ts";
import { grantsFor } from "../policy/grant.ts";
import { judge } from "../policy/judge.ts";
import {
  automaticDecision,
  canApproveUnseen,
  contextOf,
  forProject,
  type Place,
  projectOf,
} from "../policy/project.ts";
import type { PolicyContext } from "../policy/types.ts";
import type { HostSpec } from "../rpc/host_api.ts";
import { addGrants, newGrant, type StoredGrant } from "../store/grants.ts";
import type { Home } from "../store/home.ts";
import type { Journal } from "../store/journal.ts";

export interface Answer {
  decision: "allow" | "deny";
  by: string;
}

export interface Assessment {
  judged: Judged;
  /** What is decided at once, if anything. */
  now: Answer | null;
  /** What is decided if nobody answers in time, if anything. */
  later: (Answer & { afterMs: number }) | null;
}

/** One session's policy. Its mode is fixed at the start; rules and grants are read again for every request. */
export class SessionPolicy {
  #home: Home;
  #journal: Journal;
  #place: Place;
  #complaint = "";

  private constructor(home: Home, journal: Journal, place: Place) {
    this.#home = home;
    this.#journal = journal;
    this.#place = place;
  }

  static async open(home: Home, journal: Journal, { env }: HostSpec): Promise<SessionPolicy> {
    const { project, dir } = journal.view.session;
    return new SessionPolicy(home, journal, { project: await projectOf(project, env), workspace: dir, env });
  }

  assess(action: Action): Assessment {
    const mode = this.#journal.view.session.permissionMode;
    const { context, permission } = this.#rules();
    const judgement = judge(action, context, { readsAsk: mode === "ask" });
    const approvable = canApproveUnseen(judgement, action);
    const { verdict, rule, reason: why } = action.incomplete && judgement.verdict === "allow"
      ? { verdict: "ask", rule: null, reason: { key: "incomplete", args: [] } } as Pick<
        typeof judgement,
        "verdict" | "rule" | "reason"
      >
      : judgement;
    const risk = verdict === "danger" ? "danger" : approvable ? "normal" : "unknown";
    const judged: Judged = { verdict, risk, rule, reason: wordReason(policyEn, why), why };

    const now = automaticDecision(mode, judgement, action);
    // Rules that cannot be read may hold a denial, so nothing is approved without them.
    if (!permission) return { judged, now: now?.decision === "deny" ? now : null, later: null };
    const { timeoutPolicy, timeoutMs: afterMs } = permission;
    const lapses = timeoutPolicy === "reject" || (timeoutPolicy === "allow" && approvable);
    return {
      judged,
      now,
      later: lapses ? { decision: timeoutPolicy === "allow" ? "allow" : "deny", by: "timeout", afterMs } : null,
    };
  }

  /** The grants that would cover this action and its close kin. Danger, and what is not understood, get none. */
  grantsFor(action: Action, by: string): StoredGrant[] {
    const { project } = this.#place;
    const { context, permission } = this.#rules();
    if (action.incomplete || !permission) return [];
    const grants = grantsFor(action, context, { readsAsk: this.#journal.view.session.permissionMode === "ask" });
    return grants.map((grant) => newGrant(forProject(project, grant), project.root, by));
  }

  store(grants: StoredGrant[]): void {
    addGrants(this.#home.grants, grants);
  }

  #rules(): { context: PolicyContext; permission: Config["permission"] | null } {
    try {
      const { permission } = resolveConfig(this.#home, this.#journal.view.session.project).config;
      const context = contextOf(this.#home, this.#place, permission);
      this.#complaint = "";
      return { context, permission };
    } catch (error) {
      const message = `Every request asks until this is put right: ${messageOf(error)}`;
      if (message !== this.#complaint) this.#journal.record({ type: "session.error", message, fatal: false });
      this.#complaint = message;
      return { context: contextOf(this.#home, this.#place, null), permission: null };
    }
  }
}
