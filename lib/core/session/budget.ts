// A session's budget, and what is recorded when the session reaches it.

/** Limits on a session's total usage, across its turns, resumes and child sessions. */
export interface Budget {
  /** In US dollars. */
  maxCost?: number;
  maxTokens?: number;
}

export type BudgetStop =
  | { limit: "cost" | "tokens"; max: number; used: number }
  /** The agent finished a turn without reporting anything that the budget counts. */
  | { limit: "unreported"; missing: "cost" | "tokens" };
