// Words for telling sessions apart, and for finding and totalling them.
export const overview = {
  unread: "unread",
  merged: "merged",
  conflicts: "conflicts",
  discarded: "discarded",
  published: "PR",
  work: "work",
  idle: "idle",
  cost: "cost",
  day: "day",
  sessions: "sessions",
  input: "input",
  cached: "cached",
  output: "output",
  total: "total",
  noMatch: "No ended session matches.",
  noUsage: "No tokens were used.",
  withoutCost: (count: number) =>
    `+ The cost of ${count} ${count === 1 ? "session" : "sessions"} is not known, because the agent reported none.`,
  nothingQueued: "No message is queued.",
  withdrew: (text: string) => `Withdrawn: ${text}`,
  wantsToLeavePlan: "wants to start on its plan",
};
