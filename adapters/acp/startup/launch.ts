// Launches an ACP agent for a session, in native mode or in its terminal.
import { Failure, failure } from "../../../lib/i18n/failure.ts";
import { signalProcess } from "../../../lib/os/process/processes.ts";
import type { Agent, Launch, LaunchContext, Message } from "../../contract.ts";
import type { KnownAgent } from "../../known_agent.ts";
import { type AskRuleFinder, launchWithAskRules } from "../../rules/ask_rules.ts";
import { type Dialect, identifyDialect, type PreparedLaunch } from "../dialects.ts";
import { quoteIfOnlyPaths } from "../prompt/pasted_paths.ts";
import type { InitializedAgent } from "./handshake.ts";
import { isNamed, namesInCommand, UntrustedConfig, untrustedConfigFailure } from "./renamed_agent.ts";
import { startProgram } from "./start_program.ts";

/** Thrown to end the first start of a custom agent, when it turns out to be a known agent that we can configure. */
class KnownAgentDetected extends Error {
  constructor(readonly dialect: Dialect) {
    super(`It is ${dialect.name}`);
  }
}

async function prepare(dialect: Dialect, context: LaunchContext): Promise<LaunchContext & PreparedLaunch> {
  if (context.untrusted.length && !dialect.configBlockingEnv) throw untrustedConfigFailure(context, context.untrusted);
  return { ...context, ...await dialect.forceApprovals?.(context) };
}

/** Runs `start` under the agent's own ask rules, and then undoes what it wrote into the project during startup. */
async function withOwnSettings(dialect: Dialect, context: LaunchContext, start: Launch): Promise<Agent> {
  const findAskRule = await dialect.askRules?.(context);
  const restoreProject = await dialect.prepareProjectRestore?.(context);
  try {
    return await (findAskRule ? launchWithAskRules(context, findAskRule, start) : start(context));
  } catch (error) {
    // The login may be stored in the untrusted files that the agent was not allowed to load.
    if (!(error instanceof Failure && error.is("notLoggedIn")) || !context.untrusted.length) throw error;
    throw failure("agent_unavailable", "loginLeftOut", error.message, context.untrusted.join(", "));
  } finally {
    restoreProject?.();
  }
}

export function launchInTerminal(dialect: Dialect, context: LaunchContext, launch: Launch): Promise<Agent> {
  return withOwnSettings(dialect, context, async (marking) => {
    const agent = await launch(await prepare(dialect, marking));
    const send = agent.send.bind(agent);
    return Object.assign(agent, {
      send: (message: Message) =>
        send(dialect.attachesPastedPaths ? { ...message, text: quoteIfOnlyPaths(message.text, context.dir) } : message),
      ownDenials: () => dialect.denials?.(context) ?? [],
      mentions: async (text: string) => await dialect.mentions?.(context, text) ?? [],
    });
  });
}

/**
 * Starts the agent and opens its conversation. `onInitialized` may throw to cancel the start. It is called before the
 * agent is told about any folder.
 */
async function startSession(
  dialect: Dialect,
  context: LaunchContext,
  { command, env, instructions }: PreparedLaunch,
  onInitialized?: (agent: InitializedAgent) => void | Promise<void>,
): Promise<Agent> {
  const { model } = context;
  const { modelFlag } = dialect;
  const modelArgs = modelFlag && model !== null ? [modelFlag, model] : [];
  const asRun = { ...context, command: [...command, ...modelArgs], env };
  const program = startProgram(dialect, asRun);

  const [{ Client }, { startAndRun, openSession }, { AcpSession }, extensions = []] = await Promise.all([
    import("../client/client.ts"),
    import("./handshake.ts"),
    import("../session.ts"),
    dialect.extensions?.(),
  ]);
  const client = new Client(context, extensions);
  if (context.onReplayed) client.replay = new (await import("../client/replay.ts")).Replay();
  const [agent, opened] = await startAndRun(dialect, asRun, () => client.app(), async (agent) => {
    await onInitialized?.(agent);
    return openSession(agent, context, context.resume, context.mcp);
  }, program);
  const session = new AcpSession(context, agent, client, opened, instructions);
  await session.prepare(modelFlag ? null : model);
  if (client.replay) context.onReplayed?.(await client.replay.finished());
  return session;
}

export function launch(dialect: Dialect, context: LaunchContext): Promise<Agent> {
  return withOwnSettings(
    dialect,
    context,
    async (marking) => startSession(dialect, marking, await prepare(dialect, marking)),
  );
}

/**
 * Launches a custom agent. If it identifies itself as a known agent that we can configure, such as qwen, it is started
 * a second time with that agent's configuration.
 */
export async function launchCustom(dialect: Dialect, context: LaunchContext, known: KnownAgent[]): Promise<Agent> {
  const untrustedConfig = await UntrustedConfig.find(context, known);
  untrustedConfig.checkCommand();
  const guarded = { command: context.command, env: { ...context.env, ...await untrustedConfig.blockingEnv(context) } };
  const undoing = await Promise.all(
    known.map(({ dialect }) => dialect?.prepareProjectRestore?.({ ...context, readOnly: false })),
  );
  const restoreProject = (): void => undoing.forEach((undo) => undo?.());
  let findAskRule: AskRuleFinder | undefined;
  const onInitialized = async ({ greeting, program }: InitializedAgent): Promise<void> => {
    untrustedConfig.checkInitializeResult(greeting);
    const real = identifyDialect(dialect, greeting.agentInfo?.name);
    if (real?.forceApprovals) {
      signalProcess(-program.pid, "SIGKILL");
      throw new KnownAgentDetected(real);
    }
    const names = [greeting.agentInfo?.name ?? "", ...namesInCommand(context.command)];
    findAskRule = await known.find((agent) => isNamed(agent, names))?.asCustomAgent?.askRules?.(context);
  };
  try {
    const agent = await launchWithAskRules(
      context,
      (action) => findAskRule?.(action),
      (marking) => startSession(dialect, marking, guarded, onInitialized),
    ).finally(restoreProject);
    return Object.assign(agent, { leftOut: [] });
  } catch (error) {
    if (!(error instanceof KnownAgentDetected)) throw error;
    const leftOut = untrustedConfig.filesOf(error.dialect.name);
    // The user's arguments may already select a model or a login, so we do not add our flags for those.
    const real = { ...error.dialect, name: dialect.name, modelFlag: undefined, useKeyArgs: undefined };
    return Object.assign(await launch(real, { ...context, untrusted: leftOut }), { leftOut });
  }
}
