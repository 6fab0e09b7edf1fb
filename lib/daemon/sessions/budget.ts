// Checks a budget before a session starts or resumes with it.
import type { Adapter } from "../../../adapters/contract.ts";
import type { Budget } from "../../core/session/budget.ts";
import type { Mode, Session } from "../../core/session/session.ts";
import { budgetOf, reachedLimit, spentBy } from "../../core/session/spending.ts";
import { failure } from "../../i18n/failure.ts";
import { type Notice, notice } from "../../i18n/notice.ts";

/** Throws if the agent is known to report nothing that the budget counts, because it would then spend without limit. */
export function requireMeasurable({ name, modes, costModes }: Adapter, mode: Mode, budget?: Budget): Notice[] {
  if (!budget) return [];
  if (!modes[mode]?.usage) throw failure("usage", "reportsNoUsage", name, mode);
  if (!budget.maxCost || !costModes || costModes.includes(mode)) return [];
  if (!budget.maxTokens) throw failure("usage", "reportsNoCost", name, mode, costModes[0] ?? "");
  return [notice("onlyTokensCount", name, mode)];
}

/** Returns the budget that a resumed session is given, if it changes. Throws if nothing is left to spend. */
export function resumedBudget(session: Session, given: Budget): Budget | undefined {
  const { id, budget: old, budgetStop } = session;
  const budget = budgetOf(given) && { ...old, ...budgetOf(given) };
  const stop = reachedLimit(budget ?? old ?? {}, spentBy(session)) ?? (budget ? null : budgetStop);
  if (stop) throw failure("budget", "budgetReached", id, stop);
  return budget;
}
