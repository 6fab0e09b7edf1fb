import { agentEn, type AgentWords } from "./agent_en.ts";
import { agentZh } from "./agent_zh.ts";
import type { Catalogue } from "./en.ts";

export function agentWords({ language }: Catalogue): AgentWords {
  return language === "zh" ? agentZh : agentEn;
}
