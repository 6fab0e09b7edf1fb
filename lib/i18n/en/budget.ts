// Messages about budgets.
import type { Budget, BudgetStop } from "../../core/session/budget.ts";

export function dollars(amount: number): string {
  return `$${amount.toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: 6 })}`;
}

function budgetStop(stop: BudgetStop): string {
  if (stop.limit === "unreported") return `its agent reported no ${stop.missing}, so its budget cannot be kept`;
  return stop.limit === "cost"
    ? `it has cost ${dollars(stop.used)}, and its budget is ${dollars(stop.max)}`
    : `it has used ${stop.used} tokens, and its budget is ${stop.max}`;
}

/** The command that gives a stopped session a budget that it can go on with. */
export function raiseCommand(id: string, { limit }: BudgetStop): string {
  return `codemonkey resume ${id} ${limit === "cost" ? "--max-cost USD" : "--max-tokens N"}`;
}

export const budgetWords = {
  budget: ({ maxCost, maxTokens }: Budget) =>
    [maxCost && dollars(maxCost), maxTokens && `${maxTokens} tokens`].filter(Boolean).join(" · "),
  budgetStop,
};

export const budgetErrors = {
  budgetReached: (id: string, stop: BudgetStop) =>
    `${id} is stopped: ${budgetStop(stop)}. Its work is kept. To go on with a new total: ${raiseCommand(id, stop)}`,
  reportsNoUsage: (agent: string, mode: string) =>
    `${agent} reports neither tokens nor a cost in ${mode} mode, so it cannot be kept to a budget.`,
  reportsNoCost: (agent: string, mode: string, other: string) =>
    `${agent} reports no cost in ${mode} mode, so --max-cost cannot stop it. Give --max-tokens${
      other && `, or use "codemonkey start ${agent} --mode ${other}"`
    }.`,
  budgetWhileRunning: (id: string) =>
    `${id} is still running. To change its budget, run "codemonkey kill ${id}" first.`,
};

export const budgetNotices = {
  onlyTokensCount: (agent: string, mode: string) =>
    `${agent} reports no cost in ${mode} mode, so only the budget of tokens can stop it.`,
};
