import type { overview as en } from "../en/overview.ts";

export const overview: typeof en = {
  unread: "未读",
  merged: "已合并",
  conflicts: "有冲突",
  discarded: "已丢弃",
  published: "PR",
  work: "改动",
  idle: "空闲",
  cost: "费用",
  day: "日期",
  sessions: "会话",
  input: "输入",
  cached: "缓存",
  output: "输出",
  total: "合计",
  noMatch: "没有匹配的已结束会话。",
  noUsage: "没有使用任何 token。",
  withoutCost: (count) => `+ 有 ${count} 个会话的费用未知，因为智能体没有报告。`,
  nothingQueued: "没有排队中的消息。",
  withdrew: (text) => `已撤回：${text}`,
  wantsToLeavePlan: "想开始执行它的计划",
};
