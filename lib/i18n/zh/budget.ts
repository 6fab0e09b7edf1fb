import type { BudgetStop } from "../../core/session/budget.ts";
import type * as english from "../en/budget.ts";
import { dollars, raiseCommand } from "../en/budget.ts";

function budgetStop(stop: BudgetStop): string {
  if (stop.limit === "unreported") {
    return `智能体没有报告${stop.missing === "cost" ? "费用" : " token 数"}，无法按预算控制`;
  }
  return stop.limit === "cost"
    ? `已花费 ${dollars(stop.used)}，预算为 ${dollars(stop.max)}`
    : `已使用 ${stop.used} 个 token，预算为 ${stop.max}`;
}

export const budgetWords: typeof english.budgetWords = {
  budget: ({ maxCost, maxTokens }) =>
    [maxCost && dollars(maxCost), maxTokens && `${maxTokens} 个 token`].filter(Boolean).join(" · "),
  budgetStop,
};

export const budgetErrors: typeof english.budgetErrors = {
  budgetReached: (id, stop) =>
    `${id} 已停止：${budgetStop(stop)}。工作成果已保留。要以新的总预算继续：${raiseCommand(id, stop)}`,
  reportsNoUsage: (agent, mode) => `${agent} 在 ${mode} 模式下既不报告 token 数也不报告费用，无法按预算控制。`,
  reportsNoCost: (agent, mode, other) =>
    `${agent} 在 ${mode} 模式下不报告费用，--max-cost 无法让它停止。请给出 --max-tokens${
      other && `，或使用“codemonkey start ${agent} --mode ${other}”`
    }。`,
  budgetWhileRunning: (id) => `${id} 仍在运行。要修改它的预算，请先运行“codemonkey kill ${id}”。`,
};

export const budgetNotices: typeof english.budgetNotices = {
  onlyTokensCount: (agent, mode) => `${agent} 在 ${mode} 模式下不报告费用，只有 token 预算能让它停止。`,
};
