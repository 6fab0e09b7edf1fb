import { MAX_SECONDS } from "../../core/limits.ts";
import type { Expected, usageErrors as english } from "../en/usage.ts";

const expected: Record<Expected, string> = {
  count: "非负整数",
  attempts: "从 1 起的整数",
  seconds: ` 0 到 ${MAX_SECONDS} 之间的秒数`,
  positive: "大于 0 的数",
  tokens: " token 数（如 50000、500k 或 2m）",
  duration: "时长（如 30d、12h 或 90m）",
  eventType: "事件类型（如 tool.started）或一类事件（如 tool）",
  agents: "智能体列表（如 claude,cursor）或 auto",
};

const see = (command: string): string => `请查看“${command} --help”。`;

export const usageErrors: typeof english = {
  noSuchFlag: (command, flag, nearest) => `未知选项 ${flag}。${nearest && `是不是想用 ${nearest}？`}${see(command)}`,
  flagNeedsValue: (command, flag) => `${flag} 需要一个值。${see(command)}`,
  flagRepeated: (command, flag) => `${flag} 只能给出一次。${see(command)}`,
  badValue: (command, flag, value, kind) => `${flag} 的值应为${expected[kind]}，而不是“${value}”。${see(command)}`,
  notAChoice: (command, flag, value, choices) => `${flag} 的值应为 ${choices} 之一，而不是“${value}”。${see(command)}`,
  missingArgument: (command, name) => `缺少 <${name}>。${see(command)}`,
  extraArgument: (command, word, takesText) =>
    `多了一个参数“${word}”。${takesText ? "含空格的文字请加引号。" : ""}${see(command)}`,
  badUsage: (command, problem) => `用法有误：${problem}。${see(command)}`,
  lineIsAgent: (agent) =>
    `--agent 需要一条提供 ACP 服务的命令。是想用智能体 ${agent} 吗？请直接写它的名字，去掉 --agent。`,
  outputIsDash: () => "--output 需要一个文件。若只想把回答输出到 stdout，请用“codemonkey exec --format quiet”。",
  noSuchCommand: (command, name, nearest) =>
    `未知命令“${name}”。${nearest && `是不是想用“${nearest}”？`}${see(command)}`,
};
