// Launches codex over its app server, for native and hybrid mode.
import * as v from "valibot";
import { messageOf } from "../../lib/core/async.ts";
import { failure } from "../../lib/i18n/failure.ts";
import type { Agent, LaunchContext } from "../contract.ts";
import { waitAndReportExit, whileRunning } from "../program.ts";
import { codexDenials } from "./approvals/denials.ts";
import {
  APPROVAL_SETTINGS,
  hookLine,
  serverArgs,
  startServerWithApprovals,
  type ThreadSettings,
  toolApprovalSettings,
} from "./approvals/force_approvals.ts";
import { ToolHook } from "./approvals/tool_hook.ts";
import { type Args, readArgs } from "./args.ts";
import { mcpPrefix, mcpSettings, usableMcp } from "./mcp.ts";
import { projectTrustOf, trustFlags } from "./project/trust.ts";
import { Channel } from "./server/channel.ts";
import { Models, OpenedThread } from "./server/messages.ts";
import type { Rpc } from "./server/rpc.ts";
import { requireCommand } from "./server/slash_commands.ts";
import type { Conversation } from "./server/translate.ts";
import type { AttachedTerminal } from "./terminal/hybrid.ts";

const MODES = ["default", "plan"];
const NON_ASKING_MODE = /^(auto|full-a(uto|ccess)|yolo|never|on-(request|failure))$/;
/** The reasoning efforts that are accepted for a model that is not in codex's catalogue. */
const COMMON_EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh"];

/** Changes the mode of the running thread. Like any thread setting, it takes effect from the next turn. */
async function setMode(rpc: Rpc, { current, model, effort }: Conversation, mode: string): Promise<void> {
  if (NON_ASKING_MODE.test(mode)) throw failure("usage", "modeStopsAsking", "codex", mode);
  if (!MODES.includes(mode)) throw failure("usage", "noSuchAgentMode", "codex", mode, MODES.join(", "));
  const settings = { model, reasoning_effort: effort, developer_instructions: null };
  await rpc.call("thread/settings/update", { threadId: current, collaborationMode: { mode, settings } });
}

/** The model name is not validated, because a provider can offer any model and codex lists only OpenAI's. */
async function set(rpc: Rpc, state: Conversation, key: string, value: string): Promise<void> {
  if (key !== "model" && key !== "effort") throw failure("usage", "noSuchSetting", "codex", key, "model, effort");
  if (key === "effort") {
    const { data } = v.parse(Models, await rpc.call("model/list", { includeHidden: true }));
    const efforts = data.find(({ model }) => model === state.model)?.supportedReasoningEfforts;
    const known = efforts?.map(({ reasoningEffort }) => reasoningEffort) ?? COMMON_EFFORTS;
    if (!known.includes(value)) throw failure("usage", "noSuchValue", key, value, known.join(", "));
  }
  await rpc.call("thread/settings/update", { threadId: state.current, [key]: value });
  state[key] = value;
}

export async function launchCodex(context: LaunchContext): Promise<Agent> {
  const args = readArgs(context.command.slice(1));
  const line = hookLine(context.hookCommand(({ input }, signal) => toolHook.check(JSON.parse(input), signal)));
  const trust = await projectTrustOf(context);
  const { server, asking } = await startServerWithApprovals(context, {
    args: serverArgs(args.rest, line),
    line,
    trust,
  });
  const { rpc } = server;
  const mcp = usableMcp(context, server.config);
  const config = {
    ...asking.kept,
    ...toolApprovalSettings(server.config),
    "hooks.state": asking.hookStates,
    ...mcpSettings(mcp),
  };
  const settings: ThreadSettings = { config, sandbox: asking.sandbox };
  const channel = new Channel(context, rpc, asking, settings);
  const toolHook: ToolHook = new ToolHook(context, server, {
    onRequest: (callId) => channel.skippedPermissions.onAsked(callId),
  });
  const opened = await whileRunning(server, openThread(context, rpc, args, settings));
  const overridden = Object.entries(APPROVAL_SETTINGS).filter(([key, value]) =>
    opened[key as keyof typeof APPROVAL_SETTINGS] !== value
  );
  if (overridden.length) {
    throw failure("config", "cannotForceAsking", "codex", overridden.map(([key]) => key).join(", "));
  }
  channel.switchToThread(opened);

  let terminal: AttachedTerminal | undefined;
  if (context.mode === "hybrid") {
    const { attachTerminal } = await import("./terminal/hybrid.ts");
    terminal = await whileRunning(server, attachTerminal(context, server, channel, trustFlags(context, trust)));
  }
  return {
    pid: server.pid,
    sessionId: channel.state.current,
    restored: context.resume.includes(opened.thread.id),
    exited: waitAndReportExit(context, server),
    mcpPrefix: mcpPrefix(mcp),
    ownDenials: () => codexDenials(context),
    async send(message) {
      await terminal?.ready();
      await channel.send(message);
    },
    atEmptyPrompt: terminal?.atEmptyPrompt,
    promptHoldsCommand: terminal?.promptHoldsCommand,
    steer: (text) => channel.steer(text),
    abort: () => channel.abort().finally(() => toolHook.refuseAll()),
    async decide(key, decision, reason) {
      if (!toolHook.decide(key, decision, reason)) await channel.decide(key, decision, reason);
    },
    answer: (key, answer) => channel.requests.answer(key, answer),
    // If our MCP server gets SIGTERM before codex has begun to quit, codex first sleeps for a quarter of a second.
    closeInput: terminal ? undefined : rpc.close,
    checkCommand: (name) => void requireCommand(name),
    setMode: (mode) => setMode(rpc, channel.state, mode),
    set: (key, value) => set(rpc, channel.state, key, value),
  };
}

async function openThread(
  context: LaunchContext,
  rpc: Rpc,
  args: Args,
  settings: ThreadSettings,
): Promise<OpenedThread> {
  const params = { ...APPROVAL_SETTINGS, ...settings, model: context.model ?? args.model };
  const resume = async (threadId: string): Promise<OpenedThread> =>
    v.parse(
      OpenedThread,
      await rpc.call("thread/resume", { ...params, threadId, cwd: context.dir, excludeTurns: true }),
    );
  if (args.thread && !context.resume.length) return await resume(args.thread);
  for (const threadId of context.resume) {
    try {
      return await resume(threadId);
    } catch (error) {
      // A thread that another process has open still exists, and a new thread would replace it in our records.
      if (/active writer/.test(messageOf(error))) throw error;
      context.log(messageOf(error));
    }
  }
  // No `cwd` is passed, because codex would mark it as trusted in the user's config. The server already runs in the
  // session's folder.
  return v.parse(OpenedThread, await rpc.call("thread/start", params));
}
