// The handlers of `init`.
import { BUILTIN_AGENT_NAME } from "../../../adapters/registry.ts";
import { userConfig } from "../../config/resolve.ts";
import { failure } from "../../i18n/failure.ts";
import { planProject } from "../../init/plan.ts";
import { writeProject, writeUserConfig } from "../../init/write.ts";
import type { AgentHealth } from "../../protocol/agents.ts";
import type { InitItem, InitPlan } from "../../protocol/init.ts";
import type { Params, Result } from "../../protocol/method.ts";
import type { DaemonApi } from "../../protocol/mod.ts";
import type { Home } from "../../store/home.ts";
import { requireDir } from "../sessions/launch.ts";
import { agentNames, resolveAgent } from "./configured_agent.ts";
import { checkAgentsHealth } from "./doctor.ts";

/** Returns the agents that can be the default everywhere: neither a plain program, nor one that a project defines. */
function possibleDefaults(home: Home): string[] {
  const config = userConfig(home);
  return agentNames(config).filter((name) => !resolveAgent(config, name).adapter.runsItsArguments);
}

function defaultAgentItems(home: Home, agents: AgentHealth[]): InitItem[] {
  const item = { key: "defaultAgent", file: home.config } as const;
  const { defaultAgent } = userConfig(home);
  if (defaultAgent !== null) return [{ ...item, value: defaultAgent, status: "set" }];
  const rank = ({ name, loggedIn }: AgentHealth): number => name === BUILTIN_AGENT_NAME ? 2 : loggedIn ? 0 : 1;
  const choices = agents.filter(({ status }) => status === "ready").sort((a, b) => rank(a) - rank(b))
    .map(({ name }) => name);
  return choices.length ? [{ ...item, value: choices[0]!, status: "proposed", choices }] : [];
}

export async function initPlan(home: Home, params: Params<DaemonApi, "initPlan">): Promise<InitPlan> {
  const [health, { source: _, items, ...project }] = await Promise.all([
    checkAgentsHealth(home, params),
    planProject(home, requireDir(params.cwd), { env: params.env }),
  ]);
  const possible = possibleDefaults(home);
  const agents = health.filter(({ name }) => possible.includes(name));
  return { agents, ...project, items: [...defaultAgentItems(home, agents), ...items] };
}

/** Writes exactly the items that a person was shown. It writes none if one of them would no longer be proposed. */
export async function init(
  home: Home,
  { cwd, env, umask, items }: Params<DaemonApi, "init">,
): Promise<Result<DaemonApi, "init">> {
  const plan = await planProject(home, requireDir(cwd), { env });
  const agent = items.find(({ key }) => key === "defaultAgent")?.value;
  if (agent !== undefined && (userConfig(home).defaultAgent !== null || !possibleDefaults(home).includes(agent))) {
    throw failure("failed", "initChanged", "defaultAgent");
  }
  const confirmed = items.filter(({ key }) => key !== "defaultAgent").map(({ key, value }) => {
    const item = plan.items.find((one) => one.status === "proposed" && one.key === key && one.value === value);
    if (!item) throw failure("failed", "initChanged", key);
    return item;
  });
  return { written: [...writeProject(home, plan.source, confirmed, umask), ...writeUserConfig(home, agent)] };
}
