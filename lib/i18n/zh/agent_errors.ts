import type { agentErrorsEn } from "../en/agent_errors.ts";

export const agentErrorsZh: typeof agentErrorsEn = {
  noApiKey: (variables, file) =>
    `没有 API 密钥。请设置 ${variables.join(" 或 ")}，或在 ${file} 中设置“builtin.provider”和“builtin.apiKey”。`,
  noProvider: (providers) => `无法确定要使用哪家的 API。请把“builtin.provider”设为 ${providers} 之一。`,
  badApiKey: () => "API 密钥中含有空格或密钥不会有的字符。请重新复制。",
  badBaseUrl: (variable) => `${variable} 不是 http 或 https 地址。请修改或取消它。`,
  badToolRule: (rule) => `“${rule}”不是有效的规则。请写成 Tool 或 Tool(pattern)，并使用工具的准确名称。`,
  noSuchConversation: (id) => `没有对话“${id}”。`,
  conversationInUse: (id) => `对话 ${id} 已在别处打开。请先在那里关闭它。`,
  cannotLock: (reason) => `无法锁定文件。在 Node 下，Linux 需要 flock，macOS 需要 perl：${reason}`,
  cannotSpawn: (program) => `无法启动 ${program}。请检查该程序和工作目录是否存在。`,
  agentBusy: () => "智能体仍在处理上一条消息。请等待或取消它。",
  agentClosed: () => "智能体已关闭。",
  noSuchMemory: (id) => `本项目中没有唯一对应“${id}”的记忆。请查看“codemonkey memory list”。`,
  nothingToForget: () => "请给出“codemonkey memory list”中的 ID，或使用 --all，二者选一。",
};
