// Compares usage with a budget.
import type { Budget, BudgetStop } from "./budget.ts";
import { addUsage, emptyUsage, type Session, type Usage } from "./session.ts";

/** Returns what a budget counts of these sessions: their own usage, and that of their children. */
export function spentBy(...sessions: Pick<Session, "usage" | "childUsage">[]): Usage {
  const spent = emptyUsage();
  for (const part of sessions.flatMap(({ usage, childUsage }) => [usage, childUsage])) if (part) addUsage(spent, part);
  return spent;
}

export function tokensOf({ input, cached, cacheCreation, output, reasoning }: Usage): number {
  return input + cached + cacheCreation + output + reasoning;
}

/** Picks the limits that are set. Returns undefined if none is. */
export function budgetOf({ maxCost, maxTokens }: Budget): Budget | undefined {
  if (maxCost === undefined && maxTokens === undefined) return undefined;
  return { ...maxCost !== undefined && { maxCost }, ...maxTokens !== undefined && { maxTokens } };
}

export function reachedLimit({ maxCost = Infinity, maxTokens = Infinity }: Budget, spent: Usage): BudgetStop | null {
  if ((spent.cost ?? 0) >= maxCost) return { limit: "cost", max: maxCost, used: spent.cost! };
  return tokensOf(spent) >= maxTokens ? { limit: "tokens", max: maxTokens, used: tokensOf(spent) } : null;
}

export function budgetLeft({ maxCost, maxTokens }: Budget, spent: Usage): Budget {
  return { maxCost: maxCost && maxCost - (spent.cost ?? 0), maxTokens: maxTokens && maxTokens - tokensOf(spent) };
}
