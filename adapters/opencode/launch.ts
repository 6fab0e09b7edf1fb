// Launches opencode's server, and its terminal program unless the mode is native.
import * as v from "valibot";
import { randomHex } from "../../lib/core/ids.ts";
import type { Action } from "../../lib/core/session/session.ts";
import { failure } from "../../lib/i18n/failure.ts";
import type { Agent, LaunchContext } from "../contract.ts";
import { stop, waitAndReportExit, whileRunning } from "../program.ts";
import { askRule, withAskRule } from "../rules/ask_rules.ts";
import { type Api, ignoreNotFound } from "./api.ts";
import {
  type AgentRules,
  agentsNotAsking,
  asksForTasks,
  DEFAULT_OVERRIDES,
  denialsOf,
  overridesFor,
} from "./approvals/force_approvals.ts";
import { ShellHook } from "./approvals/shell_hook.ts";
import { type Args, readArgs } from "./args.ts";
import { Channel } from "./channel.ts";
import { clientEnv, serverEnv, type Settings } from "./environment.ts";
import { Agents, Config, Id, Ids, Providers } from "./messages.ts";
import { ProjectConfig } from "./project/project_config.ts";
import { prepareUntrusted } from "./project/untrusted.ts";
import { AskRules } from "./rules/ask_rules.ts";
import { type Server, startServer } from "./server.ts";
import { OpencodeTerminal } from "./terminal/terminal.ts";
import { type Conversation, newConversation } from "./translate.ts";

const MAX_SUGGESTED_MODELS = 8;

export async function launchOpencode(context: LaunchContext): Promise<Agent> {
  const args = readArgs(context.command.slice(1));
  const model = context.model ?? args.model;
  const password = randomHex(48);
  const askRules = new AskRules(context.dir);
  const ownAskRule = (action: Action): Action["ownRule"] => askRule(askRules.forAction(action));
  const shellHook = new ShellHook((report) => context.report(withAskRule(report, ownAskRule)));
  const shellHookCommand = context.hookCommand(({ args: [cwd = "", command = ""] }, signal) =>
    shellHook.check(cwd, command, signal)
  );
  const project = new ProjectConfig(context);
  // In a read-only session opencode must not load even harmless config, because it writes to the project's files as it
  // loads them. In a confined one, it must not load what a command adds later.
  const isTrusted = !context.untrusted.length && !context.readOnly && !context.confinement;
  const server = await startServerWithApprovals(context, args, {
    password,
    model,
    shellHookCommand,
    overrides: DEFAULT_OVERRIDES,
    untrustedSetup: isTrusted ? null : prepareUntrusted(context, project),
  });
  const { api } = server;
  askRules.load(server.agents);

  const [conversation, channel] = await whileRunning(
    server,
    (async () => {
      const choice = { agent: args.agent, model: model ? await findModel(api, model) : undefined };
      const conversation = newConversation(context.dir, await openSession(context, api, args), choice);
      const channel = new Channel(context, api, conversation, shellHook, askRules, asksForTasks(server.agents));
      await channel.connect();
      return [conversation, channel] as const;
    })(),
  );

  const env = clientEnv(context.env, password);
  const terminal = context.mode === "native"
    ? null
    : new OpencodeTerminal(context, { api, conversation, env, project: isTrusted ? project : null });
  if (terminal) await whileRunning(server, terminal.start());

  return {
    pid: server.pid,
    sessionId: conversation.current,
    restored: context.resume.includes(conversation.current),
    exited: Promise.race([waitAndReportExit(context, server), ...terminal ? [terminal.exited] : []]),
    mcpPrefix: context.mcp ? `${context.mcp.name}_` : undefined,
    ownAskRule,
    async ownDenials() {
      // The default agent is listed first. Custom subagents count too, because a call to our MCP server does not say
      // whether it comes from one.
      const agents = v.parse(Agents, await api.get("/agent"));
      const current = conversation.choice.agent ?? agents[0]?.name;
      return agents.filter(({ name, mode, native }) => name === current || (!native && mode !== "primary"))
        .flatMap(denialsOf);
    },
    async send(message) {
      await terminal?.beforeMessage();
      await channel.send(message);
    },
    steer: (text) => channel.steer(text),
    mentions: (text) => channel.mentions(text),
    ...terminal?.hasPlugin && {
      atEmptyPrompt: async () => await terminal.promptText() === "",
      promptHoldsCommand: async (command) => await terminal.promptText() === command,
    },
    checkCommand: (name) => channel.checkCommand(name),
    abort: () => channel.abort(),
    decide: (key, decision, reason) => channel.permissions.decide(key, decision, reason),
    answer: (key, answer) => channel.questions.answer(key, answer),
    async setMode(agent) {
      const names = v.parse(Agents, await api.get("/agent")).filter(({ mode, hidden }) =>
        mode !== "subagent" && !hidden
      ).map(({ name }) => name);
      if (!names.includes(agent)) throw failure("usage", "noSuchAgentMode", "opencode", agent, names.join(", "));
      await terminal?.adoptSelection();
      conversation.choice.agent = agent;
    },
    async set(key, value) {
      if (key !== "model") throw failure("usage", "noSuchSetting", "opencode", key, "model");
      await terminal?.adoptSelection();
      conversation.choice.model = await findModel(api, value);
    },
  };
}

/**
 * Starts the server and checks that it will ask. If the user has their own rules or shell, which only the running
 * server reveals, it is restarted once with matching overrides.
 */
async function startServerWithApprovals(
  context: LaunchContext,
  args: Args,
  settings: Settings,
  isLastAttempt = false,
): Promise<Server & { agents: AgentRules[] }> {
  const server = await startServer(context, args.rest, serverEnv(context, settings));
  settings.untrustedSetup?.assertPluginsBlocked();
  const answers = await whileRunning(server, Promise.all([server.api.get("/agent"), server.api.get("/config")]));
  const agents = v.parse(Agents, answers[0]);
  const { shell } = v.parse(Config, answers[1]);
  const names = agents.map(({ name }) => name);
  if (args.agent && !names.includes(args.agent)) {
    throw failure("usage", "noSuchSubagent", "opencode", args.agent, names.join(", "));
  }

  const notOverridden = [
    ...agentsNotAsking(agents),
    ...shell && !shell.startsWith(`${context.scratch}/`) ? ["shell"] : [],
  ];
  if (!notOverridden.length) return { ...server, agents };
  if (isLastAttempt) throw failure("config", "cannotForceAsking", "opencode", notOverridden.join(", "));
  context.log(`Restarting opencode to override its own settings for: ${notOverridden.join(", ")}`);
  await stop(server);
  return await startServerWithApprovals(context, args, { ...settings, shell, overrides: overridesFor(agents) }, true);
}

/** Throws if the model is unknown. opencode itself would accept any name, and fail only at the first message. */
async function findModel(api: Api, wanted: string): Promise<Conversation["choice"]["model"]> {
  const { providers } = v.parse(Providers, await api.get("/config/providers"));
  const models = providers.flatMap(({ id, models }) =>
    Object.keys(models).map((modelID) => ({ providerID: id, modelID }))
  );
  const names = models.map(({ providerID, modelID }) => `${providerID}/${modelID}`);
  if (names.includes(wanted)) return models[names.indexOf(wanted)];
  const similar = names.filter((name) => name.includes(wanted.slice(wanted.indexOf("/") + 1)));
  throw failure(
    "usage",
    "noSuchModel",
    "opencode",
    wanted,
    (similar.length ? similar : names).slice(0, MAX_SUGGESTED_MODELS).join(", "),
  );
}

async function openSession({ sessionId, dir, resume }: LaunchContext, api: Api, args: Args): Promise<string> {
  for (const id of resume) {
    if (await api.get(`/session/${encodeURIComponent(id)}`).catch(ignoreNotFound)) return id;
  }
  let id = args.session;
  if (!id && args.continue) {
    id = v.parse(Ids, await api.get(`/session?roots=true&limit=1&directory=${encodeURIComponent(dir)}`))[0]?.id;
  }
  // Without a title, opencode would spend a model call to generate one.
  if (!id) return v.parse(Id, await api.post("/session", { title: sessionId, agent: args.agent })).id;
  const path = `/session/${encodeURIComponent(id)}`;
  return v.parse(Id, await (args.fork ? api.post(`${path}/fork`) : api.get(path))).id;
}
